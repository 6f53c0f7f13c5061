using System.Runtime.InteropServices;

[assembly: System.Runtime.CompilerServices.DisableRuntimeMarshalling]

namespace Flightdeck.Adapter.Platform.Linux;

/// <summary>
/// C library calls. Every signature is blittable, so none needs a marshalling stub compiled at start-up.
/// </summary>
internal static unsafe class Libc
{
    public const int ReadWrite = 0x2, NoControllingTerminal = 0x100, CloseOnExec = 0x80000;
    public const int SigKill = 9, SigTerm = 15;
    public const int Interrupted = 4;
    public const short Readable = 0x1, Writable = 0x4;

    private const string Name = "libc";

    public static int Errno => Marshal.GetLastSystemError();

    /// <summary>Makes a C string that is never freed. Only a launch makes such strings, and it makes few.</summary>
    public static nint String(string text) => Marshal.StringToCoTaskMemUTF8(text);

    public static DebugException Failure(string action, int errno) =>
        new($"Cannot {action}: {Marshal.GetPInvokeErrorMessage(errno)}.");

    public static void Pipe(out int reading, out int writing)
    {
        int* ends = stackalloc int[2];
        if (pipe2(ends, CloseOnExec) != 0)
        {
            throw Failure("create a pipe", Errno);
        }
        reading = ends[0];
        writing = ends[1];
    }

    [DllImport(Name)]
    public static extern int close(int file);

    [DllImport(Name)]
    public static extern nint read(int file, byte* buffer, nint size);

    [DllImport(Name)]
    public static extern nint write(int file, byte* buffer, nint size);

    [DllImport(Name)]
    public static extern int poll(PollFile* files, nint count, int milliseconds);

    [DllImport(Name)]
    public static extern int kill(int process, int signal);

    [DllImport(Name)]
    public static extern int __libc_current_sigrtmin();

    [DllImport(Name)]
    public static extern nint syscall(nint number, nint a, nint b, nint c, void* d);

    [DllImport(Name)]
    public static extern int prctl(int option, nint a, nint b, nint c, nint d);

    [DllImport(Name)]
    public static extern int getsid(int process);

    [DllImport(Name)]
    public static extern int waitid(int kind, int id, int* information, int options);

    [DllImport(Name)]
    public static extern int waitpid(int process, int* status, int options);

    [DllImport(Name)]
    public static extern nint mmap(nint address, nint size, int protection, int flags, int file, long offset);

    [DllImport(Name)]
    public static extern nint pread(int file, byte* buffer, nint size, long offset);

    [DllImport(Name)]
    public static extern int munmap(nint address, nint size);

    [DllImport(Name)]
    public static extern int mprotect(nint address, nint size, int protection);

    [DllImport(Name)]
    public static extern int madvise(nint address, nint size, int advice);

    [DllImport(Name)]
    public static extern int posix_openpt(int flags);

    [DllImport(Name)]
    public static extern int unlockpt(int file);

    [DllImport(Name)]
    public static extern int ptsname_r(int file, byte* name, nint size);

    [DllImport(Name)]
    public static extern int tcgetattr(int file, uint* settings);

    [DllImport(Name)]
    public static extern int tcsetattr(int file, int when, uint* settings);

    [DllImport(Name)]
    public static extern int ioctl(int file, nint request, void* argument);

    [DllImport(Name)]
    public static extern int posix_spawn(
        int* process, nint path, void* actions, void* attributes, nint* arguments, nint* environment);

    [DllImport(Name)]
    public static extern int posix_spawn_file_actions_init(void* actions);

    [DllImport(Name)]
    public static extern int posix_spawn_file_actions_addopen(void* actions, int file, nint path, int flags, int mode);

    [DllImport(Name)]
    public static extern int posix_spawn_file_actions_adddup2(void* actions, int from, int to);

    [DllImport(Name)]
    public static extern int posix_spawn_file_actions_addchdir_np(void* actions, nint path);

    [DllImport(Name)]
    public static extern int posix_spawnattr_init(void* attributes);

    [DllImport(Name)]
    public static extern int posix_spawnattr_setflags(void* attributes, short flags);

    [DllImport(Name)]
    public static extern int posix_spawnattr_setsigdefault(void* attributes, long* signals);

    [DllImport(Name)]
    private static extern int pipe2(int* ends, int flags);

    public struct PollFile
    {
        public int File;
        public short Wanted;
        public short Ready;
    }
}
