namespace Flightdeck.Adapter.Interop;

/// <summary>ICorDebugThread.</summary>
internal sealed unsafe class CorThread(nint pointer) : ComObject(pointer)
{
    private const int WaitSleepJoin = 0x20, UnsafePoint = 0x80;

    public int Id => (int)Get(4);

    public CorValue? CurrentException => Optional(10);

    /// <summary>The System.Threading.Thread, if the runtime has made one.</summary>
    public CorValue? Object => Optional(18);

    /// <summary>Whether the thread is in a managed wait, which an interrupt ends.</summary>
    public bool IsWaiting => HasState(WaitSleepJoin);

    public bool IsAtUnsafePoint => HasState(UnsafePoint);

    public void Suspend(bool suspend) => Try(7, suspend ? 1 : 0);

    public CorStepper CreateStepper() => Keep(new CorStepper(Get(12)));

    public CorEval CreateEval() => new(Get(17));

    public CorStackWalk Walk() => new(As(Iid.Thread3).Get(3));

    private bool HasState(int flag)
    {
        int state = 0;
        return Try(9, (nint)(&state)) >= 0 && (state & flag) != 0;
    }

    private CorValue? Optional(int slot)
    {
        nint value = 0;
        return Try(slot, (nint)(&value)) >= 0 && value != 0 ? new(value) : null;
    }
}

/// <summary>
/// ICorDebugStackWalk. Unlike the thread's own frame accessors, it unwinds only as far as it is asked to.
/// </summary>
internal sealed unsafe class CorStackWalk(nint pointer) : ComObject(pointer)
{
    private bool _started;

    /// <summary>The next managed frame, or null at the end of the stack.</summary>
    public CorFrame? Next()
    {
        while (!_started || Try(5) == 0)
        {
            _started = true;
            nint frame = 0;
            if (Try(6, (nint)(&frame)) >= 0 && frame != 0 && CorFrame.From(new ComObject(frame)) is { } managed)
            {
                return managed;
            }
        }
        return null;
    }
}

/// <summary>ICorDebugILFrame.</summary>
internal sealed unsafe class CorFrame(nint pointer) : ComObject(pointer)
{
    private const int InProlog = 0x1;
    private const int InEpilog = 0x2;

    public CorFunction Function => new(Get(5));

    public CorCode NativeCode => new(As(Iid.NativeFrame).Get(4));

    /// <summary>The IL offset. In an epilogue it is an offset beyond every statement.</summary>
    public int Offset
    {
        get
        {
            int offset = 0, mapping = 0;
            Call(11, (nint)(&offset), (nint)(&mapping));
            return mapping switch { InProlog => 0, InEpilog => int.MaxValue, _ => Math.Max(offset, 0) };
        }
    }

    public bool IsInProlog
    {
        get
        {
            int offset = 0, mapping = 0;
            return Try(11, (nint)(&offset), (nint)(&mapping)) >= 0 && mapping == InProlog;
        }
    }

    public bool HasVariableInRegister => NativeCode.HasVariableInRegister((int)As(Iid.NativeFrame).Get(11));

    /// <summary>The frame's outer edge on the stack, which tells it from other calls of the same method.</summary>
    public nint StackAddress
    {
        get
        {
            nint inner = 0;
            return Get(7, (nint)(&inner));
        }
    }

    /// <summary>The type's arguments, followed by the method's.</summary>
    public CorType[] TypeArguments => new ComObject(As(Iid.ILFrame2).Get(4)).Drain(p => new CorType(p));

    public static CorFrame? From(ComObject frame) =>
        frame.Query(Iid.ILFrame) is not 0 and var managed ? new(managed) : null;

    public void SetOffset(int offset) => Call(12, offset);

    /// <summary>Accepts the runtime's offer to go on in the method's newest code.</summary>
    public bool TryRemap(int offset) => As(Iid.ILFrame2).Try(3, offset) >= 0;

    public CorValue Local(int slot) => new(Get(14, slot));

    public CorValue Argument(int index) => new(Get(16, index));

    public CorValue ReturnValue(int callOffset) => new(As(Iid.ILFrame3).Get(3, callOffset));
}

/// <summary>ICorDebugStepper.</summary>
internal sealed unsafe class CorStepper(nint pointer) : ComObject(pointer)
{
    public void Configure(bool justMyCode)
    {
        Call(5, 0);
        Call(6, 0);
        As(Iid.Stepper2).Call(3, justMyCode ? 1 : 0);
    }

    public void StepRange(bool into, int start, int end)
    {
        long range = (uint)start | ((long)end << 32);
        Call(8, into ? 1 : 0, (nint)(&range), 1);
    }

    public void StepOut() => Call(9);

    public void Deactivate() => Try(4);
}

/// <summary>ICorDebugEval: one call in the debuggee, which runs at the next Continue.</summary>
internal sealed unsafe class CorEval(nint pointer) : ComObject(pointer)
{
    public CorValue? Result
    {
        get
        {
            nint value = 0;
            int status = Try(10, (nint)(&value));
            if (status == CorException.ModuleNotLoaded && ClearItemModule())
            {
                status = Try(10, (nint)(&value));
            }
            CorException.Check(status);
            return value == 0 ? null : new(value);
        }
    }

    public void Call(CorFunction function, bool construct, CorType[] typeArguments, CorValue[] arguments)
    {
        fixed (nint* types = Pointers(typeArguments), values = Pointers(arguments))
        {
            As(Iid.Eval2).Call(construct ? 5 : 3, function.Pointer, typeArguments.Length, (nint)types, arguments.Length,
                (nint)values);
        }
    }

    public void NewString(string text)
    {
        fixed (char* start = text)
        {
            As(Iid.Eval2).Call(8, (nint)start, text.Length);
        }
    }

    public void NewArray(CorType element, int length)
    {
        int lowerBound = 0;
        As(Iid.Eval2).Call(7, element.Pointer, 1, (nint)(&length), (nint)(&lowerBound));
    }

    /// <summary>A primitive or a null reference to pass as an argument. Nothing runs.</summary>
    public CorValue CreateValue(ElementKind kind) => new(Get(12, (int)kind, 0));

    public void Abort() => Try(9);

    public void RudeAbort() => As(Iid.Eval2).Try(9);

    /// <summary>
    /// When a call returns an array of a class or a struct, .NET 10.0.0 does not fill in the module of the item type, and
    /// the field keeps whatever an earlier message left there (dotnet/runtime, issue 120848). The debugging library finds
    /// the module through the assembly if that field is zero. So this clears the field in the library's own record of the
    /// evaluation, where the array's kind is followed by the item's kind and token, and then by the module.
    /// </summary>
    private bool ClearItemModule()
    {
        const int RecordWords = 14, TypeDefinitionTable = 0x02;
        long* words = (long*)Pointer;
        for (int i = 0; i + 2 < RecordWords; i++)
        {
            if ((ElementKind)words[i] is ElementKind.Vector or ElementKind.Array
                && (ElementKind)words[i + 1] is ElementKind.Class or ElementKind.Struct
                && words[i + 1] >> 56 == TypeDefinitionTable)
            {
                words[i + 2] = 0;
                return true;
            }
        }
        return false;
    }
}
