using Flightdeck.Roslyn.Restoring;

namespace Flightdeck.Roslyn.Loading;

/// <summary>Makes a plan from the descriptions of one load.</summary>
internal sealed class Planner(
    ProjectSet projects, Faults faults, Restorer restorer, OwnOutputs outputs, ReferencePacks packs)
{
    private readonly Dictionary<ProjectKey, OwnOutputs.Output> needed = [];
    private readonly ILookup<string, Description> producers = projects.All
        .SelectMany(project => project.Paths("output"), (project, output) => (project, output))
        .ToLookup(pair => pair.output, pair => pair.project, Paths.Comparer);

    /// <summary>Makes the plan. The optional frameworks are those that no other project needs.</summary>
    public SolutionPlan Plan(
        IReadOnlySet<ProjectKey> optional, DescriptionCache cache, FileListing listing, List<Fault> absent)
    {
        var restores = projects.Main.ToDictionary(project => project.File, restorer.StateOf);
        var plans = projects.All.Where(project => project.IsCSharp).AsParallel().AsOrdered()
            .Select(project => new ProjectPlan(project, projects, restores[project.File].IsSound, Locate, packs))
            .Where(plan => !optional.Contains(plan.Description.Key) || !plan.StandsIn)
            .ToDictionary(plan => plan.Description.Key);
        var found = projects.All.Where(project => !project.IsCSharp || plans.ContainsKey(project.Key))
            .SelectMany(project => faults.Of(project, plans.GetValueOrDefault(project.Key), restores[project.File])
                .Select(fault => (project.File, Fault: fault)))
            .ToList();
        var buildable = needed.Values.Where(output => !output.IsCurrent && restores[output.Project.File].IsSound).ToList();
        var spoilers = found.Where(pair => pair.Fault.Spoils).Select(pair => pair.File).ToHashSet();
        // A generator that does not build is not itself spoiled, but it spoils the projects that use it.
        var unbuildable = buildable.SelectMany(Failed).ToList();
        bool IsSpoiled(Description project) => spoilers.Contains(project.File)
            || projects.Closure(project, each => each.Prerequisites)
                .Exists(each => spoilers.Contains(each.File) || unbuildable.Exists(fault => fault.File == each.File));
        var all = unbuildable.Concat(found.Select(pair => pair.Fault)).Distinct();
        return new()
        {
            Projects = [.. projects.Main],
            CSharp = [.. plans.Values],
            Spoiled = plans.Values.Select(plan => plan.Description).Where(IsSpoiled).Select(each => each.File).ToHashSet(),
            Faults = [.. all.OrderBy(fault => (!fault.IsError, !fault.Spoils)), .. absent],
            Warnings = [.. projects.Main.SelectMany(project => Warnings(project, restores[project.File]))],
            Inputs = Inputs(plans.Values, restores.Values).Concat(cache.SharedFiles).ToHashSet(Paths.Comparer),
            Listing = listing,
            Unbuilt = buildable.FindAll(output => outputs.FailureOf(output) is null),
            OtherFrameworks =
                [.. projects.Main.Where(project => project.IsCSharp).SelectMany(OtherFrameworks).Except(plans.Keys)],
        };
    }

    public static IEnumerable<ProjectKey> OtherFrameworks(Description project) =>
        project.Frameworks.Where(name => name != project.One("framework"))
            .Select(name => new ProjectKey(project.File, name));

    private static IEnumerable<Fault> Warnings(Description project, RestoreState restore) =>
        restore.Messages.Where(message => !message.IsError).Select(message => RestoreFaults.Of(project, message));

    private IEnumerable<Fault> Failed(OwnOutputs.Output output) => outputs.FailureOf(output) is not { } error ? [] :
    [
        new(output.Project.File, 0,
            $"{output.Project.Name}, which other projects need built, does not build ({error.Text.TrimEnd('.')})",
            "Correct that; it is built again when its files are saved")
        { IsError = true, Spoils = true },
    ];

    private IEnumerable<string> Inputs(IEnumerable<ProjectPlan> plans, IEnumerable<RestoreState> restores) =>
    [
        .. projects.Main.Select(project => project.File),
        .. projects.All.SelectMany(DescriptionCache.NamedInputs),
        .. plans.SelectMany(plan => plan.Missing.Concat(plan.LocalAssemblies)),
        .. needed.Values.SelectMany(output => output.Inputs.Append(output.File)),
        .. restores.SelectMany(restore => restore.Watched),
    ];

    /// <summary>The file to read for an assembly that the compiler is given.</summary>
    private string Locate(string file)
    {
        if (producers[file].FirstOrDefault() is not { } producer)
        {
            return file;
        }
        lock (needed)
        {
            if (!needed.TryGetValue(producer.Key, out var output))
            {
                needed[producer.Key] = output = outputs.Of(producer, projects);
            }
            return output.File;
        }
    }
}
