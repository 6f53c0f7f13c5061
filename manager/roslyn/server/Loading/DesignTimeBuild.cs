namespace Flightdeck.Roslyn.Loading;

/// <summary>Asks MSBuild, in one run for many projects, how each would be compiled.</summary>
internal static class DesignTimeBuild
{
    /// <summary>Describes projects. A project's main framework and its others must not be asked for together.</summary>
    public static async Task<List<Description>> Describe(
        MSBuild build, IReadOnlyList<ProjectKey> projects, Variant variant, FileListing listing)
    {
        var output = Directory.CreateDirectory(Path.Combine(build.Folder, "described")).FullName;
        string[] properties = [.. Properties(build.Unpack("Describe.targets"), output), .. variant.Properties];
        var isApp = projects.ToLookup(project => Paths.IsCSharp(project.File));
        var errors = isApp[false].Any() ? await build.Each([.. isApp[false]], "FlightdeckDescribe", properties) : [];
        foreach (var app in isApp[true])
        {
            errors.AddRange(await build.OnApp(
                "build", app.File, ["--no-restore", "-t:FlightdeckDescribe", .. properties.Select(each => "-p:" + each)]));
        }
        var described = Directory.GetFiles(output, "*.txt")
            .Select(file => new Description(File.ReadAllLines(file)))
            .ToLookup(description => description.File, Paths.Comparer);
        return [.. projects.Select(project => Complete(project, described, errors, listing))];
    }

    private static string[] Properties(string targets, string output) =>
    [
        "DesignTimeBuild=true", "SkipCompilerExecution=true", "ProvideCommandLineArgs=true", "BuildProjectReferences=false",
        "ContinueOnError=ErrorAndContinue", "NonExistentFile=__NonExistentSubDir__/__NonExistentFile__", "UseAppHost=false",
        $"CustomAfterMicrosoftCommonTargets={targets}", $"CustomAfterMicrosoftCommonCrossTargetingTargets={targets}",
        $"FlightdeckOutput={MSBuild.Escape(output)}/",
        $"FlightdeckTasks={MSBuild.Escape(typeof(DesignTimeBuild).Assembly.Location)}",
    ];

    private static Description Complete(
        ProjectKey project, ILookup<string, Description> described, List<BuildError> errors, FileListing listing)
    {
        // The SDK names the project of app.cs either app.csproj or, in later versions, app.cs.csproj.
        var candidates = Paths.IsCSharp(project.File)
            ? described[project.File + ".csproj"].Concat(described[Path.ChangeExtension(project.File, ".csproj")])
            : described[project.File];
        var found = candidates.FirstOrDefault(each => project.Framework == "" || each.One("framework") == project.Framework)
            ?? Guess.Describe(project.File, listing);
        var own = BuildError.Of(project.File, errors).Where(error => error.Project != "" || !found.HasArguments);
        // Of two lines with one key, the first counts.
        return new(
        [
            $"project={project.File}", $"otherFramework={project.Framework}",
            .. found.Lines, .. own.Select(error => $"error={error.ToLine()}"),
        ]);
    }
}
