using System.Text.Json;
using System.Text.RegularExpressions;
using Microsoft.Build.Construction;
using Microsoft.Build.Definition;
using Microsoft.Build.Evaluation;
using Microsoft.Build.Evaluation.Context;

namespace Flightdeck.BuildHost;

/// <param name="Idle">The item is a None item that is not copied. Any file that merely lies in the project's folder is
/// one.</param>
internal sealed record Item(string Project, string Path, bool Idle);

/// <summary>
/// Everything that the evaluation and the restore of a build's projects depend on. A build's events do not say which
/// files a condition or a wildcard looked for, so MSBuild evaluates the projects once more on a watched file system.
/// </summary>
internal sealed class Definition(Sdk sdk)
{
    private static readonly string[] GeneratedFolders =
        ["OutDir", "BaseIntermediateOutputPath", "IntermediateOutputPath", "MSBuildProjectExtensionsPath"];

    private readonly HashSet<string> _scanned = [];

    /// <summary>For each file outside the SDK, the properties that its targets use where a wildcard would be expanded.</summary>
    private readonly Dictionary<string, List<string>> _searchProperties = [];

    public WatchedDisk Disk { get; } = new(sdk);

    public HashSet<string> Files { get; } = [];

    public HashSet<string> Packages { get; } = [];

    public HashSet<string> Variables { get; } = new(StringComparer.OrdinalIgnoreCase);

    public HashSet<string> Generated { get; } = [];

    public HashSet<string> Restored { get; } = [];

    public HashSet<Wildcard> Wildcards { get; } = [];

    public HashSet<Item> Items { get; } = [];

    public string? Doubt { get; private set; }

    public bool ReadsDate { get; private set; }

    public static Definition Of(IEnumerable<Instance> instances, Sdk sdk)
    {
        var definition = new Definition(sdk);
        using var collection = new ProjectCollection();
        var context = EvaluationContext.Create(EvaluationContext.SharingPolicy.Shared, definition.Disk);
        foreach (var instance in instances)
        {
            try
            {
                // MSBuild resolves some relative paths against the current folder, which it sets when it builds.
                Directory.SetCurrentDirectory(Path.GetDirectoryName(instance.File)!);
                definition.Add(Project.FromFile(instance.File, new ProjectOptions
                {
                    GlobalProperties = instance.Properties,
                    ProjectCollection = collection,
                    EvaluationContext = context,
                    LoadSettings = ProjectLoadSettings.RecordEvaluatedItemElements,
                }), context);
            }
            catch (Exception error) // Whatever went wrong here, the build itself was good.
            {
                definition.Doubt ??= $"{Path.GetFileName(instance.File)} could not be read again: {error.Message}";
            }
        }
        return definition;
    }

    private void Add(Project project, EvaluationContext context)
    {
        foreach (var file in project.Imports.Select(import => import.ImportedProject).Prepend(project.Xml))
        {
            Scan(file.FullPath);
            if (!sdk.Owns(file.FullPath))
            {
                AddUpdates(project, file);
                CheckTargets(project, file.FullPath);
            }
        }
        if (project.ItemDefinitions.TryGetValue("None", out var none) && none.GetMetadataValue("CopyToOutputDirectory") != "")
        {
            Wildcards.Add(new Wildcard(project.DirectoryPath, "*"));
        }
        foreach (var glob in project.GetAllGlobs(context))
        {
            if (glob.ItemElement.ItemType != "None" || !sdk.Owns(glob.ItemElement.ContainingProject.FullPath))
            {
                AddWildcards(project, glob.IncludeGlobs);
            }
        }
        foreach (var folder in GeneratedFolders.Select(name => PathOf(project, name)).OfType<string>())
        {
            if (!Paths.Within(folder, project.DirectoryPath))
            {
                Generated.Add(folder);
            }
        }
        foreach (var item in project.Items)
        {
            AddItem(project, item);
        }
        AddRestore(project);
    }

    private void Scan(string file)
    {
        if (!_scanned.Add(file))
        {
            return;
        }
        var text = File.ReadAllText(file);
        // Any property that a file reads can be set by an environment variable of its name.
        Variables.UnionWith(Mentions(text));
        if (sdk.Owns(file))
        {
            return;
        }
        Files.Add(file);
        Variables.UnionWith(Regex.Matches(text, Expression.NamedVariable, RegexOptions.IgnoreCase).Select(read => read.Groups[1].Value));
        if (text.Contains("@(None", StringComparison.OrdinalIgnoreCase))
        {
            Wildcards.Add(new Wildcard(Path.GetPathRoot(file)!, "*"));
        }
        var xml = BuildFile.Load(file) ?? throw new IOException($"{file} is not XML");
        _searchProperties[file] = [.. xml.Targets.SelectMany(BuildFile.Expressions)
            .Where(expression => expression.TakesWildcards).SelectMany(expression => Mentions(expression.Text))];
        foreach (var expression in xml.Evaluated)
        {
            ReadsDate |= expression.ReadsDate();
            if (expression.ImpureCall() is { } call)
            {
                Doubt ??= $"{Path.GetFileName(file)} calls {call}";
            }
        }
    }

    private void CheckTargets(Project project, string file)
    {
        if (_searchProperties[file].Find(name => Expression.HasWildcard(project.GetPropertyValue(name))) is { } property)
        {
            Doubt ??= $"a target in {Path.GetFileName(file)} looks for the files $({property})";
        }
    }

    /// <summary>The names of the properties that a text reads.</summary>
    private static List<string> Mentions(string text)
    {
        var names = new List<string>();
        for (var at = text.IndexOf("$(", StringComparison.Ordinal); at >= 0; at = text.IndexOf("$(", at + 1, StringComparison.Ordinal))
        {
            var rest = text.AsSpan(at + 2).TrimStart();
            var length = 0;
            while (length < rest.Length && (char.IsLetterOrDigit(rest[length]) || rest[length] is '_' or '-'))
            {
                length++;
            }
            if (length > 0)
            {
                names.Add(rest[..length].ToString());
            }
        }
        return names;
    }

    private void AddItem(Project project, ProjectItem item)
    {
        if (item.ItemType == "CompilerVisibleProperty")
        {
            Variables.Add(item.EvaluatedInclude);
        }
        if (Paths.Resolve(project.DirectoryPath, item.GetMetadataValue("HintPath")) is { } hint)
        {
            // The assemblies that a reference depends on are looked for beside it.
            Disk.List(Path.GetDirectoryName(hint) ?? hint, "*");
            Items.Add(new Item(project.FullPath, hint, Idle: false));
        }
        if (Paths.Resolve(project.DirectoryPath, item.EvaluatedInclude) is not { } path || sdk.Owns(path))
        {
            return;
        }
        // Many of the SDK's own items are names, or files that the build makes.
        if (!sdk.Owns(item.Xml.ContainingProject.FullPath) || File.Exists(path) && !Generated.Any(folder => Paths.Within(folder, path)))
        {
            var idle = item.ItemType == "None" && item.GetMetadataValue("CopyToOutputDirectory") is "" or "Never";
            Items.Add(new Item(project.FullPath, path, idle));
        }
    }

    /// <summary>
    /// Watches the files that Update items name, because an Update can make the build copy a file that it otherwise ignores.
    /// </summary>
    private void AddUpdates(Project project, ProjectRootElement file)
    {
        foreach (var update in file.Items.Select(item => item.Update).Where(update => update != ""))
        {
            var folder = file.DirectoryPath + Path.DirectorySeparatorChar;
            var expanded = project.ExpandString(update.Replace("$(MSBuildThisFileDirectory)", folder, StringComparison.OrdinalIgnoreCase));
            AddWildcards(project, expanded.Split(';', StringSplitOptions.RemoveEmptyEntries | StringSplitOptions.TrimEntries));
        }
    }

    /// <summary>
    /// Reduces each glob to its fixed folder and its pattern of file names, which together match at least the same files.
    /// </summary>
    private void AddWildcards(Project project, IEnumerable<string> globs)
    {
        foreach (var glob in globs.Select(glob => ProjectCollection.Unescape(glob).Replace('\\', '/')))
        {
            var wild = glob.AsSpan().IndexOfAny('*', '?');
            var fixedPart = glob[..(glob.LastIndexOf('/', wild < 0 ? glob.Length - 1 : wild) + 1)];
            var folder = Paths.Resolve(project.DirectoryPath, fixedPart) ?? project.DirectoryPath;
            var pattern = glob[(glob.LastIndexOf('/') + 1)..];
            Wildcards.Add(new Wildcard(folder, pattern is "" or "*.*" ? "*" : pattern));
        }
    }

    /// <summary>Adds what NuGet itself checks before it says that a project needs no restore.</summary>
    private void AddRestore(Project project)
    {
        if (PathOf(project, "ProjectAssetsFile") is not { } assets || !File.Exists(assets) || !Files.Add(assets))
        {
            return;
        }
        var lockFile = PathOf(project, "NuGetLockFilePath") ?? Path.Combine(project.DirectoryPath, "packages.lock.json");
        Files.Add(lockFile);
        Restored.Add(lockFile);
        Restored.UnionWith(project.GetPropertyValue("NuGetPackageFolders").Split(';')
            .Select(folder => Paths.Resolve(project.DirectoryPath, folder)).OfType<string>());

        using var restored = JsonDocument.Parse(File.ReadAllBytes(assets));
        Files.UnionWith(Strings(restored.RootElement, "project", "restore", "configFilePaths"));
        using var cache = JsonDocument.Parse(File.ReadAllBytes(Path.Combine(Path.GetDirectoryName(assets)!, "project.nuget.cache")));
        Packages.UnionWith(Strings(cache.RootElement, "expectedPackageFiles"));
    }

    private static IEnumerable<string> Strings(JsonElement parent, params string[] names)
    {
        foreach (var name in names)
        {
            if (!parent.TryGetProperty(name, out parent))
            {
                return [];
            }
        }
        return parent.EnumerateArray().Select(value => value.GetString()!);
    }

    private static string? PathOf(Project project, string property) =>
        Paths.Resolve(project.DirectoryPath, project.GetPropertyValue(property));
}
