namespace Flightdeck.Adapter.Engine;

/// <summary>Code that ran in the debuggee threw.</summary>
internal sealed class ThrownException(Value exception) : DebugException(Exceptions.Summary(exception))
{
    public Value Exception { get; } = exception;
}

/// <summary>Code that ran in the debuggee did not return in time.</summary>
internal sealed class TimedOutException(string message) : DebugException(message);

/// <summary>Runs code on one thread of the debuggee, with the others suspended and with a time limit for each call.</summary>
internal sealed class Invoker(DebugThread thread, int milliseconds)
{
    // An abort takes effect at the next safe point, after any finally blocks.
    private const int AbortMilliseconds = 1500;

    // Code that is running, or sleeping briefly, meets its abort well within this; what does not is probably waiting.
    private const int PromptAbortMilliseconds = 300;
    private const int OwnWorkMilliseconds = 10_000;

    public DebugThread Thread { get; } = thread;

    public Debuggee Debuggee => Thread.Debuggee;

    public ModuleSet Modules => Debuggee.Modules;

    /// <summary>When to stop starting calls, by <see cref="Environment.TickCount64"/>, if several share one allowance.</summary>
    public long Deadline { get; init; } = long.MaxValue;

    /// <summary>For the adapter's own calls, which the user's time limit is not about.</summary>
    public Invoker Patient => IsOwnWork ? this : new(Thread, Math.Max(milliseconds, OwnWorkMilliseconds)) { IsOwnWork = true };

    private bool IsOwnWork { get; init; }

    /// <summary>Whether the caller sees to suspending the other threads.</summary>
    private bool LeavesOthersAlone { get; init; }

    /// <summary>Calls a method. One that only reads and computes is interpreted instead, and nothing runs.</summary>
    public Value Call(BoundMethod method, params Value[] arguments) =>
        Expressions.IlInterpreter.TryCall(Thread, method, arguments) ?? Execute(method, arguments);

    public Value Execute(BoundMethod method, params Value[] arguments) => Start(method, false, method.ReturnType.WithoutRef, arguments);

    public Value Construct(BoundMethod constructor, params Value[] arguments) => Start(constructor, true, constructor.Owner, arguments);

    public Value NewString(string text) => Patient.Evaluate(Modules[ElementKind.String], eval => eval.NewString(text));

    public Value NewBytes(byte[] bytes)
    {
        var element = Modules[ElementKind.Byte];
        var array = Patient.Evaluate(element.Derive(ElementKind.Vector), eval => eval.NewArray(element.Cor, bytes.Length));
        Debuggee.Process.Write(array.Target.Element(0).Address, bytes);
        return array;
    }

    /// <summary>Gives a string that exists only in the adapter a home in the debuggee.</summary>
    public Value Materialise(Value value) => value is { IsConstant: true, Scalar: string text } ? NewString(text) : value;

    private static CorValue Argument(CorEval eval, Value value)
    {
        if (!value.IsConstant)
        {
            return value.Slot;
        }
        var created = eval.CreateValue(value.IsNull ? ElementKind.Class : value.Type.Underlying.Kind switch
        {
            ElementKind.IntPtr or ElementKind.UIntPtr => ElementKind.Int64,
            var kind => kind,
        });
        if (!value.IsNull)
        {
            created.Bytes = Scalars.ToBytes(value.Scalar!);
        }
        return created;
    }

    private Value Start(BoundMethod method, bool construct, RuntimeType result, Value[] arguments)
    {
        if (!IsOwnWork)
        {
            Debuggee.Rescuer.Prepare(new(Thread, OwnWorkMilliseconds) { IsOwnWork = true, LeavesOthersAlone = true });
        }
        arguments = Array.ConvertAll(arguments, Materialise);
        RuntimeType[] typeArguments = [.. method.Owner.Arguments, .. method.TypeArguments];
        return Evaluate(result, eval => eval.Call(
            method.Definition.Cor, construct, Array.ConvertAll(typeArguments, type => type.Cor), Array.ConvertAll(arguments, value => Argument(eval, value))));
    }

    private Value Evaluate(RuntimeType type, Action<CorEval> prepare)
    {
        Thread.RequireFree();
        if (Environment.TickCount64 > Deadline)
        {
            throw new DebugException("Not evaluated, because other values here took too long. Evaluate it by itself.");
        }
        // The stack cannot be walked once a call has been set up on it.
        var top = Thread.Top;
        var eval = Thread.Cor.CreateEval();
        prepare(eval);
        bool threw = Finish(eval, top) == EventKind.EvalException;
        var result = type.Kind == ElementKind.Void && !threw ? null : eval.Result;
        return threw ? throw new ThrownException(Capture(result, Modules[ElementKind.Object])) : Capture(result, type);
    }

    /// <summary>Makes a result outlive further evaluations.</summary>
    private Value Capture(CorValue? result, RuntimeType type)
    {
        if (result is { IsHandle: true })
        {
            Debuggee.Track(result);
            return new Value(Thread, type, () => result) { IsTemporary = true };
        }
        return result == null ? Value.Constant(Thread, type, null) : new Value(Thread, type, () => result).Detached(Debuggee.Track);
    }

    private EventKind Finish(CorEval eval, Frame top)
    {
        Debuggee.Evaluating = Thread;
        SuspendOthers(true);
        try
        {
            return Await(eval, milliseconds) ?? throw Abort(eval, top);
        }
        finally
        {
            Debuggee.Evaluating = null;
            SuspendOthers(false);
        }
    }

    private void SuspendOthers(bool suspend)
    {
        if (!LeavesOthersAlone)
        {
            Debuggee.Rescuer.SuspendOthers(Thread, suspend);
        }
    }

    private TimedOutException Abort(CorEval eval, Frame top)
    {
        eval.Abort();
        bool ended = Await(eval, PromptAbortMilliseconds) != null;
        if (!ended)
        {
            Debuggee.Rescuer.Interrupt(Thread);
            ended = Await(eval, AbortMilliseconds) != null;
        }
        if (!ended)
        {
            // The thread may need something from another one before it can unwind.
            SuspendOthers(false);
            eval.RudeAbort();
            Thread.StuckAt = Await(eval, AbortMilliseconds) == null ? top : null;
        }
        return new($"The evaluation timed out after {milliseconds} ms" + (Thread.StuckAt != null ? ", and is blocked where it cannot be aborted." : " and was aborted."));
    }

    /// <summary>Runs the process until the evaluation ends, or for the time given. Either way it is held afterwards.</summary>
    private EventKind? Await(CorEval eval, int limit)
    {
        long deadline = Environment.TickCount64 + limit;
        while (true)
        {
            if (Debuggee.IsHeld)
            {
                Debuggee.Run();
            }
            var debugEvent = Debuggee.NextEvent(deadline);
            if (Debuggee.HasEnded)
            {
                throw new DebugException("The program ended during the evaluation.");
            }
            if (debugEvent is { Kind: EventKind.EvalComplete or EventKind.EvalException } && debugEvent.Subject == eval.Pointer)
            {
                return debugEvent.Kind;
            }
            if (debugEvent == null || Environment.TickCount64 > deadline)
            {
                Debuggee.Hold();
                return null;
            }
        }
    }
}
