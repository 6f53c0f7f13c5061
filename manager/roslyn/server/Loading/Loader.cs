using Flightdeck.Roslyn.Restoring;

namespace Flightdeck.Roslyn.Loading;

/// <summary>Turns project files into a plan, running NuGet and MSBuild only for those that have changed.</summary>
internal sealed class Loader(
    Sdk sdk, string root, IReadOnlyList<string> projects, string cacheFolder, Variant variant, ReferencePacks packs,
    Action loadAgain)
{
    // Each target framework is a separate compilation. The frameworks that no project refers to are loaded only for their
    // errors, and only up to this many bytes of source in all, which take about 100 MB of memory.
    private const long OptionalSource = 3 << 20;

    // A file that changes during this many design-time builds in a row is assumed to be written by one of their targets.
    private const int RewritesOfOutput = 4;

    private readonly Dictionary<string, int> rewrites = new(Paths.Comparer);
    private readonly Restorer restorer = new(sdk, root, cacheFolder, loadAgain);
    private readonly OwnOutputs outputs = new(sdk, root, cacheFolder);

    /// <summary>The folders that hold the solution: the root, and those of projects outside it.</summary>
    public IReadOnlyList<string> Folders { get; } =
    [
        .. projects.Select(project => Path.GetDirectoryName(project)!)
            .Where(folder => !Paths.IsUnder(root, folder))
            .Prepend(root)
            .Distinct(),
    ];

    public static string Count(IReadOnlyList<Description> projects) =>
        projects.DistinctBy(project => project.File).ToList() is var files && files is [var only]
            ? only.Name
            : $"{files.Count} projects";

    /// <summary>
    /// Makes a plan of the files as they are now. If hurry is set, as for the first map, it leaves out what can follow
    /// later: another try of a restore that failed, and the frameworks that no project refers to.
    /// </summary>
    public async Task<SolutionPlan> Load(bool hurry, Action<string> report)
    {
        var listing = new FileListing(Folders);
        var cache = new DescriptionCache(
            sdk, root, Directory.CreateDirectory(Path.Combine(cacheFolder, variant.Folder)).FullName, listing);
        var listed = projects.Where(File.Exists).Distinct(Paths.Comparer).Select(file => new ProjectKey(file)).ToList();
        var skippedRestore = await restorer.Restore(LastKnown(listed, cache), cache, hurry, report);

        var set = new ProjectSet();
        await Describe(set, listed, cache, listing, report);
        var required = set.All.Select(project => project.Key).ToList();
        var optional = OptionalFrameworks(set);
        await Describe(set, hurry ? [] : optional, cache, listing, report);

        var absent = projects.Where(file => !File.Exists(file)).Select(file =>
            new Fault(file, 0, $"{Paths.Display(root, file)} does not exist", "Restore it, or remove it from the solution"));
        var plan = new Planner(set, new(sdk, root), restorer, outputs, packs)
            .Plan(set.All.Select(project => project.Key).Except(required).ToHashSet(), cache, listing, [.. absent]);
        return plan with { IsHurried = skippedRestore || (hurry && optional.Count > 0) };
    }

    /// <summary>Builds the analyzers, generators and other assemblies that a plan needs from the solution itself.</summary>
    public Task BuildOwnOutputs(SolutionPlan plan, Action<string> report)
    {
        report($"Building {Count([.. plan.Unbuilt.Select(output => output.Project)])}");
        return outputs.Build(plan.Unbuilt);
    }

    private static ProjectSet LastKnown(List<ProjectKey> listed, DescriptionCache cache)
    {
        var set = new ProjectSet();
        for (var round = listed; round.Count > 0; round = [.. set.Unknown().Where(key => key.Framework == "")])
        {
            round.ForEach(key => set.Add(cache.Last(key)));
        }
        return set;
    }

    /// <summary>
    /// The other frameworks of the projects that are restored, smallest project first, as far as memory allows.
    /// </summary>
    private static List<ProjectKey> OptionalFrameworks(ProjectSet set)
    {
        var candidates =
            from project in set.Main
            where project is { IsCSharp: true, IsFileBased: false, HasArguments: true } && project.Frameworks.Skip(1).Any()
            where new RestoreRecord(project).IsSound
            let size = project.Paths("compile").Select(file => new FileInfo(file)).Sum(file => file.Exists ? file.Length : 0)
            from key in Planner.OtherFrameworks(project)
            where set.Find(key) is null
            orderby size
            select (key, size);
        List<ProjectKey> chosen = [];
        var left = OptionalSource;
        foreach (var (key, size) in candidates)
        {
            left -= size;
            chosen.AddRange(left >= 0 ? [key] : []);
        }
        return chosen;
    }

    /// <summary>Adds some projects to a set, and then those that they refer to.</summary>
    private async Task Describe(
        ProjectSet set, List<ProjectKey> wanted, DescriptionCache cache, FileListing listing, Action<string> report)
    {
        for (var round = wanted; round.Count > 0; round = [.. set.Unknown()])
        {
            var stale = round.Select(cache.Last).Where(project => !cache.IsCurrent(project)).ToList();
            if (stale.Count > 0)
            {
                report($"Reading {Count(stale)}");
                // A target's inputs are stamped after it has run, so a project whose input changed during the run needs
                // another run.
                var overtaken = await Build(stale, cache, listing);
                await Build(overtaken, cache, listing);
            }
            round.ForEach(key => set.Add(cache.Last(key)));
        }
    }

    /// <summary>Describes projects into the cache, and gives those with an input that changed while MSBuild ran.</summary>
    private async Task<List<Description>> Build(List<Description> stale, DescriptionCache cache, FileListing listing)
    {
        if (stale.Count == 0)
        {
            return [];
        }
        var began = DateTime.UtcNow;
        var inputs = stale.ToDictionary(project => project.Key, project => cache.Inputs(project.File));
        using var build = new MSBuild(sdk, root, cacheFolder);
        var described = await DesignTimeBuild.Describe(build, [.. inputs.Keys], variant, listing);
        var changed = described.SelectMany(DescriptionCache.NamedInputs)
            .Where(file => !Wildcard.Is(file) && File.GetLastWriteTimeUtc(file) is var time && time > began
                && time <= DateTime.UtcNow)
            .ToHashSet(Paths.Comparer);
        foreach (var file in described.SelectMany(project => project.All("input")).Distinct(Paths.Comparer))
        {
            rewrites[file] = changed.Contains(file) ? rewrites.GetValueOrDefault(file) + 1 : 0;
        }
        // If two projects counted such a file as an input, each one's build would make the other out of date, without end.
        var written = rewrites.Where(file => file.Value >= RewritesOfOutput).Select(file => $"input={file.Key}").ToHashSet();
        return described.Select(project => new Description([.. project.Lines.Where(line => !written.Contains(line))]))
            .Select(project => cache.Save(project, inputs[project.Key]))
            .Where(project => DescriptionCache.NamedInputs(project).Any(changed.Contains))
            .ToList();
    }
}
