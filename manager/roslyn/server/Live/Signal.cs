using System.Threading.Channels;

namespace Flightdeck.Roslyn.Live;

/// <summary>Tells one worker that there is something to do, however many times it is raised.</summary>
internal sealed class Signal
{
    private readonly Channel<bool> raised = Channel.CreateBounded<bool>(1);

    public bool IsRaised => raised.Reader.Count > 0;

    public void Raise() => raised.Writer.TryWrite(true);

    /// <summary>Waits until the signal has been raised, and then has not been raised again for a while.</summary>
    public async Task Settled(TimeSpan quiet)
    {
        await raised.Reader.ReadAsync();
        do
        {
            await Task.Delay(quiet);
        }
        while (raised.Reader.TryRead(out _));
    }
}
