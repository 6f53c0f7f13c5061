namespace Flightdeck.Roslyn.Loading;

/// <summary>Everything that is known about the solution's projects, except their source text.</summary>
internal sealed record SolutionPlan
{
    /// <summary>One description of each project, in any language.</summary>
    public required IReadOnlyList<Description> Projects { get; init; }

    /// <summary>The C# projects, once for each framework that is loaded.</summary>
    public required IReadOnlyList<ProjectPlan> CSharp { get; init; }

    /// <summary>The files of the projects that lack something, and so show errors that their code does not cause.</summary>
    public required IReadOnlySet<string> Spoiled { get; init; }

    public required IReadOnlyList<Fault> Faults { get; init; }

    /// <summary>NuGet's warnings, which keep nothing from loading.</summary>
    public required IReadOnlyList<Fault> Warnings { get; init; }

    /// <summary>The files, folders and wildcards whose change outdates the plan.</summary>
    public required IReadOnlySet<string> Inputs { get; init; }

    public required FileListing Listing { get; init; }

    /// <summary>
    /// The assemblies of the solution's own projects that are needed, and that a build would bring up to date.
    /// </summary>
    public required IReadOnlyList<OwnOutputs.Output> Unbuilt { get; init; }

    /// <summary>The target frameworks that are not loaded.</summary>
    public required IReadOnlyList<ProjectKey> OtherFrameworks { get; init; }

    /// <summary>Whether the load was hurried, and left out work that a normal load does.</summary>
    public bool IsHurried { get; init; }

    /// <summary>
    /// Says which errors are not shown although a build may report them, for the given project files or else for all. The
    /// text is empty if there are none.
    /// </summary>
    public string Withheld(IReadOnlyCollection<string>? files = null)
    {
        List<string> Names(IEnumerable<string> projects) =>
            [.. projects.Where(file => files?.Contains(file) ?? true)
                .Select(file => Path.GetFileNameWithoutExtension(file)).Distinct()];
        (List<string> Names, string Sentence)[] reasons =
        [
            (Names(Spoiled), "Errors that may follow from what is missing, and those of analyzers, are hidden in {0}."),
            (Names(CSharp.Where(plan => plan.StandsIn).Select(plan => plan.Description.File).Except(Spoiled)),
                "Another framework stands in for that of {0}."),
            (Names(OtherFrameworks.Select(key => key.File).Except(Spoiled)),
                "Only a build checks every target framework of {0}."),
            (Names(Projects.Where(project => !project.IsCSharp).Select(project => project.File)),
                "Only a build checks {0}, as only C# is analysed."),
        ];
        return string.Join(' ', reasons.Where(reason => reason.Names.Count > 0)
            .Select(reason => string.Format(reason.Sentence, Listed(reason.Names))));
    }

    private static string Listed(List<string> names) => names.Order().ToList() switch
    {
        [var first, var second, _, _, ..] => $"{first}, {second} and {names.Count - 2} more projects",
        [.. var others, var last] when others.Count > 0 => $"{string.Join(", ", others)} and {last}",
        _ => names[0],
    };
}
