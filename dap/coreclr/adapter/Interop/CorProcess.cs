namespace Flightdeck.Adapter.Interop;

/// <summary>ICorDebug: the root object of one runtime's debugging library.</summary>
internal sealed class CorDebug(nint pointer) : ComObject(pointer)
{
    public void Attach(int processId, nint callback)
    {
        Call(3);
        Call(5, callback);
        Get(8, processId, 0);
    }
}

/// <summary>ICorDebugProcess. Every callback and every Stop must be matched by one Continue.</summary>
internal sealed unsafe class CorProcess(nint pointer) : ComObject(pointer)
{
    // The layout of Windows' CONTEXT for x64, which the runtime uses on every system.
    private const int ContextSize = 1232, Flags = 0x30, Rax = 0x78, Rsp = 0x98, Rbp = 0xA0, Rip = 0xF8;
    private const int ControlAndInteger = 0x100003;

    public bool HasQueuedCallbacks
    {
        get
        {
            int queued = 0;
            return Try(6, 0, (nint)(&queued)) >= 0 && queued != 0;
        }
    }

    public bool TryStop() => Try(3, -1) >= 0;

    /// <summary>
    /// Lets the process run. The call fails only when the process has ended, which an event of its own reports.
    /// </summary>
    public void Continue() => Try(4);

    public void SuspendOthers(CorThread except, bool suspend) => Try(8, suspend ? 1 : 0, except.Pointer);

    /// <summary>Fails if the process has just ended, which leaves nothing to detach from.</summary>
    public void TryDetach() => Try(9);

    /// <summary>Ends the process with the status that Windows gives to a program that Ctrl+C has ended.</summary>
    public void EndAsInterrupted() => Try(10, unchecked((int)0xC000013A));

    public void EnableLogMessages() => Try(24, 1);

    /// <summary>
    /// With false, the runtime reports an exception only once it has reached user code, or if nothing handles it.
    /// </summary>
    public void ReportExceptionsOutsideUserCode(bool report) => As(Iid.Process8).Try(3, report ? 1 : 0);

    /// <summary>RBP of an x64 thread that is stopped at a breakpoint, or 0.</summary>
    public nint FramePointer(int threadId) => Register(threadId, Rbp);

    public nint StackPointer(int threadId) => Register(threadId, Rsp);

    public nint Accumulator(int threadId) => Register(threadId, Rax);

    /// <summary>
    /// Makes an x64 thread that is stopped at a breakpoint call some code, which returns to that breakpoint.
    /// </summary>
    public void InsertCall(int threadId, nint target)
    {
        byte* context = stackalloc byte[ContextSize];
        *(int*)(context + Flags) = ControlAndInteger;
        Call(19, threadId, ContextSize, (nint)context);
        *(nint*)(context + Rsp) -= nint.Size;
        Write(*(nint*)(context + Rsp), BitConverter.GetBytes(*(long*)(context + Rip)));
        *(nint*)(context + Rip) = target;
        Call(20, threadId, ContextSize, (nint)context);
    }

    /// <summary>The size of a struct, rounded up to whole words.</summary>
    public int StructSize(TypeId type) => Layout(type).BoxedSize - (2 * nint.Size);

    /// <summary>The tokens of a struct's fields, and where each starts in it.</summary>
    public IEnumerable<(int Token, int Offset)> FieldOffsets(TypeId type)
    {
        var process = As(Iid.Process5);
        var fields = new FieldLayout[Layout(type).FieldCount + 1];
        int count = 0;
        fixed (FieldLayout* start = fields)
        {
            var get = (delegate* unmanaged<nint, TypeId, int, FieldLayout*, int*, int>)(*(nint**)process.Pointer)[13];
            CorException.Check(get(process.Pointer, type, fields.Length, start, &count));
        }
        return fields[..^1].Select(field => (field.Token, field.Offset));
    }

    public CorValue ObjectAt(nint address) => new(As(Iid.Process5).Get(6, address));

    public byte[] Read(nint address, int size)
    {
        byte[] bytes = new byte[size];
        fixed (byte* start = bytes)
        {
            _ = size == 0 ? 0 : Get(21, address, size, (nint)start);
        }
        return bytes;
    }

    public void Write(nint address, byte[] bytes)
    {
        fixed (byte* start = bytes)
        {
            Get(22, address, bytes.Length, (nint)start);
        }
    }

    private TypeLayout Layout(TypeId type)
    {
        var process = As(Iid.Process5);
        TypeLayout layout = default;
        var get = (delegate* unmanaged<nint, TypeId, TypeLayout*, int>)(*(nint**)process.Pointer)[12];
        CorException.Check(get(process.Pointer, type, &layout));
        return layout;
    }

    private nint Register(int threadId, int offset)
    {
        byte* context = stackalloc byte[ContextSize];
        *(int*)(context + Flags) = ControlAndInteger;
        return Try(19, threadId, ContextSize, (nint)context) >= 0 ? *(nint*)(context + offset) : 0;
    }
}
