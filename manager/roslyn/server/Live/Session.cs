using Flightdeck.Roslyn.Diagnostics;
using Flightdeck.Roslyn.Loading;
using Flightdeck.Roslyn.Protocol;

namespace Flightdeck.Roslyn.Live;

/// <summary>
/// The errors and warnings that a build would report, and a text that says which are withheld, if any are.
/// </summary>
internal sealed record Report(List<Finding> Diagnostics, string Withheld);

/// <summary>One open solution. The session loads it, loads it again when its build files change, and runs requests on it.</summary>
internal sealed class Session
{
    // A generator may be needed to build another generator. A longer chain waits for the next change.
    private const int MaxBuildRounds = 3;

    private readonly Foreground foreground = new();
    private readonly Reloads reloads = new();
    private readonly Loader loader;
    private readonly Faults faults;

    public Session(Sdk sdk, string root, string[] projects, string cache, Variant variant)
    {
        Variant = variant;
        var packs = new ReferencePacks(sdk);
        var generators = new Generators(sdk);
        loader = new(sdk, root, projects, cache, variant, packs, reloads.Request);
        faults = new(sdk, root);
        Live = new(root, cache, packs, generators, reloads.Request);
        Background = new(Live, foreground, RightOfWay, Progress, generators);
        _ = Task.Run(KeepLoaded);
        _ = Task.Run(new Memory(foreground).KeepSmall);
    }

    public Variant Variant { get; }

    public Progress Progress { get; } = new();

    public RightOfWay RightOfWay { get; } = new();

    public LiveSolution Live { get; }

    public Background Background { get; }

    /// <summary>Answers a request that somebody is waiting for, ahead of background work.</summary>
    public async Task<object> Ask<T>(Func<Snapshot, Task<T>> answer, CancellationToken cancel) where T : notnull
    {
        using var turn = foreground.Enter();
        return await answer(await Live.Current(cancel));
    }

    /// <summary>Waits until the latest changes on disk have been seen, and the loads that they call for are done.</summary>
    public async Task Settle(CancellationToken cancel)
    {
        await Live.CatchUp(cancel);
        await Loaded(cancel);
    }

    /// <summary>Waits until the loads are done that the changes seen so far call for.</summary>
    public Task Loaded(CancellationToken cancel) => reloads.CaughtUp.WaitAsync(cancel);

    /// <summary>
    /// Waits until the solution is the one on disk now, and gives the count of changes that the disk has made to it.
    /// </summary>
    public async Task<int> CatchUp(CancellationToken cancel)
    {
        await Live.CatchUp(cancel);
        await reloads.Requested.WaitAsync(cancel);
        return Live.ChangesOnDisk;
    }

    /// <summary>
    /// Everything that is wrong with one file, or with the whole solution if file is null. It waits for the restores,
    /// design-time builds and analyzers that the latest changes call for.
    /// </summary>
    public async Task<Report> Check(string? file, CancellationToken cancel)
    {
        await Settle(cancel);
        var (snapshot, plan) = (await Live.Current(cancel), Live.Plan!);
        var ofLoading = Progress.Faults.Select(fault => Finding.Of(snapshot, fault)).ToList();
        var path = string.IsNullOrEmpty(file) ? null : snapshot.Absolute(file);
        var found = await Background.Check(path, cancel);
        ofLoading.RemoveAll(finding => path is not null && finding.File != snapshot.Display(path));
        var withheld = string.Join(' ', Background.OpenFiles.Health.SetAside.Prepend(Withheld(snapshot, plan, path)));
        return new(Findings.Merge([ofLoading, found]), withheld.Trim());
    }

    private static string Withheld(Snapshot snapshot, SolutionPlan plan, string? path)
    {
        var projects = path is null ? [.. snapshot.Solution.Projects] : snapshot.ProjectsOf(path);
        if (path is not null && Paths.IsCSharp(path) && projects.Count == 0)
        {
            return "The file belongs to no project, so only its syntax is checked.";
        }
        var tooLong =
            from document in projects.SelectMany(project => project.Documents)
            where DocumentEdits.TextOf(document).Length > Binding.MaxLength
                && (path ?? document.FilePath) == document.FilePath
            select $" {document.Name} is so long that only its syntax is checked.";
        var ofPlan = plan.Withheld(path is null ? null : projects.ConvertAll(project => project.FilePath!));
        return (ofPlan + string.Concat(tooLong.Distinct())).Trim();
    }

    private async Task KeepLoaded()
    {
        try
        {
            var warm = Task.Run(() => WarmUp.Run(Live));
            Live.Watch(loader.Folders);
            var plan = await loader.Load(hurry: true, Progress.Loading);
            Progress.Loading("Compiling");
            Live.Apply(plan);
            var pinned = faults.OfPinnedSdk();
            plan = await Complete(plan);
            Progress.Loading("Compiling");
            await Task.WhenAll(warm, Background.CompileDeclarations());
            await Task.WhenAny(WarmUp.Rehearse(Live, RightOfWay)); // WhenAny ignores a failure
            Progress.Loaded(plan, await pinned);
            Background.Start();
            while (true)
            {
                await reloads.Next();
                plan = await Complete(await Reload());
                Progress.Loaded(plan, await faults.OfPinnedSdk());
            }
        }
        catch (Exception e)
        {
            var problem = $"the solution could not be loaded ({Names.Excerpt(e.Message, Names.DetailLength)}): "
                + "correct that, then run Restart Analysis";
            Console.Error.WriteLine(e);
            Live.Fail(new RefusalException(problem));
            reloads.Fail(new RefusalException(problem));
            Progress.Failed(problem);
        }
    }

    private async Task<SolutionPlan> Reload()
    {
        var plan = await loader.Load(hurry: false, Progress.Loading);
        Live.Apply(plan);
        return plan;
    }

    /// <summary>
    /// Does what the maps need not wait for: the rest of a hurried load, and building the solution's generators.
    /// </summary>
    private async Task<SolutionPlan> Complete(SolutionPlan plan)
    {
        plan = plan.IsHurried ? await Reload() : plan;
        for (var round = 0; round < MaxBuildRounds && plan.Unbuilt.Count > 0; round++)
        {
            await loader.BuildOwnOutputs(plan, Progress.Loading);
            plan = await Reload();
        }
        return plan;
    }
}
