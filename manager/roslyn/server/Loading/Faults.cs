using System.Text.Json;

namespace Flightdeck.Roslyn.Loading;

/// <summary>One reason why the solution could not be loaded in full, and what mends it.</summary>
internal sealed record Fault(string File, int Line, string Message, string Fix)
{
    /// <summary>Whether the project will show errors that are not in its code.</summary>
    internal bool Spoils { get; init; }
}

/// <summary>
/// Works out what is wrong with a loaded project, from what it lacks rather than from MSBuild's exit status.
/// </summary>
internal sealed class Faults(Sdk sdk, string root)
{
    /// <summary>The gravest fault of a project.</summary>
    public Fault? Of(ProjectPlan plan) =>
        Unloadable(plan.Description) ?? Lacking(plan) ?? StandIn(plan) ?? Unfinished(plan.Description);

    /// <summary>
    /// The fault of a global.json that no installed SDK satisfies. The dotnet host is asked, as it has the last word.
    /// </summary>
    public async Task<Fault?> OfPinnedSdk()
    {
        var file = Paths.Ancestors(root).Select(folder => Path.Combine(folder, "global.json")).FirstOrDefault(File.Exists);
        if (file is null || (await sdk.Dotnet(root, TimeSpan.FromMinutes(1), "--version")).Succeeded)
        {
            return null;
        }
        var version = Read(file) is { ValueKind: JsonValueKind.Object } json && json.TryGetProperty("sdk", out var pin)
            && pin.ValueKind == JsonValueKind.Object && pin.TryGetProperty("version", out var wanted) ? $" {wanted}" : "";
        return new(file, 0, $"global.json asks for SDK{version}, which is not installed, so {sdk.Version} stands in",
            "Install that SDK, or change global.json");
    }

    private Fault? Unloadable(Description project) => project.All("assembly").Any() ? null
        : FromError(project, "could not be loaded", "Correct that; until then its map is a guess");

    private Fault? Unfinished(Description project) => project.HasArguments ? null
        : FromError(project, "was loaded only in part", "Correct that, so that the project builds");

    private Fault FromError(Description project, string what, string fix)
    {
        var error = project.One("error").Replace(root + Path.DirectorySeparatorChar, "").TrimEnd('.');
        var fault = Spoiled(project, $"{project.Name} {what}{(error == "" ? "" : $" ({error})")}", fix);
        return Paths.IsUnder(root, project.One("errorFile"))
            ? fault with { File = project.One("errorFile"), Line = int.Parse(project.One("errorLine")) }
            : fault;
    }

    private Fault? Lacking(ProjectPlan plan)
    {
        var project = plan.Description;
        if (MissingPackages(project) is [var package, .. var others])
        {
            var more = others.Count > 0 ? $" and {others.Count} more" : "";
            return Spoiled(project, $"{project.Name} lacks the package {package}{more}",
                "Check the package sources, then run `dotnet restore`");
        }
        if (project.References.FirstOrDefault(file => !File.Exists(file)) is { } absent)
        {
            return Spoiled(project, $"{project.Name} references {Paths.Display(root, absent)}, which does not exist",
                "Correct the reference");
        }
        return plan.Missing is [var missing, ..]
            ? Spoiled(project, $"{project.Name} needs {Path.GetFileName(missing)}, which does not exist",
                "Build the solution")
            : null;
    }

    private Fault? StandIn(ProjectPlan plan)
    {
        var project = plan.Description;
        var framework = project.One("framework") is { Length: > 0 } name
            ? name
            : $"{project.One("family")} {project.One("version")}";
        // The SDK has the pack of its own framework: such a project stopped for another reason.
        return !plan.StandsIn || (!project.HasArguments && framework == $"net{Environment.Version.Major}.0") ? null
            : new(project.File, 0,
                $"{project.Name} has no reference pack for {framework}, so that of SDK {sdk.Version} stands in",
                $"Run `dotnet restore` where the pack can be fetched, or install the SDK for {framework}")
            { Spoils = !project.HasArguments || !IsCovered(project) };
    }

    /// <summary>
    /// Whether the installed packs have all that a project's own would: it is for an earlier .NET, and not for the
    /// desktop.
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
        var wanted = project.All("package").ToList();
        if (wanted.Count == 0
            || Read(project.Assets) is not { ValueKind: JsonValueKind.Object } assets
            || !assets.TryGetProperty("libraries", out var libraries))
        {
            return wanted;
        }
        return [.. wanted.Except(
            libraries.EnumerateObject().Select(library => library.Name.Split('/')[0]), StringComparer.OrdinalIgnoreCase)];
    }

    private static JsonElement? Read(string file)
    {
        try
        {
            return JsonDocument.Parse(File.ReadAllText(file),
                new() { CommentHandling = JsonCommentHandling.Skip, AllowTrailingCommas = true }).RootElement;
        }
        catch (Exception e) when (e is JsonException or IOException or UnauthorizedAccessException)
        {
            return null;
        }
    }
}
