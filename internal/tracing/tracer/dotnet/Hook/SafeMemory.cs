using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Flightdeck.Tracer.Hook;

/// <summary>
/// Reads this process's memory through the kernel, so that a bad address gives an error and not a crash. On Unix the
/// bytes go through a pipe, since write reports an unreadable buffer.
/// </summary>
[CompilerGenerated]
internal sealed unsafe class SafeMemory : IDisposable
{
    /// <summary>Every pipe holds this much, so a write never waits.</summary>
    private const int MaxBytes = 4096;

    private const nint CurrentProcess = -1;

    private readonly int[] _pipe = [-1, -1];

    public SafeMemory()
    {
        if (!OperatingSystem.IsWindows())
        {
            fixed (int* ends = _pipe)
            {
                _ = pipe(ends); // If this fails, so does every read.
            }
        }
    }

    /// <summary>Gives the aligned pointer at an address, or 0 if there is none.</summary>
    public nint Pointer(nint address)
    {
        nint value;
        return TryRead(address, &value, sizeof(nint)) && value % sizeof(nint) == 0 ? value : 0;
    }

    public bool TryRead(nint address, void* target, int bytes)
    {
        if (OperatingSystem.IsWindows())
        {
            return ReadProcessMemory(CurrentProcess, address, target, bytes, null) != 0;
        }
        nint written = bytes <= MaxBytes ? write(_pipe[1], address, bytes) : 0;
        return written > 0 && read(_pipe[0], target, written) == bytes;
    }

    public void Dispose()
    {
        if (_pipe[0] >= 0)
        {
            _ = close(_pipe[0]);
            _ = close(_pipe[1]);
        }
    }

    [DllImport("libc")]
    private static extern int pipe(int* ends);

    [DllImport("libc")]
    private static extern nint write(int file, nint buffer, nint bytes);

    [DllImport("libc")]
    private static extern nint read(int file, void* buffer, nint bytes);

    [DllImport("libc")]
    private static extern int close(int file);

    [DllImport("kernel32")]
    private static extern int ReadProcessMemory(nint process, nint address, void* buffer, nint bytes, nint* read);
}
