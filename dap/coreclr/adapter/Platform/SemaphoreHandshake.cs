using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Platform;

/// <summary>On Linux and macOS, the runtime posts one named semaphore and waits on another.</summary>
internal sealed unsafe class SemaphoreHandshake : RuntimeHandshake
{
    private const int LinuxCreate = 0x40, MacCreate = 0x200, OwnerOnly = 0x1C0;

    // Older C libraries keep semaphores apart from the rest.
    private static readonly nint s_library = NativeLibrary.TryLoad(
        OperatingSystem.IsMacOS() ? "/usr/lib/libSystem.dylib" : "libpthread.so.0", out nint threads)
        ? threads
        : NativeLibrary.Load("libc");

    private readonly nint _startedName, _continueName, _started, _continue;

    /// <summary>The start time, in the system's own unit, tells the process from an earlier one with its id.</summary>
    public SemaphoreHandshake(int processId, ulong startTime)
    {
        string key = processId.ToString("x8") + startTime.ToString("x16");
        _started = Open(_startedName = Marshal.StringToCoTaskMemUTF8("/clrst" + key));
        _continue = Open(_continueName = Marshal.StringToCoTaskMemUTF8("/clrco" + key));
    }

    protected override void AwaitRuntime()
    {
        while (Call("sem_wait", _started) != 0)
        {
            // Only a signal interrupts the wait.
        }
    }

    protected override void ReleaseRuntime()
    {
        Call("sem_post", _continue);
        Unlink();
    }

    protected override void StopWaiting()
    {
        Unlink();
        Call("sem_post", _started);
    }

    private static nint Open(nint name)
    {
        // The mode and the value are variadic, which Apple's arm64 takes from the stack. So they are given twice.
        var open = (delegate* unmanaged<nint, nint, nint, nint, nint, nint, nint, nint, nint, nint, nint>)
            NativeLibrary.GetExport(s_library, "sem_open");
        nint semaphore = open(name, OperatingSystem.IsMacOS() ? MacCreate : LinuxCreate, OwnerOnly, 0, 0, 0, 0, 0,
            OwnerOnly, 0);
        int errno = Marshal.GetLastSystemError();
        return semaphore is 0 or -1
            ? throw new DebugException("Cannot create the runtime's start-up semaphores, which Linux keeps in /dev/shm: "
                + $"{Marshal.GetPInvokeErrorMessage(errno)}.")
            : semaphore;
    }

    private static int Call(string function, nint argument) =>
        ((delegate* unmanaged<nint, int>)NativeLibrary.GetExport(s_library, function))(argument);

    private void Unlink()
    {
        Call("sem_unlink", _startedName);
        Call("sem_unlink", _continueName);
    }
}
