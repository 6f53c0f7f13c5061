namespace Flightdeck.Adapter.Engine;

/// <summary>Code that ran in the debuggee threw.</summary>
internal sealed class ThrownException(Value exception) : DebugException(Exceptions.Summary(exception))
{
    public Value Exception { get; } = exception;
}

/// <summary>Code was not run, because running code is not allowed, or because there is no time for it now.</summary>
internal sealed class NotEvaluatedException(string message) : DebugException(message);

/// <summary>Why code runs in the debuggee, which decides how much patience it gets.</summary>
internal enum Purpose
{
    /// <summary>The user asked for the value once. Only the end of the session cuts the call short.</summary>
    Command,

    /// <summary>The user wants the value at each stop. The call gives way to a step.</summary>
    Watch,

    /// <summary>
    /// A getter or a ToString runs only to show a value. The call gives way to a step, and is not repeated if it was
    /// too slow.
    /// </summary>
    Implicit,

    /// <summary>The adapter's own calls, which run none of the user's code.</summary>
    Own,
}

/// <summary>
/// Runs code on one thread of the debuggee, with the others suspended and with a time limit for each call.
/// </summary>
internal sealed record Invoker(DebugThread Thread, int Milliseconds, Purpose Purpose = Purpose.Command)
{
    private const int OwnWorkMilliseconds = 10_000;

    public Debuggee Debuggee => Thread.Debuggee;

    public ModuleSet Modules => Debuggee.Modules;

    /// <summary>
    /// When several calls share one allowance, no call starts after this time, by
    /// <see cref="Environment.TickCount64"/>.
    /// </summary>
    public long Deadline { get; init; } = long.MaxValue;

    /// <summary>The reason to give when the program's code may not run at all.</summary>
    public string? Refusal { get; init; }

    /// <summary>Whether the caller sees to suspending the other threads.</summary>
    public bool LeavesOthersAlone { get; init; }

    /// <summary>An invoker for the adapter's own calls, to which the user's time limit does not apply.</summary>
    public Invoker Patient =>
        Purpose == Purpose.Own ? this : new(Thread, Math.Max(Milliseconds, OwnWorkMilliseconds), Purpose.Own);

    /// <summary>Whether a request is waiting that this invoker's calls must not hold up.</summary>
    public bool MustGiveWay =>
        Purpose != Purpose.Own && Debuggee.Waiting >= (Purpose == Purpose.Command ? Urgency.End : Urgency.Motion);

    /// <summary>
    /// Whether the runtime can be trusted to call a method for a debugger, with the arguments that the adapter can
    /// make.
    /// </summary>
    public static bool CanCall(BoundMethod method)
    {
        // The runtime garbles structs of some sizes, and cannot be handed a decimal or a nullable that exists only in
        // the adapter.
        static bool CanPass(RuntimeType type) =>
            type.Kind is not (ElementKind.Unknown or ElementKind.ByRef or ElementKind.Pointer)
                && (type.Kind != ElementKind.Struct || type.IsEnum
                    || type.Key is "System.Guid" or "System.DateTime" or "System.TimeSpan");
        var result = method.ReturnType;
        // On .NET 9, an exception from one of the runtime's own native methods is fatal unless managed code called it.
        return Array.TrueForAll(method.Parameters, CanPass) && !method.Definition.IsNative
            && !result.IsRefStruct && result.Kind is not (ElementKind.ByRef or ElementKind.Pointer);
    }

    /// <summary>Throws unless the program's code may run now.</summary>
    public void RequirePermission()
    {
        Thread.RequireStack();
        string? reason = Refusal ?? (MustGiveWay ? "Not evaluated, because the program is about to move on."
            : Environment.TickCount64 > Deadline
                ? "Not evaluated, because other values here took too long. Evaluate it by itself."
            : null);
        if (reason != null)
        {
            throw new NotEvaluatedException(reason);
        }
    }

    /// <summary>
    /// Calls a method. A method that only reads and computes is interpreted instead, and nothing runs in the program.
    /// </summary>
    public Value Call(BoundMethod method, params Value[] arguments) =>
        Expressions.IlInterpreter.TryCall(Thread, method, arguments) ?? Execute(method, arguments);

    public Value Execute(BoundMethod method, params Value[] arguments) => Start(null, method, false, arguments);

    /// <summary>
    /// Executes a method that only passes the call on. If the call is too slow, the given culprit is remembered as the
    /// slow one.
    /// </summary>
    public Value ExecuteAs(object culprit, BoundMethod method, params Value[] arguments) =>
        Start(culprit, method, false, arguments);

    public Value Construct(BoundMethod constructor, params Value[] arguments) => Start(null, constructor, true, arguments);

    public Value NewString(string text) => new Call(Patient).Run(Modules[ElementKind.String], eval => eval.NewString(text));

    /// <summary>
    /// The runtime makes no array of structs for a debugger, so the framework is asked to make such an array.
    /// </summary>
    public Value NewArray(RuntimeType element, int length)
    {
        if (element.IsPrimitive)
        {
            return new Call(Patient).Run(element.Derive(ElementKind.Vector), eval => eval.NewArray(element.Cor, length));
        }
        var allocate = Members.Method(Modules.CoreType("System.GC"), "AllocateArray", "int", "bool");
        return Patient.Execute(
            new(allocate.Owner, allocate.Definition, [element]),
            Value.Constant(Thread, Modules[ElementKind.Int32], length),
            Value.Constant(Thread, Modules[ElementKind.Boolean], false));
    }

    public Value NewBytes(byte[] bytes)
    {
        var array = NewArray(Modules[ElementKind.Byte], bytes.Length);
        Debuggee.Process.Write(array.Target.Element(0).Address, bytes);
        return array;
    }

    /// <summary>Copies a string that exists only in the adapter into the debuggee.</summary>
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

    private DepthGuard Guard(MethodDef method, bool isVirtual, Value[] arguments)
    {
        var suspects = Suspects.From(method, isVirtual, Array.ConvertAll(arguments, argument => argument.Actual));
        return new(Thread, Purpose == Purpose.Implicit, Recursions.From(method, isVirtual), suspects);
    }

    private Value Start(object? culprit, BoundMethod method, bool construct, Value[] arguments)
    {
        RuntimeType[] typeArguments = [.. method.Owner.Arguments, .. method.TypeArguments];
        Value Run(Call call)
        {
            var values = Array.ConvertAll(arguments, Materialise);
            return call.Run(construct ? method.Owner : method.ReturnType.WithoutRef, eval => eval.Call(
                method.Definition.Cor, construct, Array.ConvertAll(typeArguments, type => type.Cor),
                Array.ConvertAll(values, value => Argument(eval, value))));
        }

        if (Purpose == Purpose.Own)
        {
            return Run(new(this));
        }
        RequirePermission();
        var receiver = construct || method.Definition.IsStatic ? null : arguments[0].Actual;
        var reached = receiver == null ? method : Members.Override(method, receiver);
        culprit ??= reached?.Definition ?? (object)(method.Definition, receiver);
        var aborted = Debuggee.AbortedCalls;
        if (Purpose == Purpose.Implicit && aborted.TryGetValue(culprit, out string? reason))
        {
            throw new NotEvaluatedException($"Not evaluated, because {reason} before. Evaluate it by itself to try again.");
        }
        DepthGuard? guard = null;
        // Code that is too plain to wait is also too plain to recurse.
        if (reached == null || Waits.ArePossibleIn(reached))
        {
            Debuggee.Rescuer.Prepare(Patient with { LeavesOthersAlone = true });
            guard = Guard((reached ?? method).Definition, isVirtual: reached == null, arguments);
        }
        try
        {
            var result = Run(new(this, guard));
            aborted.Remove(culprit);
            return result;
        }
        catch (AbortedException failure) when (failure.Reason != null && Purpose == Purpose.Implicit)
        {
            aborted[culprit] = failure.Reason;
            throw;
        }
    }
}
