using System.Diagnostics;

namespace Flightdeck.Roslyn.Live;

/// <summary>
/// Lets a flow map have the processor to itself. Binding cannot be paused, so work that gives way is cancelled, and
/// begun again afterwards.
/// </summary>
internal sealed class RightOfWay
{
    // Someone who never stops asking for maps must still get their errors.
    private static readonly TimeSpan Patience = TimeSpan.FromSeconds(10);

    // What a map needs after it has left here, to be read, laid out and painted.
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
                // A map came between.
            }
        }
        return await work(cancel);
    }
}
