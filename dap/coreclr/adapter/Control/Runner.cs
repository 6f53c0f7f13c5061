namespace Flightdeck.Adapter.Control;

/// <summary>Why the program stopped, in the protocol's words.</summary>
internal sealed record Stop(DebugThread Thread, string Reason)
{
    public List<object>? Breakpoints { get; init; }

    /// <summary>For an exception, this says at which stage the program stopped.</summary>
    public string? BreakMode { get; init; }

    public string? Text { get; init; }
}

/// <summary>Runs a debuggee: judges each halt, and either lets the program go on or reports a stop.</summary>
internal sealed class Runner
{
    private const string Entry = "entry";
    private const int PauseAttempts = 4;

    private readonly BreakpointSet _breakpoints;
    private readonly ExceptionFilters _exceptions;
    private readonly Connection _client;
    private readonly DeferredExceptions _deferred;
    private readonly Remapper _remapper;
    private Step? _step;
    private Breakpoint? _destination;
    private bool _pauseWanted, _entryFound;
    private bool _hearsLibraryExceptions = true;

    public Runner(Debuggee debuggee, BreakpointSet breakpoints, ExceptionFilters exceptions, Connection client)
    {
        Debuggee = debuggee;
        Returns = new(debuggee);
        _breakpoints = breakpoints;
        _exceptions = exceptions;
        _client = client;
        _deferred = new(debuggee);
        _remapper = new(debuggee);
        breakpoints.Follow(debuggee);
        debuggee.ModuleChanged += WatchEntry;
    }

    public event Action<Stop>? Stopped;

    public Debuggee Debuggee { get; }

    public ReturnValues Returns { get; }

    /// <summary>
    /// The current stop. It is null while the program runs, even if the adapter holds the program for a moment.
    /// </summary>
    public Stop? Stop { get; private set; }

    /// <summary>Keeps the program from running while an edit is being compiled and applied.</summary>
    public bool IsHeldForEdit { get; set; }

    /// <summary>
    /// Deals with the halts that are waiting, and lets the program run unless one of them is a reason to stop.
    /// </summary>
    public void Advance()
    {
        while (Stop == null && Debuggee.IsHeld && Debuggee.Halts.Count > 0)
        {
            int threadId = Debuggee.Halts[0].ThreadId;
            var halts = Debuggee.Halts.FindAll(halt => halt.ThreadId == threadId);
            Debuggee.Halts.RemoveAll(halt => halt.ThreadId == threadId);
            Report(JudgeSafely(Debuggee.Thread(threadId), halts));
        }
        if (Stop == null && _pauseWanted && Debuggee.Threads.Count > 0 && HoldInUserCode() is { } paused)
        {
            Report(new(paused, "pause"));
        }
        ChooseExceptionEvents();
        if (Stop == null && Debuggee.IsHeld && !IsHeldForEdit)
        {
            Debuggee.Resume();
        }
    }

    public void Pause() => _pauseWanted = Stop == null;

    public void Continue()
    {
        Returns.Clear();
        if (Stop != null)
        {
            Stop.Thread.ReportedException = null;
            Stop.Thread.ThrownAt = [];
            _remapper.Depart(Stop.Thread);
        }
        Stop = null;
    }

    public void BeginStep(DebugThread thread, StepKind kind, CallSite? target)
    {
        thread.RequireFree();
        var step = new Step(thread, kind, target, Returns);
        try
        {
            step.Advance(thread.Top);
        }
        catch (DebugException)
        {
            step.Cancel();
            Returns.StopWatching();
            throw;
        }
        _step = step;
        Continue();
    }

    public void RunTo(Breakpoint destination)
    {
        _breakpoints.Bind(destination);
        _destination = destination.Message is { } problem ? throw new DebugException(problem) : destination;
        Continue();
    }

    /// <summary>Moves the thread's next statement. The program stays stopped.</summary>
    public Stop Jump(DebugThread thread, Statement statement)
    {
        thread.Top.Cor.SetOffset(statement.Offset);
        Debuggee.Invalidate();
        Returns.Clear();
        Stop = new(thread, "goto");
        return Stop;
    }

    /// <summary>
    /// Moves the next statement of a thread that is still in its method's old code. Only a running thread can change to
    /// the new code, so the stop is reported when it has arrived. The step holds the thread if the runtime offers no move.
    /// </summary>
    public void JumpToNewCode(DebugThread thread, Statement statement)
    {
        _remapper.JumpOnDeparture(thread.Top, statement);
        BeginStep(thread, StepKind.Over, null);
    }

    public void Detach()
    {
        if (Debuggee.Hold())
        {
            EndMotion();
            Returns.Clear();
            _deferred.Clear();
        }
        Debuggee.Detach();
    }

    /// <summary>
    /// Suspends the program and chooses the thread to show, or returns null if the program has ended. A thread that is
    /// caught in the runtime's own work, such as passing a breakpoint, may have no frames, so it gets a moment more.
    /// </summary>
    private DebugThread? HoldInUserCode()
    {
        for (int attempt = 1; Debuggee.Hold(); attempt++)
        {
            var thread = Debuggee.Threads.Find(RunsUserCode);
            if (thread != null || attempt == PauseAttempts)
            {
                return thread ?? Debuggee.Threads[0];
            }
            Debuggee.Resume();
            Thread.Sleep(attempt);
        }
        return null;
    }

    private static bool RunsUserCode(DebugThread thread)
    {
        try
        {
            return thread.Frames().Any(frame => frame.IsUserCode);
        }
        catch (CorException)
        {
            return false;
        }
    }

    /// <summary>
    /// Each event that the runtime sends costs as much as a step, and by default it sends four for one caught exception.
    /// Only two are needed for an exception in user code, and none for one that stays inside a library. The others
    /// matter only without Just My Code: to stop at every throw, or for user code that the runtime cannot mark as such.
    /// </summary>
    private void ChooseExceptionEvents()
    {
        bool needed = !Debuggee.Options.JustMyCode
            && (_exceptions.IsEnabled(ExceptionFilters.All)
                || Debuggee.Modules.All.Exists(module => module.IsUserCode && module.IsOptimised));
        if (needed != _hearsLibraryExceptions && Debuggee.Threads.Count > 0 && Debuggee.Hold())
        {
            _hearsLibraryExceptions = needed;
            Debuggee.Process.ReportExceptionsOutsideUserCode(needed);
        }
    }

    private void WatchEntry(Module module, bool loaded)
    {
        if (loaded && !_entryFound && Debuggee.WasLaunched && Debuggee.Options.StopAtEntry
            && module.Symbols?.EntryPoint?.Implementation.Symbols.First is { } first)
        {
            _entryFound = true;
            Debuggee.SetTrap(first.Method, first.Offset, Entry);
        }
    }

    private void Report(Stop? stop)
    {
        if (stop != null && !Debuggee.HasEnded)
        {
            EndMotion();
            Stop = stop;
            Stopped?.Invoke(stop);
        }
    }

    private void EndMotion()
    {
        _pauseWanted = false;
        _step?.Cancel();
        _step = null;
        Returns.StopWatching();
        if (_destination != null)
        {
            _breakpoints.Unbind(_destination, null);
            _destination = null;
        }
    }

    /// <summary>
    /// If a halt cannot be judged, the program stops, because a missed stop would be the worse mistake.
    /// </summary>
    private Stop? JudgeSafely(DebugThread thread, List<Halt> halts)
    {
        try
        {
            return Judge(thread, halts);
        }
        catch (Exception failure)
        {
            return new(thread, _step != null ? "step" : "pause")
            {
                Text = failure is DebugException ? failure.Message : failure.ToString(),
            };
        }
    }

    private Stop? Judge(DebugThread thread, List<Halt> halts)
    {
        // Results are read first, since they are in registers that a condition's evaluation would not preserve.
        var traps = halts.ConvertAll(halt => halt.Trap!).FindAll(trap => trap is { IsSet: true });
        traps.ForEach(trap => Returns.Hit(trap, thread));
        if (_remapper.Arrived(thread, halts) is { } arrival)
        {
            return JudgeArrival(arrival);
        }
        var stop = traps.Count > 0 ? JudgeTraps(thread, traps) : null;
        foreach (var halt in halts)
        {
            stop ??= halt.Kind switch
            {
                EventKind.Break => new(thread, "pause") { Text = "The program called Debugger.Break." },
                EventKind.Exception => JudgeException(thread, halt),
                EventKind.Breakpoint when halt.Trap?.Owner == _deferred => _deferred.Judge(thread),
                EventKind.Breakpoint when _step?.Handle(halt, thread) == true => new(thread, "step"),
                _ => null,
            };
        }
        // A completed step is judged last, because a trap of the step may have replaced the stepper that completed at
        // the same place.
        return stop
            ?? (halts.Exists(halt => halt.Kind == EventKind.StepComplete && _step?.Handle(halt, thread) == true)
                ? new(thread, "step")
                : null);
    }

    private Stop? JudgeArrival(Arrival arrival)
    {
        var thread = arrival.Thread;
        if (arrival.IsJump)
        {
            return new(thread, "goto");
        }
        return (arrival.InPlace ? null : JudgeTraps(thread, Debuggee.TrapsAt(arrival.Target)))
            ?? (_step?.FollowToNewCode(arrival) == true ? new(thread, "step") : null);
    }

    private Stop? JudgeException(DebugThread thread, Halt halt)
    {
        string? mode = _exceptions.BreakMode(thread, halt);
        if (mode == "userUnhandled" && ExceptionFilters.IsExpectedByLibrary(thread, halt))
        {
            _deferred.Add(thread);
            return null;
        }
        return mode == null ? null : new(thread, "exception")
        {
            BreakMode = mode,
            Text = thread.Exception is { } exception ? Exceptions.Summary(exception) : null,
        };
    }

    private Stop? JudgeTraps(DebugThread thread, List<Trap> traps)
    {
        var hit = new List<object>();
        string? reason = null;
        foreach (var trap in traps)
        {
            if (trap.Owner is Entry)
            {
                Debuggee.Remove(trap);
                reason ??= Entry;
            }
            else if (trap.Owner == _destination)
            {
                reason ??= "goto";
            }
            else if (trap.Owner is Breakpoint breakpoint && breakpoint.Hit(trap, thread, _client))
            {
                hit.Add(breakpoint.Id);
                reason = breakpoint.Function == null ? "breakpoint" : "function breakpoint";
            }
        }
        return reason == null ? null : new(thread, reason) { Breakpoints = hit.Count > 0 ? hit : null };
    }
}
