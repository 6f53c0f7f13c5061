namespace Flightdeck.Adapter.Engine;

/// <summary>
/// Code that ran in the debuggee was stopped. If the code itself was at fault, the reason is a clause that can follow
/// "because".
/// </summary>
internal class AbortedException(string message, string? reason) : DebugException(message)
{
    public string? Reason { get; } = reason;
}

/// <summary>Code that ran in the debuggee did not return in time.</summary>
internal sealed class TimedOutException(string message) : AbortedException(message, "it timed out");

/// <summary>
/// One call in the debuggee, watched until it returns, runs out of time, recurses too deeply or has to give way.
/// </summary>
internal sealed class Call(Invoker invoker, DepthGuard? guard = null)
{
    // An abort takes effect at the next safe point, after any finally blocks.
    private const int AbortMilliseconds = 1500;

    // Code that is running, or sleeping briefly, meets its abort well within this time. Code that takes longer is
    // probably waiting.
    private const int PromptAbortMilliseconds = 100;

    // A call that must give way may still finish in this time. Most calls do, and an abort could leave their work half
    // done.
    private const int GraceMilliseconds = 150;

    // How often a running call looks for a request to give way to.
    private const int PollMilliseconds = 25;

    private readonly DebugThread _thread = invoker.Thread;
    private readonly Debuggee _debuggee = invoker.Debuggee;
    private nint _yield, _ledAt;

    private enum Outcome
    {
        Returned,
        Threw,
        OutOfTime,
        TooDeep,
        GaveWay,
    }

    public Value Run(RuntimeType type, Action<CorEval> prepare)
    {
        _thread.RequireFree();
        _thread.RequireStack();
        _yield = guard is { IsNeeded: true } ? _debuggee.Rescuer.YieldAddress(invoker.Patient) : 0;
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
        return result == null
            ? Value.Constant(_thread, type, null)
            : new Value(_thread, type, () => result).Detached(_debuggee.Track);
    }

    private Outcome Finish(CorEval eval, Frame top)
    {
        _debuggee.Evaluating = _thread;
        SuspendOthers(true);
        TellRecorder(_thread.Id);
        try
        {
            guard?.Start();
            long start = Environment.TickCount64;
            var outcome = Await(eval, invoker.Milliseconds, isAborting: false);
            if (outcome is Outcome.Returned or Outcome.Threw)
            {
                return outcome;
            }
            bool wasSlow = Environment.TickCount64 - start > invoker.Milliseconds / 2;
            string ending = (outcome == Outcome.TooDeep ? AbortSilently(eval, top) : Abort(eval, top))
                ? " and was aborted."
                : ", and is blocked where it cannot be aborted.";
            throw outcome switch
            {
                Outcome.OutOfTime => new TimedOutException(
                    $"The evaluation timed out after {invoker.Milliseconds} ms{ending}"),
                Outcome.TooDeep => new AbortedException(
                    $"The evaluation recursed {guard!.Depth} times, which might overflow the stack,{ending.TrimStart(',')}",
                    "it recursed without end"),
                _ => new AbortedException(
                    $"The evaluation was in the way of another request{ending}", wasSlow ? "it was slow" : null),
            };
        }
        finally
        {
            guard?.Stop();
            _debuggee.Evaluating = null;
            TellRecorder(0);
            SuspendOthers(false);
        }
    }

    /// <summary>
    /// The flight recorder's probes read in their file which thread is evaluating, so that this call is no part of the
    /// program's past. A thread that has just started runs meanwhile, and what it does is part of that past.
    /// </summary>
    private void TellRecorder(int evaluatingThread)
    {
        const int ThreadAt = 8;
        if (_debuggee.Options.Ring is { } path && File.Exists(path))
        {
            using var ring = File.OpenHandle(path, FileMode.Open, FileAccess.Write, FileShare.ReadWrite | FileShare.Delete);
            RandomAccess.Write(ring, BitConverter.GetBytes(evaluatingThread), ThreadAt);
        }
    }

    private void SuspendOthers(bool suspend)
    {
        if (!invoker.LeavesOthersAlone)
        {
            _debuggee.Rescuer.SuspendOthers(_thread, suspend);
        }
    }

    /// <summary>
    /// The runtime reports each exception that reaches the user's code, and each report takes a walk of the whole stack.
    /// A recursion may catch the abort and throw again at every level, so no code counts as the user's meanwhile.
    /// </summary>
    private bool AbortSilently(CorEval eval, Frame top)
    {
        var modules = _debuggee.Modules.OfProgram.FindAll(module => module.IsSteppable);
        modules.ForEach(module => module.Cor.TryMarkAsUserCode(false));
        try
        {
            return Abort(eval, top);
        }
        finally
        {
            modules.ForEach(_debuggee.AllowSteps);
        }
    }

    /// <summary>Aborts the call, and returns whether it has ended.</summary>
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

    /// <summary>
    /// The runtime raises an abort only where a thread leaves managed code, which a recursion may never do. So a thread
    /// that has stopped at one of the guard's breakpoints is made to call a method that leaves managed code.
    /// </summary>
    private void LeadToAbort()
    {
        nint stack = _debuggee.Process.StackPointer(_thread.Id);
        // Inside a catch or a finally the abort has to wait, so the inserted call returns to the same breakpoint.
        // It has then changed registers that optimised code may need, which only a likely overflow justifies.
        bool isWorthIt = guard!.IsTooDeep || _thread.Top.Method is { Module.IsOptimised: false };
        if (_yield != 0 && stack != _ledAt && isWorthIt)
        {
            _ledAt = stack;
            _debuggee.Process.InsertCall(_thread.Id, _yield);
        }
    }

    /// <summary>
    /// Runs the process until the evaluation ends, or has to be ended. Either way the process is held afterwards.
    /// </summary>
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
            if (debugEvent is { Kind: EventKind.EvalComplete or EventKind.EvalException }
                && debugEvent.Subject == eval.Pointer)
            {
                return debugEvent.Kind == EventKind.EvalComplete ? Outcome.Returned : Outcome.Threw;
            }
            bool hasEntered = guard is { IsWatching: true } && debugEvent is { Kind: EventKind.Breakpoint }
                && debugEvent.Thread == _thread.Cor.Pointer;
            if (hasEntered && isAborting)
            {
                LeadToAbort();
            }
            long elapsed = Environment.TickCount64 - start;
            Outcome? outcome = hasEntered && !isAborting && guard!.Enter() ? Outcome.TooDeep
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
