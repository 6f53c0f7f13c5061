namespace Flightdeck.Roslyn.Loading;

/// <summary>Everything that is known of the solution's projects, short of their text.</summary>
internal sealed record SolutionPlan(
    IReadOnlyList<Description> Projects, IReadOnlyList<ProjectPlan> CSharp, IReadOnlySet<string> Spoiled,
    IReadOnlyList<Fault> Faults, FileListing Listing);

/// <summary>Turns project files into a plan, running MSBuild only for those that have changed.</summary>
internal sealed class Loader(Sdk sdk, string root, IReadOnlyList<string> projects, string cacheFolder, ReferencePacks packs)
{
    /// <summary>The folders that hold the solution: the root, and those of projects outside it.</summary>
    public IEnumerable<string> Folders { get; } =
        [.. projects.Select(project => Path.GetDirectoryName(project)!)
            .Where(folder => !Paths.IsUnder(root, folder))
            .Prepend(root)
            .Distinct()];

    public async Task<SolutionPlan> Load(Action<string> report)
    {
        var listing = new FileListing(Folders);
        var described = await Describe(listing, report);
        var plans = described.Values.Where(project => project.IsCSharp).AsParallel().AsOrdered()
            .Select(project => new ProjectPlan(project, Closure(project, described), packs)).ToList();
        var faults = new Faults(sdk, root);
        var found = plans.Select(plan => (plan.Description, Fault: faults.Of(plan)))
            .Where(pair => pair.Fault is not null)
            .ToList();
        var spoilers = found.Where(pair => pair.Fault!.Spoils).Select(pair => pair.Description).ToHashSet();
        var spoiled = plans.Where(plan => plan.Referenced.Append(plan.Description).Any(spoilers.Contains))
            .Select(plan => plan.Description.File);
        var absent = projects.Where(file => !File.Exists(file)).Select(file =>
            new Fault(file, 0, $"{Paths.Display(root, file)} does not exist", "Restore it, or remove it from the solution"));
        return new([.. described.Values], plans, spoiled.ToHashSet(),
            [.. found.Select(pair => pair.Fault!).OrderBy(fault => !fault.Spoils), .. absent], listing);
    }

    private async Task<Dictionary<string, Description>> Describe(FileListing listing, Action<string> report)
    {
        var cache = new DescriptionCache(
            sdk, root, Directory.CreateDirectory(Path.Combine(cacheFolder, "projects")).FullName, listing);
        Dictionary<string, Description> described = new(Paths.Comparer);
        IEnumerable<string> wanted = projects;
        while (wanted.Where(file => !described.ContainsKey(file) && File.Exists(file))
            .Distinct(Paths.Comparer)
            .Select(cache.Last)
            .ToList() is [_, ..] round)
        {
            round.ForEach(project => described[project.File] = project);
            var stale = round.Where(project => !cache.IsCurrent(project)).ToList();
            if (stale.Count > 0)
            {
                (await Build(stale, cache, listing, report)).ForEach(project => described[project.File] = project);
            }
            wanted = [.. round.SelectMany(project => described[project.File].References)];
        }
        return described;
    }

    private async Task<List<Description>> Build(
        List<Description> stale, DescriptionCache cache, FileListing listing, Action<string> report)
    {
        var inputs = stale.ToDictionary(project => project.File, project => cache.Inputs(project.File), Paths.Comparer);
        using var build = new DesignTimeBuild(sdk, root, cacheFolder);
        if (stale.Where(cache.NeedsRestore).ToList() is [_, ..] unrestored)
        {
            report($"Restoring {Count(unrestored)}");
            await build.Restore(unrestored);
        }
        report($"Reading {Count(stale)}");
        return [.. (await build.Describe([.. inputs.Keys], listing)).Select(project =>
            cache.Save(project, inputs[project.File]))];
    }

    private static string Count(List<Description> projects) =>
        projects is [var only] ? only.Name : $"{projects.Count} projects";

    private static List<Description> Closure(Description project, Dictionary<string, Description> all)
    {
        List<Description> found = [project];
        for (var i = 0; i < found.Count; i++)
        {
            found.AddRange([.. found[i].References.Select(all.GetValueOrDefault).OfType<Description>().Except(found)]);
        }
        return found[1..];
    }
}
