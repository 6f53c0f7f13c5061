namespace Flightdeck.Roslyn.Live;

/// <summary>
/// Gives memory back to the system after heavy work, which the collector would otherwise keep for the next.
/// </summary>
internal sealed class Memory(Foreground foreground)
{
    // Compacting stops every thread for a moment, so it waits for a real pause, and for something to gain.
    private const long WorthReturning = 70 << 20;
    private static readonly TimeSpan Pause = TimeSpan.FromSeconds(1.5);

    private long settled;

    public async Task KeepSmall()
    {
        while (true)
        {
            await foreground.Worked.Settled(Pause);
            if (foreground.Idle().IsCompleted && Environment.WorkingSet - settled > WorthReturning)
            {
                GC.Collect(GC.MaxGeneration, GCCollectionMode.Aggressive, blocking: true, compacting: true);
                settled = Environment.WorkingSet;
            }
        }
    }
}
