using System.Diagnostics;
using Flightdeck.Roslyn.Loading;

namespace Flightdeck.Roslyn.Restoring;

/// <summary>
/// One restore of some projects. It watches the processor time that NuGet uses, to distinguish a restore that is waiting
/// for a feed from one that is slow on a busy machine.
/// </summary>
internal sealed class RestoreRun
{
    // NuGet uses less processor time than Idle in one Interval only while it waits for the network.
    private static readonly TimeSpan Interval = TimeSpan.FromSeconds(4);
    private static readonly TimeSpan Idle = TimeSpan.FromMilliseconds(40);

    // After this long, loading goes on without the packages, even if they are still arriving, so that the maps can be shown.
    private static readonly TimeSpan Long = TimeSpan.FromSeconds(45);

    private readonly TaskCompletionSource overdue = new(TaskCreationOptions.RunContinuationsAsynchronously);
    private readonly CancellationTokenSource stop = new();

    /// <summary>Starts a restore, which is given up once it has waited longer than patience for a feed.</summary>
    public RestoreRun(MSBuild build, List<Description> projects, TimeSpan patience)
    {
        Errors = Restore(build, projects.ConvertAll(project => project.File));
        _ = Watch(build, patience, new(() => projects.Exists(project => Feeds.Of(project).Servers.Count > 0)));
    }

    /// <summary>Gives the errors when the restore has ended, or null if it was stopped.</summary>
    public Task<List<BuildError>?> Errors { get; }

    /// <summary>Completes when loading should go on without the restore.</summary>
    public Task Overdue => overdue.Task;

    public bool IsWaitingForFeed { get; private set; }

    public void Stop() => stop.Cancel();

    private async Task<List<BuildError>?> Restore(MSBuild build, IReadOnlyList<string> projects)
    {
        using var folder = build;
        try
        {
            var files = projects.Where(project => !Paths.IsCSharp(project)).ToList();
            var errors = files.Count > 0 ? await build.RestoreTogether(files, stop.Token) : [];
            // One project that does not load stops the restore of all of them, before NuGet has begun.
            if (files.Count > 1
                && errors.Any(error => error.Code != "" && !error.Code.StartsWith("NU", StringComparison.Ordinal)))
            {
                errors = await build.Each(files.ConvertAll(file => new ProjectKey(file)), "Restore", [], stop.Token);
            }
            foreach (var app in projects.Where(Paths.IsCSharp))
            {
                errors.AddRange(await build.OnApp("restore", app, [], stop.Token));
            }
            return errors;
        }
        catch (OperationCanceledException)
        {
            return null;
        }
    }

    private async Task Watch(MSBuild build, TimeSpan patience, Lazy<bool> usesServers)
    {
        var clock = Stopwatch.StartNew();
        var (before, waited) = (build.ProcessorTime, TimeSpan.Zero);
        while (await Task.WhenAny(Errors, Task.Delay(Interval)) != Errors)
        {
            var now = build.ProcessorTime;
            IsWaitingForFeed = now >= before && now - before < Idle;
            (before, waited) = (now, IsWaitingForFeed ? waited + Interval : TimeSpan.Zero);
            if ((IsWaitingForFeed || clock.Elapsed > Long) && usesServers.Value)
            {
                overdue.TrySetResult();
            }
            if (waited >= patience)
            {
                Stop();
            }
        }
    }
}
