using Flightdeck.Roslyn.Loading;
using Flightdeck.Roslyn.Protocol;

namespace Flightdeck.Roslyn.Live;

/// <summary>One open solution: loads it, loads it again when its build files change, and lets requests at it.</summary>
internal sealed class Session
{
    // A checkout or a save touches several files in a row, and one design-time build should see them all.
    private static readonly TimeSpan Settle = TimeSpan.FromMilliseconds(300);

    private readonly Foreground foreground = new();
    private readonly Signal reload = new();
    private readonly Loader loader;
    private readonly Faults faults;

    public Session(Sdk sdk, string root, string[] projects, string cache)
    {
        var packs = new ReferencePacks(sdk);
        loader = new(sdk, root, projects, cache, packs);
        faults = new(sdk, root);
        Live = new(root, cache, packs, new Generators(sdk), reload.Raise);
        Background = new(Live, foreground, RightOfWay, Progress);
        _ = Task.Run(KeepLoaded);
        _ = Task.Run(new Memory(foreground).KeepSmall);
    }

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

    private async Task KeepLoaded()
    {
        try
        {
            var warm = Task.Run(() => WarmUp.Run(Live));
            Live.Watch(loader.Folders);
            var plan = await loader.Load(Progress.Loading);
            Progress.Loading("Compiling");
            Live.Apply(plan);
            var pinned = faults.OfPinnedSdk();
            await Task.WhenAll(warm, Background.CompileDeclarations());
            await Task.WhenAny(WarmUp.Rehearse(Live, RightOfWay)); // however it ends
            Progress.Loaded(plan, await pinned);
            Background.Start();
            await Reload();
        }
        catch (Exception e)
        {
            var problem =
                $"the solution could not be loaded ({Names.Excerpt(e.Message, Names.DetailLength)}): correct that, then run Restart Analysis";
            Console.Error.WriteLine(e);
            Live.Fail(new RefusalException(problem));
            Progress.Failed(problem);
        }
    }

    private async Task Reload()
    {
        while (true)
        {
            await reload.Settled(Settle);
            var plan = await loader.Load(Progress.Loading);
            Live.Apply(plan);
            Progress.Loaded(plan, await faults.OfPinnedSdk());
        }
    }
}
