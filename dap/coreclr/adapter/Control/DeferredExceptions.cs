namespace Flightdeck.Adapter.Control;

/// <summary>
/// Remembers the user-unhandled exceptions that did not stop the program because the method that caught them is marked
/// DebuggerDisableUserUnhandledExceptions. Such a method may later call Debugger.BreakForUserUnhandledException, which
/// .NET 9 added, to say that the exception should stop the program after all.
/// </summary>
internal sealed class DeferredExceptions(Debuggee debuggee)
{
    // Each remembered exception is kept alive in the program. A library decides about an exception soon after it has
    // caught it, so a few are enough.
    private const int MaxKept = 32;

    private readonly List<Deferred> _kept = [];
    private Trap? _trap;

    public void Add(DebugThread thread)
    {
        var report = debuggee.Modules.Core.Find("System.Diagnostics.Debugger")?.Methods.Find(method =>
            method.Name == "BreakForUserUnhandledException");
        if (report == null || thread.Exception is not { IsNull: false } exception)
        {
            return;
        }
        _trap ??= debuggee.SetTrap(report, 0, this);
        if (_kept.Count == MaxKept)
        {
            Forget(_kept[0]);
        }
        var origin = thread.Frames().SkipWhile(frame => !frame.IsUserCode).TakeWhile(frame => frame.IsUserCode).ToList();
        _kept.Add(new(ComObject.Keep(exception.Target.CreateHandle()), origin));
    }

    /// <summary>
    /// The stop for a thread that has called BreakForUserUnhandledException, or null if its exception was not deferred.
    /// </summary>
    public Stop? Judge(DebugThread thread)
    {
        nint reported;
        try
        {
            reported = thread.Top.Cor.Argument(0).Referent;
        }
        catch (CorException)
        {
            // The method is precompiled, and need not keep its argument.
            reported = thread.Exception?.Address ?? 0;
        }
        if (_kept.Find(deferred => deferred.Handle.Referent == reported) is not { } found)
        {
            return null;
        }
        _kept.Remove(found);
        var handle = debuggee.Track(found.Handle);
        thread.ReportedException = Value.Of(thread, () => handle);
        thread.ThrownAt = found.Origin.ConvertAll(frame => new Frame(thread, Frame.OffStack, frame.Method, frame.Offset));
        return new(thread, "exception")
        {
            BreakMode = "userUnhandled",
            Text = Exceptions.Summary(thread.ReportedException),
        };
    }

    public void Clear() => new List<Deferred>(_kept).ForEach(Forget);

    private void Forget(Deferred deferred)
    {
        deferred.Handle.FreeHandle();
        _kept.Remove(deferred);
    }

    private sealed record Deferred(CorValue Handle, List<Frame> Origin);
}
