namespace Flightdeck.Adapter.Engine;

/// <summary>Code that ran in the debuggee was stopped. The reason completes "because", if the code itself was at fault.</summary>
internal class AbortedException(string message, string? reason) : DebugException(message)
{
    public string? Reason { get; } = reason;
}

/// <summary>Code that ran in the debuggee did not return in time.</summary>
internal sealed class TimedOutException(string message) : AbortedException(message, "it timed out");

/// <summary>One call in the debuggee, watched until it returns, runs out of time, recurses too deeply or has to give way.</summary>
internal sealed class Call(Invoker invoker)
{
    // An abort takes effect at the next safe point, after any finally blocks.
    private const int AbortMilliseconds = 1500;

    // Code that is running, or sleeping briefly, meets its abort well within this; what does not is probably waiting.
    private const int PromptAbortMilliseconds = 100;

    // A call that must give way may still finish in this time. Most do, and an abort may leave their work half done.
    private const int GraceMilliseconds = 150;

    // How often a running call looks for a request to give way to.
    private const int PollMilliseconds = 25;

    // How deep a recursion may go, unasked and when asked for. Even a small thread's stack holds this many frames.
    private const int ImplicitDepth = 100, AskedDepth = 1000;

    // Each entry into a recursive method costs a stop. A call that was asked for, and has shown itself to be wide rather
    // than deep by this many, runs on freely.
    private const int AskedEntries = 2500;

    private readonly DebugThread _thread = invoker.Thread;
    private readonly Debuggee _debuggee = invoker.Debuggee;
    private readonly List<Trap> _traps = [];

    /// <summary>The stack addresses of the calls of recursive methods that have not returned.</summary>
    private readonly Stack<nint> _open = [];
    private int _entries;
    private nint _yield;

    private enum Outcome
    {
        Returned,
        Threw,
        OutOfTime,
        TooDeep,
        GaveWay,
    }

    /// <summary>The methods through which the call may recurse. A stack overflow would end the program, so they are watched.</summary>
    public List<MethodDef> Recursive { get; init; } = [];

    public Value Run(RuntimeType type, Action<CorEval> prepare)
    {
        _thread.RequireFree();
        _thread.RequireStack();
        _yield = Recursive.Count == 0 ? 0 : _debuggee.Rescuer.YieldAddress(invoker.Patient);
        // The stack cannot be walked once a call has been set up on it.
        var top = _thread.Top;
        var eval = _thread.Cor.CreateEval();
        prepare(eval);
        if (Finish(eval, top) == Outcome.Threw)
        {
            throw new ThrownException(Capture(eval.Result, invoker.Modules[ElementKind.Object]));
        }
        return Capture(type.Kind == ElementKind.Void ? null : eval.Result, type);
    }

    /// <summary>Makes a result outlive further evaluations.</summary>
    private Value Capture(CorValue? result, RuntimeType type)
    {
        if (result is { IsHandle: true })
        {
            _debuggee.Track(result);
            return new Value(_thread, type, () => result) { IsTemporary = true };
        }
        return result == null ? Value.Constant(_thread, type, null) : new Value(_thread, type, () => result).Detached(_debuggee.Track);
    }

    private Outcome Finish(CorEval eval, Frame top)
    {
        _debuggee.Evaluating = _thread;
        SuspendOthers(true);
        try
        {
            Recursive.ForEach(Watch);
            long start = Environment.TickCount64;
            var outcome = Await(eval, invoker.Milliseconds, isAborting: false);
            if (outcome is Outcome.Returned or Outcome.Threw)
            {
                return outcome;
            }
            bool wasSlow = Environment.TickCount64 - start > invoker.Milliseconds / 2;
            string ending = Abort(eval, top) ? " and was aborted." : ", and is blocked where it cannot be aborted.";
            throw outcome switch
            {
                Outcome.OutOfTime => new TimedOutException($"The evaluation timed out after {invoker.Milliseconds} ms{ending}"),
                Outcome.TooDeep => new AbortedException(
                    $"The evaluation recursed {_open.Count} times, which might overflow the stack,{ending.TrimStart(',')}", "it recursed without end"),
                _ => new AbortedException($"The evaluation was in the way of another request{ending}", wasSlow ? "it was slow" : null),
            };
        }
        finally
        {
            Unwatch();
            _debuggee.Evaluating = null;
            SuspendOthers(false);
        }
    }

    private void Watch(MethodDef method)
    {
        try
        {
            _traps.Add(_debuggee.SetTrap(method, 0, this));
        }
        catch (CorException)
        {
            // Optimised code does not always take a breakpoint.
        }
    }

    private void Unwatch()
    {
        _traps.ForEach(_debuggee.Remove);
        _traps.Clear();
    }

    /// <summary>Notes that the thread has entered a recursive method, and says whether it is now too deep.</summary>
    private bool Enter()
    {
        nint frame = _thread.CorFrameAt(0)?.StackAddress ?? 0;
        while (_open.TryPeek(out nint outer) && outer <= frame)
        {
            _open.Pop();
        }
        _open.Push(frame);
        bool isImplicit = invoker.Purpose == Purpose.Implicit;
        if (++_entries == AskedEntries && !isImplicit)
        {
            Unwatch();
        }
        return _open.Count >= (isImplicit ? ImplicitDepth : AskedDepth);
    }

    private void SuspendOthers(bool suspend)
    {
        if (!invoker.LeavesOthersAlone)
        {
            _debuggee.Rescuer.SuspendOthers(_thread, suspend);
        }
    }

    /// <summary>Returns whether the call has ended.</summary>
    private bool Abort(CorEval eval, Frame top)
    {
        bool Ends(int limit) => Await(eval, limit, isAborting: true) != Outcome.OutOfTime;
        eval.Abort();
        bool ended = Ends(PromptAbortMilliseconds);
        // A program that is about to be ended need not be put back in order.
        int patience = _debuggee.WasLaunched && _debuggee.Waiting == Urgency.End ? GraceMilliseconds : AbortMilliseconds;
        if (!ended)
        {
            _debuggee.Rescuer.Interrupt(_thread);
            ended = Ends(patience);
        }
        if (!ended)
        {
            // The thread may need something from another one before it can unwind.
            SuspendOthers(false);
            eval.RudeAbort();
            ended = Ends(patience);
        }
        _thread.StuckAt = ended ? null : top;
        return ended;
    }

    /// <summary>Runs the process until the evaluation ends, or has to be ended. Either way the process is held afterwards.</summary>
    private Outcome Await(CorEval eval, int limit, bool isAborting)
    {
        long start = Environment.TickCount64;
        while (true)
        {
            if (_debuggee.IsHeld)
            {
                _debuggee.Run();
            }
            var debugEvent = _debuggee.NextEvent(Math.Min(start + limit, Environment.TickCount64 + PollMilliseconds));
            if (_debuggee.HasEnded)
            {
                throw new DebugException("The program ended during the evaluation.");
            }
            if (debugEvent is { Kind: EventKind.EvalComplete or EventKind.EvalException } && debugEvent.Subject == eval.Pointer)
            {
                return debugEvent.Kind == EventKind.EvalComplete ? Outcome.Returned : Outcome.Threw;
            }
            bool hasEntered = debugEvent is { Kind: EventKind.Breakpoint } && debugEvent.Thread == _thread.Cor.Pointer;
            if (hasEntered && isAborting && _yield != 0 && _traps.Count > 0)
            {
                // The runtime raises an abort only where a thread leaves managed code, which a recursion may never do.
                _debuggee.Process.InsertCall(_thread.Id, _yield);
            }
            long elapsed = Environment.TickCount64 - start;
            Outcome? outcome = hasEntered && !isAborting && _traps.Count > 0 && Enter() ? Outcome.TooDeep
                : elapsed >= limit ? Outcome.OutOfTime
                : !isAborting && elapsed >= GraceMilliseconds && invoker.MustGiveWay ? Outcome.GaveWay
                : null;
            if (outcome != null)
            {
                _debuggee.Hold();
                return outcome.Value;
            }
        }
    }
}
