using System.Xml.Linq;

namespace Flightdeck.Roslyn.Loading;

/// <summary>Asks MSBuild, in one run for many projects, how each would be compiled.</summary>
internal sealed class DesignTimeBuild(Sdk sdk, string root, string cache) : IDisposable
{
    // A restore that takes longer is waiting for a feed that will not answer, and the maps should not wait with it.
    private static readonly TimeSpan RestoreLimit = TimeSpan.FromMinutes(3);
    private static readonly TimeSpan BuildLimit = TimeSpan.FromMinutes(10);

    // Starting another MSBuild node costs about as much as describing this many projects.
    private const int ProjectsPerNode = 8;

    private readonly string folder = Directory.CreateDirectory(Path.Combine(cache, $"build-{Guid.NewGuid():N}")).FullName;
    private readonly List<BuildError> errors = [];

    /// <summary>
    /// Restores projects together, and any that this leaves without assets one by one, as a broken project stops the
    /// rest.
    /// </summary>
    public async Task Restore(IReadOnlyList<Description> projects)
    {
        var files = string.Join(';', projects.Select(project => Escape(project.File)));
        var failed = await Run(RestoreLimit, projects.Count, ["-t:Restore", "-p:NuGetAudit=false"],
            new XElement("PropertyGroup", new XElement("RestoreGraphProjectInput", files)),
            new XElement("Import", new XAttribute("Project", Escape(Path.Combine(sdk.Folder, "NuGet.targets")))));
        var rest = projects.Where(project => !File.Exists(project.Assets)).Select(project => project.File).ToList();
        if (failed && rest.Count > 0 && projects.Count > 1)
        {
            await Run(RestoreLimit, 1, ["-p:NuGetAudit=false"], Traversal(rest, "Restore"));
        }
    }

    public async Task<List<Description>> Describe(IReadOnlyList<string> projects, FileListing listing)
    {
        var output = Directory.CreateDirectory(Path.Combine(folder, "described")).FullName;
        var targets = Path.Combine(folder, "Describe.targets");
        using (var file = File.Create(targets))
        {
            typeof(DesignTimeBuild).Assembly.GetManifestResourceStream("Describe.targets")!.CopyTo(file);
        }
        string[] properties =
        [
            "DesignTimeBuild=true", "SkipCompilerExecution=true", "ProvideCommandLineArgs=true",
            "BuildProjectReferences=false",
            "ContinueOnError=ErrorAndContinue", "NonExistentFile=__NonExistentSubDir__/__NonExistentFile__",
            "UseAppHost=false",
            $"CustomAfterMicrosoftCommonTargets={Escape(targets)}",
            $"CustomAfterMicrosoftCommonCrossTargetingTargets={Escape(targets)}",
            $"FlightdeckOutput={Escape(output)}/",
        ];
        await Run(BuildLimit, projects.Count, [.. properties.Select(property => "-p:" + property)],
            Traversal(projects, "FlightdeckDescribe"));
        var described = Directory.GetFiles(output)
            .Select(file => new Description(File.ReadAllLines(file)))
            .ToLookup(d => d.File, Paths.Comparer);
        return [.. projects.Select(project =>
            WithError(described[project].FirstOrDefault() ?? Guess.Describe(project, listing)))];
    }

    public void Dispose() => Directory.Delete(folder, recursive: true);

    private Description WithError(Description project)
    {
        var error = errors.Find(e => Paths.Comparer.Equals(e.Project, project.File)) ?? errors.Find(e => e.Project == "");
        return error is null
            ? project
            : project.With($"error={error.Message}", $"errorFile={error.File}", $"errorLine={error.Line}");
    }

    private static XElement[] Traversal(IEnumerable<string> projects, string target) =>
    [
        new("ItemGroup", projects.Select(project => new XElement("Listed", new XAttribute("Include", Escape(project))))),
        new("Target", new XAttribute("Name", "All"), new XElement("MSBuild",
            new XAttribute("Projects", "@(Listed)"), new XAttribute("Targets", target),
            new XAttribute("BuildInParallel", "true"), new XAttribute("ContinueOnError", "ErrorAndContinue"))),
    ];

    /// <summary>Builds a project made of the elements given, and says whether there were errors.</summary>
    private async Task<bool> Run(TimeSpan limit, int projects, string[] arguments, params XElement[] content)
    {
        var file = Path.Combine(folder, "all.proj");
        new XElement("Project", content.Cast<object>().ToArray()).Save(file);
        var nodes = Math.Clamp(projects / ProjectsPerNode, 1, Environment.ProcessorCount);
        var output =
            await sdk.MSBuild(folder, limit, [file, $"-m:{nodes}", $"-p:SolutionDir={Escape(root)}/", .. arguments]);
        var found = BuildError.Parse(output).ToList();
        errors.InsertRange(0, found); // what stopped the description says more than what stopped the restore
        return found.Count > 0;
    }

    private static string Escape(string path) =>
        string.Concat(path.Select(c => "%$@';?*,()\"".Contains(c) ? $"%{(int)c:X2}" : c.ToString()));
}
