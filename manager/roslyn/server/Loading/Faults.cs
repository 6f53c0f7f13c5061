using System.Text.Json.Serialization;
using Flightdeck.Roslyn.Restoring;

namespace Flightdeck.Roslyn.Loading;

/// <summary>One reason why the solution could not be loaded in full, and what mends it.</summary>
internal sealed record Fault(string File, int Line, string Message, string Fix)
{
    /// <summary>The code that MSBuild or NuGet gives the fault, if one of them reported it.</summary>
    public string Id { get; init; } = "";

    /// <summary>Whether a build fails because of the fault.</summary>
    [JsonIgnore]
    public bool IsError { get; init; }

    public string Severity => IsError ? "error" : "warning";

    /// <summary>The message and the fix, as two sentences.</summary>
    public string Text => $"{Message.TrimEnd('.')}. {Fix}.";

    /// <summary>Whether the fault makes the project show errors that its code does not cause.</summary>
    [JsonIgnore]
    public bool Spoils { get; init; }
}

/// <summary>Works out what is wrong with a loaded project, from the errors of its tools and from what it lacks.</summary>
internal sealed class Faults(Sdk sdk, string root)
{
    /// <summary>The faults of a project, gravest first. The plan is null for a project that is not C#.</summary>
    public List<Fault> Of(Description project, ProjectPlan? plan, RestoreState restore)
    {
        if (!project.IsEvaluated)
        {
            return plan is null
                ? []
                : FromErrors(project, "could not be loaded", "Correct that; until then its map is a guess");
        }
        var lacking = plan is null ? null : Lacking(plan, restore);
        var standIn = plan is null ? null : StandIn(plan);
        var unrestored = Unrestored(project, restore).ToList();
        if (unrestored.Count > 0)
        {
            var spoils = lacking is not null || !project.HasArguments || restore.Messages.Exists(RestoreFaults.LosesPackage);
            return [.. unrestored.Select(fault => fault with { Spoils = spoils }), .. new[] { standIn }.OfType<Fault>()];
        }
        if (plan is null || (lacking ?? standIn) is not null)
        {
            return [.. new[] { lacking ?? standIn }.OfType<Fault>()];
        }
        if (!project.HasArguments)
        {
            return FromErrors(project, "was loaded only in part", "Correct that, so that the project builds");
        }
        return project.Errors.Any() ? FromErrors(project, "does not build", "Correct that") : [];
    }

    /// <summary>
    /// The fault of a global.json that no installed SDK satisfies. The dotnet host is asked, since it is the host that
    /// chooses the SDK.
    /// </summary>
    public async Task<Fault?> OfPinnedSdk()
    {
        var file = Paths.Ancestors(root).Select(folder => Path.Combine(folder, "global.json")).FirstOrDefault(File.Exists);
        if (file is null)
        {
            return null;
        }
        using var host = sdk.Start(root, "--version");
        if ((await host.Finish(default)).Succeeded)
        {
            return null;
        }
        var wanted = $"SDK {JsonFile.Read(file).Member("sdk")?.Text("version")}".Trim();
        return new(file, 0, $"global.json asks for {wanted}, which is not installed, so {sdk.Version} stands in",
            "Install that SDK, or change global.json")
        { IsError = true };
    }

    private static IEnumerable<Fault> Unrestored(Description project, RestoreState restore) => restore.Unfinished == ""
        ? restore.Messages.Where(message => message.IsError).Select(message => RestoreFaults.Of(project, message))
        : [new(project.File, 0, restore.Unfinished,
            "Check the feed and your connection; the packages load when they arrive")];

    private List<Fault> FromErrors(Description project, string what, string fix) =>
    [
        .. project.Errors.DefaultIfEmpty(BuildError.OfRun("MSBuild gave no reason")).Select(error =>
        {
            var text = error.Message.Replace(root + Path.DirectorySeparatorChar, "").TrimEnd('.');
            var file = error.File == "" ? "" : project.Resolve(error.File);
            var isUsers = File.Exists(file) && !sdk.Holds(file) && Packages.Of(file) is null;
            return new Fault(isUsers ? file : project.File, isUsers ? error.Line : 0, $"{project.Name} {what} ({text})", fix)
            {
                Id = error.Code,
                IsError = true,
                Spoils = true,
            };
        }),
    ];

    private Fault? Lacking(ProjectPlan plan, RestoreState restore)
    {
        var project = plan.Description;
        if (!restore.IsSound && MissingPackages(project) is [var package, .. var others])
        {
            var more = others.Count > 0 ? $" and {others.Count} more" : "";
            return Spoiled(project, $"{project.Name} lacks the package {package}{more}", "Run `dotnet restore` to see why");
        }
        if (project.References.FirstOrDefault(file => !File.Exists(file)) is { } absent)
        {
            return Spoiled(project, $"{project.Name} references {Paths.Display(root, absent)}, which does not exist",
                "Correct the reference");
        }
        return plan.Missing is [var missing, ..] && !project.Errors.Any()
            ? Spoiled(
                project, $"{project.Name} needs {Path.GetFileName(missing)}, which does not exist", "Build the solution")
            : null;
    }

    private Fault? StandIn(ProjectPlan plan)
    {
        var project = plan.Description;
        var framework = project.One("framework") is { Length: > 0 } name
            ? name
            : $"{project.One("family")} {project.One("version")}";
        // The SDK always has the pack of its own framework, so a project for that framework has failed for another reason.
        return !plan.StandsIn || (!project.HasArguments && framework == $"net{Environment.Version.Major}.0") ? null
            : new(project.File, 0,
                $"{project.Name} has no reference pack for {framework}, so that of SDK {sdk.Version} stands in",
                $"Add a package source that has the pack, or install the SDK for {framework}")
            { Spoils = !project.HasArguments || !IsCovered(project) };
    }

    /// <summary>
    /// Whether the installed packs have everything that the project's own packs would. That is so if the project is for
    /// this or an earlier .NET, and not for the Windows desktop.
    /// </summary>
    private static bool IsCovered(Description project) =>
        project.One("family") == ".NETCoreApp"
            && Version.TryParse(project.One("version").TrimStart('v'), out var version)
            && version.Major <= Environment.Version.Major
        && !project.All("frameworkReference")
            .Any(framework => framework.StartsWith("Microsoft.WindowsDesktop", StringComparison.Ordinal));

    private static Fault Spoiled(Description project, string message, string fix) =>
        new(project.File, 0, message, fix) { Spoils = true };

    private static List<string> MissingPackages(Description project)
    {
        var found = JsonFile.Read(project.Assets).Keys("libraries").Select(library => library.Split('/')[0]);
        return [.. project.All("package").Except(found, StringComparer.OrdinalIgnoreCase)];
    }
}
