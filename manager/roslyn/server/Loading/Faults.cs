using System.Text.Json;

namespace Flightdeck.Roslyn.Loading;

/// <summary>One reason why the solution could not be loaded in full, and what mends it.</summary>
internal sealed record Fault(string File, int Line, string Message, string Fix)
{
    /// <summary>Whether the project will show errors that are not in its code.</summary>
    internal bool Spoils { get; init; }
}

/// <summary>Works out what is wrong with a loaded project, from what it lacks rather than from MSBuild's exit status.</summary>
internal sealed class Faults(Sdk sdk, string root)
{
    public Fault? Of(ProjectPlan plan)
    {
        var project = plan.Description;
        var error = project.One("error").Replace(root + Path.DirectorySeparatorChar, "").TrimEnd('.');
        if (!project.All("assembly").Any())
        {
            var inProject = Paths.IsUnder(root, project.One("errorFile"));
            return new(inProject ? project.One("errorFile") : project.File, inProject ? int.Parse(project.One("errorLine")) : 0,
                $"{project.Name} could not be loaded ({error})", "Correct the project file; until then its map is a guess")
            { Spoils = true };
        }
        if (MissingPackages(project) is [var package, .. var others])
        {
            var more = others.Count > 0 ? $" and {others.Count} more" : "";
            return Spoiled(project, $"{project.Name} lacks the package {package}{more}", "Check the package sources, then run `dotnet restore`");
        }
        if (plan.StandsIn)
        {
            var framework = project.One("framework") is { Length: > 0 } name ? name : $"{project.One("family")} {project.One("version")}";
            return new(project.File, 0, $"{project.Name} has no reference pack for {framework}, so that of SDK {sdk.Version} stands in",
                $"Run `dotnet restore` where the pack can be fetched, or install the SDK for {framework}")
            { Spoils = project.One("family") != ".NETCoreApp" || !project.HasArguments || project.All("frameworkReference").Any(IsDesktop) };
        }
        if (plan.Missing is [var missing, ..])
        {
            return Spoiled(project, $"{project.Name} needs {Path.GetFileName(missing)}, which does not exist", "Build the solution");
        }
        return project.References.FirstOrDefault(file => !File.Exists(file)) is { } absent
            ? Spoiled(project, $"{project.Name} references {Paths.Display(root, absent)}, which does not exist", "Correct the reference")
            : null;
    }

    /// <summary>The fault of a global.json that no installed SDK satisfies. The dotnet host is asked, as it has the last word.</summary>
    public async Task<Fault?> OfPinnedSdk()
    {
        var file = Paths.Ancestors(root).Select(folder => Path.Combine(folder, "global.json")).FirstOrDefault(File.Exists);
        if (file is null || (await sdk.Dotnet(root, TimeSpan.FromMinutes(1), "--version")).Succeeded)
        {
            return null;
        }
        var version = Read(file) is { ValueKind: JsonValueKind.Object } json && json.TryGetProperty("sdk", out var pin)
            && pin.ValueKind == JsonValueKind.Object && pin.TryGetProperty("version", out var wanted) ? $" {wanted}" : "";
        return new(file, 0, $"global.json asks for SDK{version}, which is not installed, so {sdk.Version} stands in", "Install that SDK, or change global.json");
    }

    private static bool IsDesktop(string framework) => framework.StartsWith("Microsoft.WindowsDesktop", StringComparison.Ordinal);

    private static Fault Spoiled(Description project, string message, string fix) => new(project.File, 0, message, fix) { Spoils = true };

    private static List<string> MissingPackages(Description project)
    {
        var wanted = project.All("package").ToList();
        if (wanted.Count == 0 || Read(project.Assets) is not { ValueKind: JsonValueKind.Object } assets || !assets.TryGetProperty("libraries", out var libraries))
        {
            return wanted;
        }
        return [.. wanted.Except(libraries.EnumerateObject().Select(library => library.Name.Split('/')[0]), StringComparer.OrdinalIgnoreCase)];
    }

    private static JsonElement? Read(string file)
    {
        try
        {
            return JsonDocument.Parse(File.ReadAllText(file), new() { CommentHandling = JsonCommentHandling.Skip, AllowTrailingCommas = true }).RootElement;
        }
        catch (Exception e) when (e is JsonException or IOException or UnauthorizedAccessException)
        {
            return null;
        }
    }
}
