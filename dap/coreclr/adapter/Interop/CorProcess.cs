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
    public bool HasQueuedCallbacks
    {
        get
        {
            int queued = 0;
            return Try(6, 0, (nint)(&queued)) >= 0 && queued != 0;
        }
    }

    public bool TryStop() => Try(3, -1) >= 0;

    /// <summary>Fails only when the process has ended, which is reported by an event of its own.</summary>
    public void Continue() => Try(4);

    public void SuspendOthers(CorThread except, bool suspend) => Try(8, suspend ? 1 : 0, except.Pointer);

    /// <summary>Fails if the process has just ended, which leaves nothing to detach from.</summary>
    public void TryDetach() => Try(9);

    public void EnableLogMessages() => Try(24, 1);

    /// <summary>When off, the runtime reports an exception only once it has reached user code, or if nothing handles it.</summary>
    public void ReportExceptionsOutsideUserCode(bool report) => As(Iid.Process8).Try(3, report ? 1 : 0);

    /// <summary>RBP of an x64 thread that is stopped at a breakpoint, or 0.</summary>
    public nint FramePointer(int threadId)
    {
        // The layout of Windows' CONTEXT, which the runtime uses on every system.
        const int Size = 1232, FlagsOffset = 0x30, RbpOffset = 0xA0, ControlAndInteger = 0x100003;
        byte* context = stackalloc byte[Size];
        *(int*)(context + FlagsOffset) = ControlAndInteger;
        return Try(19, threadId, Size, (nint)context) >= 0 ? *(nint*)(context + RbpOffset) : 0;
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
}
