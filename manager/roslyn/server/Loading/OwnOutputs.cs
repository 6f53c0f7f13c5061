namespace Flightdeck.Roslyn.Loading;

/// <summary>
/// Keeps up to date the assemblies that the compiler needs from the solution's own projects: analyzers, generators, and
/// libraries in other languages. The output of the person's own build is used while it is newer than its sources.
/// Otherwise the project is built into the cache.
/// </summary>
internal sealed class OwnOutputs(Sdk sdk, string root, string cacheFolder)
{
    private readonly string folder = Path.Combine(cacheFolder, "built");
    private readonly Dictionary<ProjectKey, (string Stamp, BuildError Error)> failures = [];

    /// <summary>
    /// A project whose assembly is needed. File is the best copy that there is, and Inputs are the files that it is
    /// made from.
    /// </summary>
    public sealed record Output(Description Project, string File, bool IsCurrent, string Stamp, List<string> Inputs);

    public Output Of(Description project, ProjectSet projects)
    {
        var family = projects.Closure(project, each => each.Prerequisites).Append(project).ToList();
        var inputs = family
            .SelectMany(each => each.Paths("compile").Concat(each.All("import")).Concat(each.All("input")).Append(each.File))
            .Concat(family.SelectMany(each => each.Paths("resource")))
            .Distinct()
            .ToList();
        var stamp = Digest.Of([sdk.Folder, .. family.Select(each => each.Assets).Concat(inputs).Select(Stamps.Of)]);
        var usual = project.Paths("output").First();
        var own = Path.Combine(folder, project.One("privateFolder"), "bin", Path.GetFileName(usual));
        if (File.Exists(own) && File.Exists(NoteOf(project)) && File.ReadAllText(NoteOf(project)) == stamp)
        {
            return new(project, own, true, stamp, inputs);
        }
        // Deleting a source file changes only its folder.
        var folders =
            family.SelectMany(each => each.Paths("compile")).Select(file => Path.GetDirectoryName(file)!).Distinct();
        var built = File.GetLastWriteTimeUtc(usual);
        var isCurrent = File.Exists(usual) && inputs.Concat(folders).All(path => File.GetLastWriteTimeUtc(path) <= built);
        return new(project, !isCurrent && File.GetLastWriteTimeUtc(own) > built ? own : usual, isCurrent, stamp, inputs);
    }

    /// <summary>The error that kept a project from being built as it is now, if any.</summary>
    public BuildError? FailureOf(Output output) =>
        !output.IsCurrent && failures.TryGetValue(output.Project.Key, out var last) && last.Stamp == output.Stamp
            ? last.Error
            : null;

    public async Task Build(IReadOnlyList<Output> outputs)
    {
        using var build = new MSBuild(sdk, root, cacheFolder);
        string[] properties =
        [
            $"CustomBeforeMicrosoftCommonTargets={build.Unpack("Private.targets")}",
            $"FlightdeckOutput={MSBuild.Escape(folder)}/",
            "UseSharedCompilation=false", "GeneratePackageOnBuild=false", "RunAnalyzers=false",
            "TreatWarningsAsErrors=false",
        ];
        Directory.CreateDirectory(folder);
        // Each project is built in a separate run, so that an error in a project that it refers to can be attributed to it.
        foreach (var (project, _, _, stamp, _) in outputs)
        {
            var key = new ProjectKey(project.File, project.Frameworks.Any() ? project.One("framework") : "");
            var errors = await build.Each([key], "Build", properties);
            File.WriteAllText(NoteOf(project), errors.Count == 0 ? stamp : "");
            failures[project.Key] =
                (stamp, errors.FirstOrDefault() ?? BuildError.OfRun("its assembly was not found afterwards"));
        }
    }

    private string NoteOf(Description project) => Path.Combine(folder, project.One("privateFolder") + ".txt");
}
