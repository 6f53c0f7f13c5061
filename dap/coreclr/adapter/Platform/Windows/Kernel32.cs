using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Platform.Windows;

internal static unsafe class Kernel32
{
    public const int Forever = -1;

    private const string Name = "kernel32";

    /// <summary>Passes on the result of a call, for which 0 is a failure.</summary>
    public static nint Check(nint result, string action)
    {
        int error = Marshal.GetLastSystemError();
        return result != 0 ? result : throw new DebugException($"Cannot {action}: {Marshal.GetPInvokeErrorMessage(error)}");
    }

    public static int AwaitExitCode(nint process)
    {
        int code = 1;
        _ = WaitForSingleObject(process, Forever);
        _ = GetExitCodeProcess(process, &code);
        return code;
    }

    [DllImport(Name)]
    public static extern nint OpenProcess(int access, int inherit, int processId);

    [DllImport(Name)]
    public static extern nint OpenThread(int access, int inherit, int threadId);

    [DllImport(Name)]
    public static extern int TerminateProcess(nint process, int code);

    [DllImport(Name)]
    public static extern nint CreateFileW(
        char* name, int access, int sharing, nint security, int disposition, int flags, nint template);

    [DllImport(Name)]
    public static extern int SetHandleInformation(nint handle, int mask, int flags);

    [DllImport(Name)]
    public static extern int GetShortPathNameW(char* path, char* shortened, int size);

    [DllImport(Name)]
    public static extern int SetConsoleCP(int codePage);

    [DllImport(Name)]
    public static extern int SetConsoleOutputCP(int codePage);

    [DllImport(Name)]
    public static extern int GetConsoleProcessList(int* processIds, int most);

    [DllImport(Name)]
    public static extern int CloseHandle(nint handle);

    [DllImport(Name)]
    public static extern int DuplicateHandle(
        nint fromProcess, nint handle, nint toProcess, nint* copy, int access, int inherit, int options);

    [DllImport(Name)]
    public static extern int WaitForSingleObject(nint handle, int milliseconds);

    [DllImport(Name)]
    public static extern nint CreateEventW(nint security, int manualReset, int set, char* name);

    [DllImport(Name)]
    public static extern int SetEvent(nint handle);

    [DllImport(Name)]
    public static extern nint LoadLibraryExW(char* path, nint reserved, int flags);

    [DllImport(Name)]
    public static extern nint GetProcAddress(nint library, nint ordinal);

    [DllImport(Name)]
    public static extern int FreeLibrary(nint library);

    [DllImport(Name)]
    public static extern int ReadProcessMemory(nint process, nint address, void* buffer, nint size, nint* read);

    [DllImport(Name)]
    public static extern int CreateProcessW(
        char* program, char* commandLine, nint processSecurity, nint threadSecurity, int inherit, int flags,
        char* environment, char* folder, Startup* startup, Started* started);

    [DllImport(Name)]
    public static extern int ResumeThread(nint thread);

    [DllImport(Name)]
    public static extern int GetExitCodeProcess(nint process, int* code);

    [DllImport(Name)]
    public static extern int GenerateConsoleCtrlEvent(int kind, int group);

    [DllImport(Name)]
    public static extern nint CreateJobObjectW(nint security, char* name);

    [DllImport(Name)]
    public static extern int SetInformationJobObject(nint job, int kind, byte* information, int size);

    [DllImport(Name)]
    public static extern int AssignProcessToJobObject(nint job, nint process);

    [DllImport(Name)]
    public static extern int TerminateJobObject(nint job, int code);

    /// <summary>The parts of STARTUPINFOW that are used, as 64-bit systems lay it out.</summary>
    [StructLayout(LayoutKind.Explicit, Size = 104)]
    public struct Startup
    {
        [FieldOffset(0)]
        public int Size;
        [FieldOffset(60)]
        public int Flags;
        [FieldOffset(80)]
        public nint Input;
        [FieldOffset(88)]
        public nint Output;
        [FieldOffset(96)]
        public nint Errors;
    }

    /// <summary>PROCESS_INFORMATION.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Started
    {
        public nint Process;
        public nint Thread;
        public int ProcessId;
        public int ThreadId;
    }
}
