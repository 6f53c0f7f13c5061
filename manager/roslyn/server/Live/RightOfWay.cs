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

    private readonly Foreground maps = new();
    private CancellationTokenSource interruption = new();

    public IDisposable Take()
    {
        var turn = maps.Enter();
        _ = Interlocked.Exchange(ref interruption, new()).CancelAsync();
        return turn;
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
