namespace Flightdeck.Roslyn.Live;

/// <summary>Asks the one loading task for another load, and lets a request wait until the plan has caught up.</summary>
internal sealed class Reloads
{
    // A checkout or a save touches several files in a row, and one design-time build should see them all.
    private static readonly TimeSpan Settle = TimeSpan.FromMilliseconds(300);

    private readonly object gate = new();
    private readonly Signal wanted = new();
    private TaskCompletionSource running = NewLoad();
    private TaskCompletionSource? next;

    /// <summary>Completes when the load that is running, or the one that has been asked for, has ended.</summary>
    public Task CaughtUp
    {
        get
        {
            lock (gate)
            {
                return (next ?? running).Task;
            }
        }
    }

    /// <summary>Completes when the last load that was asked for has ended. The first load does not count.</summary>
    public Task Requested { get; private set; } = Task.CompletedTask;

    public void Request()
    {
        lock (gate)
        {
            next ??= running.Task.IsFaulted ? running : NewLoad();
            Requested = next.Task;
            wanted.Raise();
        }
    }

    /// <summary>Ends the running load, and waits until the next one should begin.</summary>
    public async Task Next()
    {
        running.SetResult();
        while (true)
        {
            await wanted.Settled(Settle);
            lock (gate)
            {
                if (next is not null)
                {
                    (running, next) = (next, null);
                    return;
                }
            }
        }
    }

    /// <summary>Says that there will be no more loads.</summary>
    public void Fail(Exception reason)
    {
        lock (gate)
        {
            running.TrySetException(reason);
            next?.TrySetException(reason);
        }
    }

    private static TaskCompletionSource NewLoad() => new(TaskCreationOptions.RunContinuationsAsynchronously);
}
