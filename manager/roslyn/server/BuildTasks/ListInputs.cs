using System.Text.RegularExpressions;
using System.Xml;
using System.Xml.Linq;
using Flightdeck.Roslyn.Loading;
using Microsoft.Build.Execution;
using Microsoft.Build.Framework;

namespace Flightdeck.Roslyn.BuildTasks;

/// <summary>
/// An MSBuild task that adds to a project's description the files that the design-time build depended on. These are the
/// imports, the files that the targets of the solution and its packages name, and the wildcards that a new file could
/// match.
/// </summary>
public sealed class ListInputs : ITask
{
    // A folder with more files than this is a tool's installation rather than a generator's input.
    private const int MaxFilesOfFolder = 500;

    // A path within a command line or a function's arguments.
    private static readonly Regex Word = new(@"(\$\([\w-]+\)|[^\s'""`(),;=<>|])+");
    private static readonly Regex Quoted = new(@"(?<=(['""`]))[^'""`]+(?=\1)");
    private static readonly Regex ItemType = new(@"(?<=@\(\s*)\w+|(?<=%\()\w+(?=\.)");

    private readonly SortedSet<string> lines = new(StringComparer.Ordinal);
    private readonly HashSet<string> usedTypes = new(StringComparer.OrdinalIgnoreCase) { "AdditionalFiles" };
    private RunningProject project = null!;
    private HashSet<string> sources = [];
    private string[] outputFolders = [];

    public IBuildEngine BuildEngine { get; set; } = null!;

    public ITaskHost? HostObject { get; set; }

    [Required]
    public string Description { get; set; } = "";

    public bool Execute()
    {
        project = new(BuildEngine);
        var instance = project.Instance;
        sources = [.. instance.GetItems("Compile").Select(PathOf)];
        outputFolders = [.. new[] { "BaseIntermediateOutputPath", "IntermediateOutputPath", "BaseOutputPath", "OutDir" }
            .Select(name => project.Resolve(instance.GetPropertyValue(name)))
            .Where(folder => !HoldsProject(folder))];
        foreach (var target in project.CustomTargets.Where(project.WasReached))
        {
            AddTarget(target);
        }
        foreach (var item in instance.Items.Where(IsGeneratorInput))
        {
            usedTypes.Add(item.ItemType);
            Add("input", PathOf(item));
        }
        foreach (var file in instance.ImportPaths.Prepend(instance.FullPath).Where(project.IsCustom).Where(File.Exists))
        {
            Add("import", file);
            AddWildcardsOf(file);
        }
        File.AppendAllLines(Description, lines);
        return true;
    }

    private static string PathOf(ProjectItemInstance item) => item.GetMetadataValue("FullPath");

    // An item's Generator starts with "MSBuild:" to tell an IDE that a target generates code from the item, as for XAML.
    private static bool IsGeneratorInput(ProjectItemInstance item) =>
        item.GetMetadataValue("Generator").StartsWith("MSBuild:", StringComparison.OrdinalIgnoreCase)
        || (item.ItemType == "EmbeddedResource" && FindEarlyGenerators.HasTypedClass(item));

    // These items change with each build of another project, and the server already watches them.
    private static bool IsResolvedByTheBuild(string type) =>
        type.Contains("Reference", StringComparison.Ordinal) || type is "Analyzer" or "FileWrites";

    private void AddTarget(ProjectTargetInstance target)
    {
        // A change to a source file needs no new design-time build, unless the target generates more code from that file.
        var makesCode = Regex.IsMatch(project.Expand(target.Outputs, target.FullPath), @"\.cs\b");
        foreach (var expression in RunningProject.Expressions(target))
        {
            var takesSources = makesCode && expression == target.Inputs;
            foreach (var path in PathsIn(expression, target.FullPath).Where(path => takesSources || !sources.Contains(path)))
            {
                AddPath(path);
            }
        }
    }

    private IEnumerable<string> PathsIn(string expression, string file)
    {
        var types =
            ItemType.Matches(expression).Select(match => match.Value).Where(type => !IsResolvedByTheBuild(type)).ToList();
        usedTypes.UnionWith(types);
        var items = types.SelectMany(project.Instance.GetItems).Select(item => item.EvaluatedInclude);
        // The text is split into words both before and after expansion, because a property may hold either a path with
        // spaces or a whole command.
        var words = Pieces(expression).Select(piece => project.Expand(piece, file)).SelectMany(Pieces);
        return items.Concat(words).Where(word => !word.Any(char.IsControl)).Distinct().Select(project.Resolve);
    }

    private static IEnumerable<string> Pieces(string text) =>
        RunningProject.Split(text).Concat(Word.Matches(text).Concat(Quoted.Matches(text)).Select(match => match.Value));

    private void AddPath(string path)
    {
        if (Wildcard.Is(path))
        {
            AddFilesOf(new(path));
        }
        else if (Directory.Exists(path))
        {
            AddFilesOf(new(Path.Combine(path, "**", "*")));
        }
        // A tool that is not built yet counts too, so that the project is loaded again once the tool has been built.
        else if (File.Exists(path) || Path.GetExtension(path) is ".dll" or ".exe")
        {
            Add("input", path);
        }
    }

    private void AddFilesOf(Wildcard wildcard)
    {
        // A working folder is not an input, and neither is a slash or star that merely occurs in some text.
        if (!IsFollowed(wildcard.Folder)
            || (wildcard.Name == "*" && (HoldsProject(wildcard.Folder) || IsSystems(wildcard.Folder)))
            || wildcard.Files().Take(MaxFilesOfFolder + 1).ToList() is not { Count: <= MaxFilesOfFolder } files)
        {
            return;
        }
        Add("wildcard", wildcard.Pattern);
        files.FindAll(file => !sources.Contains(file)).ForEach(file => Add("input", file));
    }

    private void AddWildcardsOf(string file)
    {
        try
        {
            var patterns =
                from element in XDocument.Load(new StringReader(File.ReadAllText(file))).Descendants()
                let type = element.Name.LocalName
                where type == "Compile" || usedTypes.Contains(type)
                from attribute in element.Attributes("Include").Concat(element.Attributes("Update"))
                from pattern in RunningProject.Split(project.Expand(attribute.Value, file))
                where pattern.Contains('*') || (type != "Compile" && !pattern.Contains("@("))
                where !pattern.Any(char.IsControl)
                select project.Resolve(pattern);
            foreach (var pattern in patterns.Where(pattern => !IsSystems(new Wildcard(pattern).Folder)))
            {
                Add("wildcard", pattern);
            }
        }
        catch (Exception e) when (e is XmlException or IOException)
        {
            // The file has changed since MSBuild read it, so the project will be described again.
        }
    }

    private bool HoldsProject(string folder) => Paths.Ancestors(project.Instance.Directory).Contains(folder, Paths.Comparer);

    /// <summary>Whether a folder is the root of the disk or lies directly in it, as /tmp and /usr do.</summary>
    private bool IsSystems(string folder) => Paths.Ancestors(folder).Count() <= 2 && folder != project.Instance.Directory;

    /// <summary>Whether a path is one that the person may edit. The files of the SDK, of packages and of builds are not.</summary>
    private bool IsFollowed(string path) =>
        project.IsCustom(path) && Packages.Of(Path.Combine(path, "_")) is null
        && !outputFolders.Any(folder => folder == path || Paths.IsUnder(folder, path));

    private void Add(string key, string path)
    {
        if (IsFollowed(path) && path != project.Instance.FullPath)
        {
            lines.Add($"{key}={path}");
        }
    }
}
