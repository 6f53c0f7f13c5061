using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Interop;

/// <summary>
/// A native object with ICorDebugManagedCallback and ICorDebugManagedCallback2 that turns each call into a
/// <see cref="DebugEvent"/>. It is never freed, because the debugging library may call it until the adapter exits.
/// </summary>
internal static unsafe class ManagedCallback
{
    private const int Slots = 29;

    // A session that is ending answers no event, and must not wait long for the callback's thread.
    private const int AnswerMilliseconds = 2000;
    private const int NoInterface = unchecked((int)0x80004002);

    public static nint Create(Action<DebugEvent> post)
    {
        var faces = (Face*)NativeMemory.Alloc(2, (nuint)sizeof(Face));
        nint sink = GCHandle.ToIntPtr(GCHandle.Alloc(post));
        faces[0] = new Face { Table = NewTable(), First = faces, Sink = sink };
        faces[1] = new Face { Table = NewTable(), First = faces, Sink = sink };

        void** table = faces[0].Table;
        table[3] = (delegate* unmanaged<Face*, nint, nint, nint, int>)&Breakpoint;
        table[4] = (delegate* unmanaged<Face*, nint, nint, nint, int, int>)&StepComplete;
        table[5] = (delegate* unmanaged<Face*, nint, nint, int>)&Break;
        table[7] = (delegate* unmanaged<Face*, nint, nint, nint, int>)&EvalComplete;
        table[8] = (delegate* unmanaged<Face*, nint, nint, nint, int>)&EvalException;
        table[9] = (delegate* unmanaged<Face*, nint, int>)&CreateProcess;
        table[10] = (delegate* unmanaged<Face*, int>)&ExitProcess;
        table[11] = (delegate* unmanaged<Face*, nint, nint, int>)&CreateThread;
        table[12] = (delegate* unmanaged<Face*, nint, nint, int>)&ExitThread;
        table[13] = (delegate* unmanaged<Face*, nint, nint, int>)&LoadModule;
        table[14] = (delegate* unmanaged<Face*, nint, nint, int>)&UnloadModule;
        table[18] = (delegate* unmanaged<Face*, nint, nint, int, char*, char*, int>)&LogMessage;
        table[24] = (delegate* unmanaged<Face*, int>)&ControlCTrap;
        table[26] = (delegate* unmanaged<Face*, nint, nint, nint, int>)&UpdateModuleSymbols;
        faces[1].Table[3] = (delegate* unmanaged<Face*, nint, nint, nint, nint, int, int>)&FunctionRemapOpportunity;
        faces[1].Table[9] = (delegate* unmanaged<Face*, nint, nint, nint, int>)&FunctionRemapComplete;
        faces[1].Table[7] = (delegate* unmanaged<Face*, nint, nint, nint, int, int, int>)&Exception;
        return (nint)faces;
    }

    private static void** NewTable()
    {
        void** table = (void**)NativeMemory.Alloc(Slots, (nuint)sizeof(nint));
        table[0] = (delegate* unmanaged<Face*, Guid*, Face**, int>)&QueryInterface;
        table[1] = table[2] = (delegate* unmanaged<int>)&CountReferences;
        for (int slot = 3; slot < Slots; slot++)
        {
            table[slot] = (delegate* unmanaged<Face*, int>)&Ignored;
        }
        return table;
    }

    private static int Post(Face* self, DebugEvent debugEvent)
    {
        ((Action<DebugEvent>)GCHandle.FromIntPtr(self->Sink).Target!)(debugEvent);
        return 0;
    }

    [UnmanagedCallersOnly]
    private static int QueryInterface(Face* self, Guid* id, Face** result)
    {
        *result = *id == Iid.ManagedCallback2
            ? self->First + 1
            : *id == Iid.ManagedCallback || *id == Iid.Unknown ? self->First : null;
        return *result == null ? NoInterface : 0;
    }

    [UnmanagedCallersOnly]
    private static int CountReferences() => 1;

    [UnmanagedCallersOnly]
    private static int Ignored(Face* self) => Post(self, new(EventKind.Ignored));

    [UnmanagedCallersOnly]
    private static int Breakpoint(Face* self, nint domain, nint thread, nint breakpoint) =>
        Post(self, new(EventKind.Breakpoint, thread, breakpoint));

    [UnmanagedCallersOnly]
    private static int StepComplete(Face* self, nint domain, nint thread, nint stepper, int reason) =>
        Post(self, new(EventKind.StepComplete, thread, stepper) { Detail = reason });

    [UnmanagedCallersOnly]
    private static int Break(Face* self, nint domain, nint thread) => Post(self, new(EventKind.Break, thread));

    [UnmanagedCallersOnly]
    private static int EvalComplete(Face* self, nint domain, nint thread, nint eval) =>
        Post(self, new(EventKind.EvalComplete, thread, eval));

    [UnmanagedCallersOnly]
    private static int EvalException(Face* self, nint domain, nint thread, nint eval) =>
        Post(self, new(EventKind.EvalException, thread, eval));

    [UnmanagedCallersOnly]
    private static int CreateProcess(Face* self, nint process) => Post(self, new(EventKind.ProcessCreated, 0, process));

    [UnmanagedCallersOnly]
    private static int ExitProcess(Face* self) => Post(self, new(EventKind.ProcessExited));

    [UnmanagedCallersOnly]
    private static int CreateThread(Face* self, nint domain, nint thread) =>
        Post(self, new(EventKind.ThreadCreated, thread));

    [UnmanagedCallersOnly]
    private static int ExitThread(Face* self, nint domain, nint thread) => Post(self, new(EventKind.ThreadExited, thread));

    [UnmanagedCallersOnly]
    private static int LoadModule(Face* self, nint domain, nint module) =>
        Post(self, new(EventKind.ModuleLoaded, 0, module));

    [UnmanagedCallersOnly]
    private static int UnloadModule(Face* self, nint domain, nint module) =>
        Post(self, new(EventKind.ModuleUnloaded, 0, module));

    [UnmanagedCallersOnly]
    private static int ControlCTrap(Face* self) => Post(self, new(EventKind.Interrupted));

    [UnmanagedCallersOnly]
    private static int UpdateModuleSymbols(Face* self, nint domain, nint module, nint stream)
    {
        // The slots of IStream, and the layout of its STATSTG in units of eight bytes.
        const int Read = 3, Seek = 5, Stat = 12, WithoutName = 1, StatusLength = 10, SizeField = 2;
        long* status = stackalloc long[StatusLength];
        ComObject.Invoke(stream, Stat, (nint)status, WithoutName);
        ComObject.Invoke(stream, Seek);
        byte[] content = new byte[status[SizeField]];
        int read = 0;
        fixed (byte* start = content)
        {
            ComObject.Invoke(stream, Read, (nint)start, content.Length, (nint)(&read));
        }
        return Post(self, new(EventKind.SymbolsGiven, 0, module) { Content = content });
    }

    [UnmanagedCallersOnly]
    private static int LogMessage(Face* self, nint domain, nint thread, int level, char* category, char* message) =>
        Post(self, new(EventKind.LogMessage) { Text = new string(message) });

    [UnmanagedCallersOnly]
    private static int Exception(Face* self, nint domain, nint thread, nint frame, int offset, int stage) =>
        Post(self, new(EventKind.Exception, thread, frame) { Detail = stage, Offset = offset });

    /// <summary>
    /// This callback waits for its answer. RemapFunction takes the debugging library's locks in the opposite order from
    /// a thread that is returning from a callback, and the two would deadlock.
    /// </summary>
    [UnmanagedCallersOnly]
    private static int FunctionRemapOpportunity(Face* self, nint domain, nint thread, nint old, nint newest, int offset)
    {
        var answered = new ManualResetEventSlim();
        int result = Post(self, new(EventKind.RemapOffered, thread, old) { Offset = offset, Answered = answered });
        answered.Wait(AnswerMilliseconds);
        return result;
    }

    [UnmanagedCallersOnly]
    private static int FunctionRemapComplete(Face* self, nint domain, nint thread, nint function) =>
        Post(self, new(EventKind.Remapped, thread, function));

    private struct Face
    {
        public void** Table;
        public Face* First;
        public nint Sink;
    }
}
