namespace Flightdeck.Roslyn.Loading;

/// <summary>
/// The framework and the configuration that the person has chosen for the editor. An empty one is each project's default,
/// and so is a framework that a project does not have.
/// </summary>
internal sealed record Variant(string Framework = "", string Configuration = "")
{
    internal IEnumerable<string> Properties =>
    [
        $"FlightdeckFramework={MSBuild.Escape(Framework)}",
        .. Configuration == "" ? Array.Empty<string>() : [$"Configuration={MSBuild.Escape(Configuration)}"],
    ];

    /// <summary>The name of the cache folder for the descriptions of this variant.</summary>
    internal string Folder => this == new Variant() ? "projects" : "projects-" + Digest.Of([Framework, Configuration]);
}

/// <summary>What there is to choose from.</summary>
internal sealed record Variants(List<string> Frameworks, List<string> Configurations)
{
    public static Variants Of(IEnumerable<ProjectPlan> plans) => new(
        [.. plans.SelectMany(plan => plan.Description.Frameworks).Distinct().Order()],
        [.. plans.SelectMany(plan => plan.Description.List("configurations")).Distinct().Order()]);
}
