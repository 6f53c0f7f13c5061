using Flightdeck.Reload;

/// <summary>
/// Flightdeck has the runtime call this class once for each edit, through the runtime's diagnostic endpoint. The runtime
/// requires it to have no namespace.
/// </summary>
internal static class StartupHook
{
    // An update handler that hangs must not take the diagnostic endpoint with it.
    private const int PatienceMilliseconds = 10_000;

    private static readonly SemaphoreSlim Posted = new(0);
    private static readonly AutoResetEvent Drained = new(false);
    private static Thread? s_worker;

    public static void Initialize()
    {
        // One thread serves all edits, because a debugger stops the whole program for each thread that starts or ends.
        if (s_worker == null)
        {
            s_worker = new(Work) { IsBackground = true, Name = "Hot reload" };
            s_worker.Start();
        }
        Posted.Release();
        Drained.WaitOne(PatienceMilliseconds);
    }

    private static void Work()
    {
        while (true)
        {
            Posted.Wait();
            Inbox.Drain();
            Drained.Set();
        }
    }
}
