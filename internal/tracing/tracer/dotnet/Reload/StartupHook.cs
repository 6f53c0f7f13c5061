using Flightdeck.Reload;

/// <summary>
/// Flightdeck has the runtime call this class once for each edit, through the runtime's diagnostic endpoint. The runtime
/// requires it to have no namespace.
/// </summary>
internal static class StartupHook
{
    // An update handler that hangs must not take the diagnostic endpoint with it.
    private const int PatienceMilliseconds = 10_000;

    public static void Initialize()
    {
        var worker = new Thread(Inbox.Drain) { IsBackground = true, Name = "Hot reload" };
        worker.Start();
        worker.Join(PatienceMilliseconds);
    }
}
