namespace Flightdeck.Roslyn.Loading;

/// <summary>Keeps each project's description on disk, for as long as the files that it came from stay the same.</summary>
internal sealed class DescriptionCache(Sdk sdk, string root, string folder, FileListing listing)
{
    private static readonly string[] Inherited =
        ["Directory.Build.props", "Directory.Build.targets", "Directory.Packages.props", "NuGet.Config", "nuget.config",
        "global.json", ".editorconfig"];

    private readonly Lazy<FileInfo[]> shared = new(() =>
        [.. listing.SharedBuildFiles
            .Concat(Paths.Ancestors(root).Skip(1).SelectMany(above => Inherited.Select(name => Path.Combine(above, name))))
            .Select(file => new FileInfo(file)).Where(file => file.Exists)]);

    /// <summary>The last description, current or not; if there is none, one that knows only the project's path.</summary>
    public Description Last(string project)
    {
        try
        {
            return File.ReadAllLines(FileOf(project)) is [.. var lines, var sum] && sum == Digest.Of(lines)
                ? new(lines)
                : Blank(project);
        }
        catch (Exception e) when (e is IOException or UnauthorizedAccessException)
        {
            return Blank(project);
        }
    }

    public bool IsCurrent(Description project) =>
        project.One("inputs") == Inputs(project.File) && project.One("outputs") == Outputs(project);

    public bool NeedsRestore(Description project)
    {
        var assets = new FileInfo(project.Assets);
        return !assets.Exists
            || shared.Value.Append(new FileInfo(project.File)).Any(file => file.LastWriteTimeUtc > assets.LastWriteTimeUtc);
    }

    /// <summary>
    /// A stamp of what a build reads. It is taken before the build, so that a change during it is noticed.
    /// </summary>
    public string Inputs(string project) => Digest.Of(
    [
        sdk.Folder, typeof(DescriptionCache).Module.ModuleVersionId.ToString(),
        .. shared.Value.Append(new FileInfo(project)).Select(Stamp), .. listing.SourcesOf(project),
    ]);

    public Description Save(Description project, string inputs)
    {
        var stamped = project.With($"inputs={inputs}", $"outputs={Outputs(project)}");
        var temporary = $"{FileOf(project.File)}.{Environment.ProcessId}";
        File.WriteAllLines(temporary, [.. stamped.Lines, Digest.Of(stamped.Lines)]);
        File.Move(temporary, FileOf(project.File), overwrite: true);
        return stamped;
    }

    /// <summary>
    /// A stamp of what only the build can name: its assets, the files that it generates, and sources linked from
    /// elsewhere.
    /// </summary>
    private string Outputs(Description project) => Digest.Of(
    [
        Stamp(new FileInfo(project.Assets)),
        .. project.All("argument")
            .Where(Paths.IsCSharp)
            .Select(project.Resolve)
            .Where(file => !listing.Contains(file) && !File.Exists(file)),
        .. project.Paths("compile").Where(file => !Paths.IsUnder(project.Folder, file))
            .Select(file => Path.GetDirectoryName(file)!).Distinct().SelectMany(listing.SourcesUnder),
    ]);

    private static Description Blank(string project) => new([$"project={project}"]);

    private string FileOf(string project) => Path.Combine(folder, $"{Path.GetFileName(project)}-{Digest.Of([project])}.txt");

    private static string Stamp(FileInfo file) =>
        file.Exists ? $"{file.FullName} {file.Length} {file.LastWriteTimeUtc.Ticks}" : "";
}
