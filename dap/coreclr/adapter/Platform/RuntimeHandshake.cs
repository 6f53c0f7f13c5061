namespace Flightdeck.Adapter.Platform;

/// <summary>
/// Meets a starting runtime. A runtime that finds a signal named after its process gives that signal and then waits,
/// which leaves time to attach before any managed code runs. So the handshake must be made before the process starts
/// its runtime.
/// </summary>
internal abstract class RuntimeHandshake
{
    private volatile bool _cancelled;

    /// <summary>
    /// Waits for the runtime on a thread of its own, attaches, and lets it go on. If attaching fails, giveUp is called
    /// before the runtime is let go.
    /// </summary>
    public void Begin(int processId, Attachment attachment, Action giveUp) =>
        new Thread(() => Meet(processId, attachment, giveUp)) { IsBackground = true }.Start();

    public void Cancel()
    {
        _cancelled = true;
        StopWaiting();
    }

    protected abstract void AwaitRuntime();

    protected abstract void ReleaseRuntime();

    protected abstract void StopWaiting();

    private void Meet(int processId, Attachment attachment, Action giveUp)
    {
        AwaitRuntime();
        try
        {
            if (!_cancelled)
            {
                Host.Current.Attach(processId, attachment.Callback);
            }
        }
        catch (DebugException failure) when (!_cancelled)
        {
            attachment.Failed(failure.Message);
            giveUp();
        }
        catch (DebugException)
        {
            // The program was killed while we attached.
        }
        ReleaseRuntime();
        attachment.Met();
    }
}
