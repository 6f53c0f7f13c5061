using System.Runtime.InteropServices;
using System.Text;

namespace Flightdeck.Adapter.Platform.Mac;

internal sealed unsafe class MacHost : Host
{
    public override LaunchedProgram Launch(ProgramStart start) => new ShellProgram(start);

    public override RuntimeHandshake Handshake(int processId) => new SemaphoreHandshake(processId, StartTime(processId));

    public override void Attach(int processId, nint callback)
    {
        // The layout of proc_regionwithpathinfo. The library's first executable region holds its header.
        const int RegionWithPath = 8, Size = 1272, AddressOffset = 80, LengthOffset = 88, PathOffset = 248, Executable = 4;
        byte* region = stackalloc byte[Size];
        for (nint next = 0; proc_pidinfo(processId, RegionWithPath, next, region, Size) == Size;)
        {
            nint address = *(nint*)(region + AddressOffset);
            string path = Encoding.UTF8.GetString(MemoryMarshal.CreateReadOnlySpanFromNullTerminated(region + PathOffset));
            if (Path.GetFileName(path) == "libcoreclr.dylib" && (*(int*)region & Executable) != 0)
            {
                DebuggingLibrary.Attach(DebuggingLibrary.Load(Path.GetDirectoryName(path) + "/libmscordbi.dylib"),
                    processId, address, callback);
                return;
            }
            next = address + *(nint*)(region + LengthOffset);
        }
        throw DebuggingLibrary.NoRuntime(processId);
    }

    /// <summary>The process's start time in seconds since 1970, from proc_bsdinfo.</summary>
    private static ulong StartTime(int processId)
    {
        const int BsdInformation = 3, Size = 136, SecondsOffset = 120;
        byte* information = stackalloc byte[Size];
        return proc_pidinfo(processId, BsdInformation, 0, information, Size) == Size
            ? *(ulong*)(information + SecondsOffset)
            : throw new DebugException($"There is no process {processId}.");
    }

    [DllImport("/usr/lib/libSystem.dylib")]
    private static extern int proc_pidinfo(int process, int flavor, nint argument, byte* buffer, int size);
}
