namespace Flightdeck.Roslyn.Live;

/// <summary>Gives memory back to the system after heavy work. The garbage collector would otherwise keep it for later.</summary>
internal sealed class Memory(Foreground foreground)
{
    // Compacting stops every thread for a moment, so it happens only in a real pause, and only if enough can be freed.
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
