using System.Diagnostics;

namespace Flightdeck.Roslyn.Live;

/// <summary>
/// Lets a flow map have the processor to itself. Binding cannot be paused, so other work is cancelled for the map, and
/// started again afterwards.
/// </summary>
internal sealed class RightOfWay
{
    // Other work gives way for at most this long, so that a person who keeps asking for maps still gets errors.
    private static readonly TimeSpan Patience = TimeSpan.FromSeconds(10);

    // The time that the client needs to read, lay out and paint a map after the server has sent it.
    private static readonly TimeSpan Drawing = TimeSpan.FromMilliseconds(15);

    private readonly Foreground maps = new();
    private CancellationTokenSource interruption = new();

    public async Task<T> Take<T>(Func<Task<T>> map)
    {
        var turn = maps.Enter();
        _ = Interlocked.Exchange(ref interruption, new()).CancelAsync();
        try
        {
            return await map();
        }
        finally
        {
            _ = Task.Delay(Drawing).ContinueWith(_ => turn.Dispose(), TaskScheduler.Default);
        }
    }

    public async Task<T> GiveWay<T>(Func<CancellationToken, Task<T>> work, CancellationToken cancel)
    {
        for (var clock = Stopwatch.StartNew(); clock.Elapsed < Patience;)
        {
            using var either = CancellationTokenSource.CreateLinkedTokenSource(cancel, Volatile.Read(ref interruption).Token);
            await maps.Idle(cancel);
            try
            {
                either.Token.ThrowIfCancellationRequested();
                return await work(either.Token);
            }
            catch (OperationCanceledException) when (either.IsCancellationRequested && !cancel.IsCancellationRequested)
            {
                // A map interrupted the work.
            }
        }
        return await work(cancel);
    }
}
