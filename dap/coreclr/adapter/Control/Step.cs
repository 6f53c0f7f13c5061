namespace Flightdeck.Adapter.Control;

internal enum StepKind
{
    Into,
    Over,
    Out,
}

/// <summary>
/// One step as the user sees it. It may take several of the runtime's steps to pass through hidden code, to leave a
/// property, or to cross an await, where the method returns and later resumes on any thread.
/// </summary>
internal sealed class Step
{
    private const int EnteredCall = 2;

    private readonly Debuggee _debuggee;
    private DebugThread _thread;
    private readonly ReturnValues _returns;
    private readonly CallSite? _target;
    private readonly List<Trap> _traps = [];
    private StepKind _kind;
    private CorStepper? _stepper;
    private Statement? _origin;
    private nint _originFrame;
    private CorValue? _machine;
    private bool _retreating, _originStarted;
    private int _namesakesAhead;

    public Step(DebugThread thread, StepKind kind, CallSite? target, ReturnValues returns)
    {
        _debuggee = thread.Debuggee;
        _thread = thread;
        _returns = returns;
        _kind = kind;
        _target = target;
        _namesakesAhead = target == null ? 0 : CallSite.Ahead(thread.Top).Count(call =>
            call.Instruction.Offset < target.Instruction.Offset && call.Callee.Definition == target.Callee.Definition);
    }

    /// <summary>
    /// Whether a step may end in optimised code, which the runtime cannot be told to treat as user code.
    /// </summary>
    private bool HasOptimisedSource => _debuggee.Modules.All.Exists(module => module.IsSteppable && module.IsOptimised);

    /// <summary>Starts or continues the step from the frame's current position.</summary>
    public void Advance(Frame frame)
    {
        Cancel();
        _retreating = false;
        _thread = frame.Thread;
        if (!frame.IsSteppable)
        {
            NewStepper(frame.Thread).StepOut();
            return;
        }
        var symbols = frame.Method!.Symbols;
        int start = symbols.PointAt(frame.Offset)?.Offset ?? 0, end = symbols.EndOfStatement(frame.Offset);
        _origin = symbols.StatementAt(frame.Offset);
        _originStarted = _origin!.Offset <= frame.Offset;
        _originFrame = frame.Cor.StackAddress;
        if (symbols.IsAsync)
        {
            WatchAsync(frame, start, end);
        }
        else if ((_kind == StepKind.Out || symbols.Points.FindLast(point => point.Document != null) == _origin)
            && frame.Thread.FrameAt(1) is { IsSteppable: true } caller)
        {
            _returns.Watch(caller);
        }
        if (_kind != StepKind.Out)
        {
            _returns.Watch(frame);
            bool into = _kind == StepKind.Into;
            NewStepper(frame.Thread, stopsAnywhere: HasOptimisedSource || (into && _debuggee.Libraries.FetchesForSteps))
                .StepRange(into, start, end);
        }
        else if (!symbols.IsAsync)
        {
            NewStepper(frame.Thread).StepOut();
        }
    }

    /// <summary>Returns whether the event ends the step.</summary>
    public bool Handle(Halt halt, DebugThread thread)
    {
        if (halt.Kind == EventKind.StepComplete)
        {
            return halt.Stepper == _stepper?.Pointer && Landed(thread.Top, halt.Detail == EnteredCall);
        }
        return halt.Trap is { IsSet: true, Owner: Func<Frame, bool> proceed } && IsOurs(thread.Top) && proceed(thread.Top);
    }

    /// <summary>
    /// A frame has moved to its method's new code, where the runtime's stepper does not follow. Returns whether the step
    /// ends there.
    /// </summary>
    public bool FollowToNewCode(Arrival arrival)
    {
        var frame = arrival.Thread.Top;
        if (arrival.Thread != _thread || arrival.OldFrame < _originFrame)
        {
            return false;
        }
        _returns.StopWatching();
        if (arrival.InPlace || (_kind == StepKind.Out && arrival.OldFrame == _originFrame))
        {
            Advance(frame);
            return false;
        }
        _originFrame = frame.Cor.StackAddress;
        return Landed(frame, entered: false);
    }

    public void Cancel()
    {
        _stepper?.Deactivate();
        _stepper?.Dispose();
        _stepper = null;
        _traps.ForEach(_debuggee.Remove);
        _traps.Clear();
        _machine?.FreeHandle();
        _machine = null;
    }

    private CorStepper NewStepper(DebugThread thread) => NewStepper(thread, stopsAnywhere: HasOptimisedSource);

    /// <summary>
    /// The runtime's stepper either ends only in the code that it knows as the user's, or in any method at all.
    /// </summary>
    private CorStepper NewStepper(DebugThread thread, bool stopsAnywhere)
    {
        _stepper?.Deactivate();
        _stepper?.Dispose();
        _stepper = thread.Cor.CreateStepper();
        _stepper.Configure(justMyCode: !stopsAnywhere);
        return _stepper;
    }

    /// <summary>
    /// The step has reached a method that has no statement to stop at. It ends there only if the method's source may
    /// yet be fetched, because a step never waits for a download. Returns whether it ends.
    /// </summary>
    private bool LandedWithoutSource(Frame frame, bool entered)
    {
        var method = frame.Method;
        bool goesIn = _kind == StepKind.Into && !_retreating;
        if (goesIn && entered && method is { IsSteppedThrough: false }
            && method.Owner.Namespace != "System.Runtime.CompilerServices")
        {
            bool awaitsSource = _debuggee.Libraries.MayGetSymbols(method.Module) && IsWanted(method);
            // The statements of an async method are in its state machine, and no stepper finds its way into an
            // optimised one.
            if ((awaitsSource || method.Module is { IsSteppable: true, IsOptimised: true }) && method.AsyncBody is { } body)
            {
                Cancel();
                SetTrap(body, 0, started =>
                    started.Thread == frame.Thread && (awaitsSource || Landed(started, entered: true)));
                return false;
            }
            if (awaitsSource)
            {
                _returns.Clear();
                return true;
            }
        }
        // The runtime takes a whole module as user code, until it is told of each method that is not.
        method?.Cor.MarkAsExternalCode();
        if (goesIn && _origin?.Method.Module.IsOptimised != true)
        {
            // This runs through the method, and ends in any user code that it calls.
            NewStepper(frame.Thread, stopsAnywhere: false).StepRange(true, 0, int.MaxValue);
        }
        else
        {
            NewStepper(frame.Thread).StepOut();
        }
        return false;
    }

    private bool Landed(Frame frame, bool entered)
    {
        if (!frame.IsSteppable)
        {
            return LandedWithoutSource(frame, entered);
        }
        var point = frame.Method!.Symbols.PointAt(frame.Offset);
        bool atHome = frame.Cor.StackAddress == _originFrame && frame.Method == _origin?.Method;
        if (!atHome && (entered || frame.Cor.StackAddress < _originFrame) && _kind == StepKind.Into && _origin != null
            && !IsWanted(frame.Method))
        {
            _retreating = true;
            NewStepper(frame.Thread).StepOut();
            return false;
        }
        bool unfinished = atHome && !entered && _kind != StepKind.Out && point?.Offset == _origin!.Offset && _originStarted;
        if (entered)
        {
            // What the caller's other calls returned does not belong among the callee's variables.
            _returns.Clear();
        }
        if (point?.Document != null && !unfinished)
        {
            return true;
        }
        _kind = _kind == StepKind.Out || (!atHome && entered) ? StepKind.Over : _kind;
        Advance(frame);
        return false;
    }

    private bool IsWanted(MethodDef callee)
    {
        if (_target == null)
        {
            return !_debuggee.Options.StepFiltering || !callee.IsAccessorOrOperator;
        }
        // Methods are compared by name, because a virtual call lands in an override. A delegate's call may land in any
        // method.
        var wanted = _target.Callee.Definition;
        bool named = ("." + callee.Written.Name).EndsWith("." + wanted.Name, StringComparison.Ordinal)
            && (wanted.IsOverridable || callee.Written == wanted);
        return (named || (wanted.Name == "Invoke" && callee.Written.Name.StartsWith('<'))) && _namesakesAhead-- <= 0;
    }

    private void WatchAsync(Frame frame, int start, int end)
    {
        var method = frame.Method!;
        Remember(frame.Receiver!);
        foreach (var point in _kind == StepKind.Out
            ? []
            : method.Symbols.Awaits.FindAll(point => point.Yield >= start && point.Yield < end))
        {
            SetTrap(method, point.Yield, yielding => AwaitResumption(yielding, [point], Resumed));
        }
        foreach (var call in method.Code.FindAll(instruction =>
            instruction.IsCall && method.Symbols.PointAt(instruction.Offset) is { Document: null }))
        {
            if (frame.Signatures.Callee(call.Token) is { Definition.Name: "SetResult" or "SetException" } callee
                && callee.Owner.IsValueType)
            {
                SetTrap(method, method.Symbols.PointAt(call.Offset)!.Offset, Completing);
            }
        }
    }

    private bool Resumed(Frame frame)
    {
        Advance(frame);
        return false;
    }

    /// <summary>
    /// The method is about to complete its task. The step goes to the method that awaits the task, or else returns as
    /// from any method.
    /// </summary>
    private bool Completing(Frame frame)
    {
        if (AsyncChain.Callers(frame).FirstOrDefault(caller => caller.IsSteppable) is { } awaiter)
        {
            return AwaitResumption(awaiter, awaiter.Method!.Symbols.Awaits, _ => true);
        }
        Cancel();
        _kind = StepKind.Out;
        NewStepper(frame.Thread).StepOut();
        return false;
    }

    private bool AwaitResumption(Frame frame, List<AwaitPoint> points, Func<Frame, bool> proceed)
    {
        Cancel();
        _returns.StopWatching();
        Remember(frame.Receiver!);
        points.ForEach(point => SetTrap(frame.Method!, point.Resume, proceed));
        return false;
    }

    private void SetTrap(MethodDef method, int offset, Func<Frame, bool> proceed) =>
        _traps.Add(_debuggee.SetTrap(method, offset, proceed));

    /// <summary>
    /// Other calls of the same async method hit the same traps. In optimised code the state machine is a struct, so the
    /// calls cannot be told apart there.
    /// </summary>
    private void Remember(Value machine) =>
        _machine = machine.Actual.IsValueType ? null : ComObject.Keep(machine.Target.CreateHandle());

    private bool IsOurs(Frame frame) => _machine == null || frame.Receiver?.Address == _machine.Referent;
}
