namespace Flightdeck.Adapter.Platform;

/// <summary>
/// Meets a starting runtime. One that finds a signal named after its process gives that signal and then waits,
/// which leaves time to attach before any managed code runs. So make this before the process starts its runtime.
/// </summary>
internal abstract class RuntimeHandshake
{
    private volatile bool _cancelled;

    /// <summary>Waits for the runtime on a thread of its own, attaches, and lets it go on.</summary>
    public void Begin(int processId, ProgramStart start, Action<string> failed) =>
        new Thread(() => Meet(processId, start, failed)) { IsBackground = true }.Start();

    public void Cancel()
    {
        _cancelled = true;
        StopWaiting();
    }

    protected abstract void AwaitRuntime();

    protected abstract void ReleaseRuntime();

    protected abstract void StopWaiting();

    private void Meet(int processId, ProgramStart start, Action<string> failed)
    {
        AwaitRuntime();
        try
        {
            if (!_cancelled)
            {
                Host.Current.Attach(processId, start.Callback);
            }
        }
        catch (DebugException failure) when (!_cancelled)
        {
            failed(failure.Message);
        }
        catch (DebugException)
        {
            // The program was killed while we attached.
        }
        ReleaseRuntime();
        start.Met();
    }
}
