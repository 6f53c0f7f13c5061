using System.Xml.Linq;

namespace Flightdeck.Roslyn.Loading;

/// <summary>
/// Runs the MSBuild of the server's own SDK. It runs in a temporary folder, so that no global.json can choose another.
/// Each method gives the errors of its run.
/// </summary>
internal sealed class MSBuild(Sdk sdk, string root, string cache) : IDisposable
{
    // No design-time build or build of a generator takes this long, unless one of its targets hangs.
    private static readonly TimeSpan Limit = TimeSpan.FromMinutes(10);

    // Starting another MSBuild node costs about as much as describing this many projects.
    private const int ProjectsPerNode = 8;

    private Command? running;

    public string Folder { get; } = Directory.CreateDirectory(Path.Combine(cache, $"build-{Guid.NewGuid():N}")).FullName;

    /// <summary>The processor time of the process that is running now, if one is.</summary>
    public TimeSpan? ProcessorTime => running?.ProcessorTime;

    public static string Escape(string path) =>
        string.Concat(path.Select(c => "%$@';?*,()\"".Contains(c) ? $"%{(int)c:X2}" : c.ToString()));

    /// <summary>Writes one of the server's targets files to disk, and gives its path as a property's value.</summary>
    public string Unpack(string name)
    {
        var path = Path.Combine(Folder, name);
        using var file = File.Create(path);
        typeof(MSBuild).Assembly.GetManifestResourceStream(name)!.CopyTo(file);
        return Escape(path);
    }

    /// <summary>Runs a target in each of some projects. One that fails does not stop the others.</summary>
    public Task<List<BuildError>> Each(
        IReadOnlyList<ProjectKey> projects, string target, string[] properties, CancellationToken cancel = default) =>
        Run(projects.Count, [.. properties.Select(property => "-p:" + property)], cancel,
            new XElement("ItemGroup", projects.Select(Item)),
            new XElement("Target", new XAttribute("Name", "All"), new XElement("MSBuild",
                new XAttribute("Projects", "@(Listed)"), new XAttribute("Targets", target),
                new XAttribute("BuildInParallel", "true"), new XAttribute("ContinueOnError", "ErrorAndContinue"))));

    /// <summary>Restores projects together, as NuGet does those of a solution.</summary>
    public Task<List<BuildError>> RestoreTogether(IReadOnlyList<string> projects, CancellationToken cancel) =>
        Run(projects.Count, ["-t:Restore"], cancel,
            new XElement(
                "PropertyGroup", new XElement("RestoreGraphProjectInput", string.Join(';', projects.Select(Escape)))),
            new XElement("Import", new XAttribute("Project", Escape(Path.Combine(sdk.Folder, "NuGet.targets")))));

    /// <summary>Runs a command of the SDK on a file-based app, as only the SDK can make its project.</summary>
    public async Task<List<BuildError>> OnApp(
        string verb, string file, string[] arguments, CancellationToken cancel = default)
    {
        // Any option that the command does not know would make it take the file for a project file.
        var errors = await Exec("dotnet.dll", [verb, file, "-v:q", .. arguments], cancel);
        return errors.ConvertAll(error => error with { Project = file });
    }

    public void Dispose() => Directory.Delete(Folder, recursive: true);

    private static XElement Item(ProjectKey project) => new("Listed",
        new XAttribute("Include", Escape(project.File)),
        project.Framework == "" ? null : new XAttribute("AdditionalProperties", $"TargetFramework={project.Framework}"));

    private async Task<List<BuildError>> Run(
        int projects, string[] arguments, CancellationToken cancel, params object[] content)
    {
        var file = Path.Combine(Folder, "all.proj");
        new XElement("Project", content).Save(file);
        var nodes = Math.Clamp(projects / ProjectsPerNode, 1, Environment.ProcessorCount);
        string[] quiet = ["-nologo", "-noAutoResponse", "-tl:off", "-v:q", "-clp:ErrorsOnly;NoSummary;DisableConsoleColor"];
        var errors = await Exec(
            "MSBuild.dll", [.. quiet, file, $"-m:{nodes}", $"-p:SolutionDir={Escape(root)}/", .. arguments], cancel);
        return errors.ConvertAll(error => error.Project == file ? error with { Project = "" } : error);
    }

    private async Task<List<BuildError>> Exec(string program, string[] arguments, CancellationToken cancel)
    {
        // A caller that can cancel decides by itself how long to wait.
        using var timeout = new CancellationTokenSource(Limit);
        using var command = running = sdk.Start(Folder, ["exec", Path.Combine(sdk.Folder, program), .. arguments]);
        try
        {
            var (succeeded, output) = await command.Finish(cancel.CanBeCanceled ? cancel : timeout.Token);
            var errors = BuildError.Parse(output);
            return succeeded || errors.Count > 0 ? errors : [BuildError.OfRun(Names.Excerpt(output, Names.DetailLength))];
        }
        catch (OperationCanceledException) when (!cancel.IsCancellationRequested)
        {
            return [BuildError.OfRun($"MSBuild did not finish in {Limit.TotalMinutes} minutes")];
        }
    }
}
