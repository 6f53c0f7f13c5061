using Flightdeck.Roslyn.Restoring;

namespace Flightdeck.Roslyn.Loading;

/// <summary>
/// Keeps each project's description on disk, for as long as the files that it came from stay the same. One instance
/// serves one load.
/// </summary>
internal sealed class DescriptionCache(Sdk sdk, string root, string folder, FileListing listing)
{
    private static readonly string[] Inherited =
    [
        "Directory.Build.props", "Directory.Build.targets", "Directory.Packages.props", "NuGet.Config", "nuget.config",
        "NuGet.config", "global.json", ".editorconfig", ".globalconfig",
    ];

    private readonly Dictionary<ProjectKey, Description> read = [];
    private string? sharedStamp;

    /// <summary>The files that any project may import, whether they exist or not.</summary>
    public IReadOnlyList<string> SharedFiles { get; } =
    [
        .. listing.SharedBuildFiles,
        .. Paths.Ancestors(root).Skip(1).SelectMany(above => Inherited.Select(name => Path.Combine(above, name))),
    ];

    public string SharedStamp => sharedStamp ??= Digest.Of(SharedFiles.Select(Stamps.Of));

    /// <summary>
    /// The last description of a project, even if it is out of date. If there is none, the result holds only the project's path.
    /// </summary>
    public Description Last(ProjectKey project) =>
        read.TryGetValue(project, out var known) ? known : read[project] = Read(project);

    public bool IsCurrent(Description project) =>
        project.One("inputs") == Inputs(project.File) && project.One("outputs") == Outputs(project);

    /// <summary>
    /// A stamp of the files that every build reads. It is taken before the build, so that a change during the build is noticed.
    /// </summary>
    public string Inputs(string project) => Digest.Of(
    [
        sdk.Folder, typeof(DescriptionCache).Module.ModuleVersionId.ToString(), SharedStamp, Stamps.OfProject(project),
        .. Paths.IsCSharp(project) ? [] : listing.SourcesOf(project),
    ]);

    public Description Save(Description project, string inputs)
    {
        var stamped = project.With($"inputs={inputs}", $"outputs={Outputs(project)}");
        var temporary = $"{FileOf(project.Key)}.{Environment.ProcessId}";
        File.WriteAllLines(temporary, [.. stamped.Lines, Digest.Of(stamped.Lines)]);
        File.Move(temporary, FileOf(project.Key), overwrite: true);
        return read[project.Key] = stamped;
    }

    /// <summary>The files and wildcards that only the design-time build could name.</summary>
    public static IEnumerable<string> NamedInputs(Description project) =>
        [project.Assets, .. project.All("import"), .. project.All("input"), .. project.All("wildcard"),
            .. project.Prerequisites];

    /// <summary>
    /// A stamp of the things that are known only after the build: the assets file, the inputs of its targets, the
    /// projects that it refers to, and which of its generated files are missing.
    /// </summary>
    private string Outputs(Description project) => Digest.Of(
    [
        .. project.All("import").Concat(project.All("input")).Concat(project.Prerequisites).Append(project.Assets)
            .Select(Stamps.Of),
        $"{new RestoreRecord(project).LostFiles} packages are lost",
        .. project.All("wildcard").Select(pattern => Stamps.OfNames(new(pattern))),
        .. project.All("argument").Where(Paths.IsCSharp).Select(project.Resolve)
            .Where(file => !listing.Contains(file) && !File.Exists(file)),
    ]);

    private Description Read(ProjectKey project)
    {
        try
        {
            if (File.ReadAllLines(FileOf(project)) is [.. var lines, var sum] && sum == Digest.Of(lines))
            {
                return new(lines);
            }
        }
        catch (Exception e) when (e is IOException or UnauthorizedAccessException)
        {
            // The project has not been described yet.
        }
        return new([$"project={project.File}", $"otherFramework={project.Framework}"]);
    }

    private string FileOf(ProjectKey project) =>
        Path.Combine(folder, $"{Path.GetFileName(project.File)}-{Digest.Of([project.File, project.Framework])}.txt");
}
