namespace Flightdeck.Roslyn.Live;

/// <summary>
/// Counts the requests that somebody is waiting for, so that work on the whole solution can give way to them.
/// </summary>
internal sealed class Foreground
{
    private readonly object gate = new();
    private TaskCompletionSource? idle;
    private int active;

    /// <summary>Raised by every request, and by every step of the work in the background.</summary>
    public Signal Worked { get; } = new();

    public IDisposable Enter()
    {
        lock (gate)
        {
            active++;
            idle ??= new(TaskCreationOptions.RunContinuationsAsynchronously);
        }
        return new Turn(this);
    }

    public Task Idle(CancellationToken cancel = default) =>
        Volatile.Read(ref idle)?.Task.WaitAsync(cancel) ?? Task.CompletedTask;

    private void Leave()
    {
        Worked.Raise();
        lock (gate)
        {
            if (--active == 0)
            {
                idle?.SetResult();
                idle = null;
            }
        }
    }

    private sealed class Turn(Foreground owner) : IDisposable
    {
        public void Dispose() => owner.Leave();
    }
}
