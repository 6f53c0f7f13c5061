namespace Flightdeck.Adapter.Platform.Windows;

/// <summary>
/// On Windows, the runtime sets a named event. It then waits on a nameless event, whose handle is found in its memory.
/// </summary>
internal sealed unsafe class EventHandshake : RuntimeHandshake
{
    private const nint ThisProcess = -1;
    private const int SameAccess = 2, MapOnly = 1, ReadMemory = 0x10, DuplicateHandles = 0x40;

    // The runtime has an export without a name, which holds a size, a version, and the address of its event's handle.
    private const int MetricsOrdinal = 2, HandleAddressOffset = 8;

    private readonly int _processId;
    private readonly nint _process, _started;

    public EventHandshake(int processId)
    {
        _processId = processId;
        _process = Kernel32.Check(
            Kernel32.OpenProcess(ReadMemory | DuplicateHandles, 0, processId), "open the program's process");
        fixed (char* name = "TelestoStartupEvent_" + processId.ToString("x8"))
        {
            _started = Kernel32.Check(Kernel32.CreateEventW(0, 0, 0, name), "create the runtime's start-up event");
        }
    }

    protected override void AwaitRuntime() => _ = Kernel32.WaitForSingleObject(_started, Kernel32.Forever);

    protected override void StopWaiting() => _ = Kernel32.SetEvent(_started);

    protected override void ReleaseRuntime()
    {
        try
        {
            var runtime = WindowsHost.FindRuntime(_processId);
            nint theirs = Read(Read(runtime.BaseAddress + MetricsOffset(runtime.FileName) + HandleAddressOffset)), ours = 0;
            if (Kernel32.DuplicateHandle(_process, theirs, ThisProcess, &ours, 0, 0, SameAccess) != 0)
            {
                _ = Kernel32.SetEvent(ours);
                _ = Kernel32.CloseHandle(ours);
            }
        }
        catch (DebugException)
        {
            // The program has been killed, so nothing waits.
        }
    }

    private static nint MetricsOffset(string runtime)
    {
        fixed (char* path = runtime)
        {
            nint library = Kernel32.Check(Kernel32.LoadLibraryExW(path, 0, MapOnly), "read " + runtime);
            nint offset = Kernel32.GetProcAddress(library, MetricsOrdinal) - library;
            _ = Kernel32.FreeLibrary(library);
            return offset;
        }
    }

    private nint Read(nint address)
    {
        nint value = 0;
        Kernel32.Check(Kernel32.ReadProcessMemory(_process, address, &value, sizeof(nint), null),
            "read the program's memory");
        return value;
    }
}
