using System.Collections;
using System.Globalization;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace Flightdeck.Adapter.Platform.Linux;

internal sealed class LinuxHost : Host
{
    private const int StartTimeField = 22;

    private string? _firstRuntime;

    public override LaunchedProgram Launch(ProgramStart start) => new KeptProgram(start);

    public override RuntimeHandshake Handshake(int processId) => new SemaphoreHandshake(processId, StartTime(processId));

    public override void Attach(int processId, nint callback)
    {
        string maps = ReadProc(processId, "maps");
        string folder;
        nint runtimeBase;
        if (FirstMapping(maps, "/libcoreclr.so") is { } runtime)
        {
            folder = Path.GetDirectoryName(runtime.Path)!;
            runtimeBase = runtime.Address;
        }
        else
        {
            // A self-contained single-file program has the runtime linked into its own executable.
            string program = new FileInfo($"/proc/{processId}/exe").LinkTarget ?? "";
            folder = LinkedRuntime.FolderFor(program) ?? throw DebuggingLibrary.NoRuntime(processId);
            runtimeBase = (FirstMapping(maps, program) ?? throw DebuggingLibrary.NoRuntime(processId)).Address;
        }
        PreferDataAccessOf(folder);
        nint library = DebuggingLibrary.Load(folder + "/libmscordbi.so", SpeedUp);
        // The folder of a shared runtime is named by its version. That of a self-contained program is not.
        string name = folder.Contains("/shared/Microsoft.") ? Path.GetFileName(folder) : "";
        int major = int.TryParse(name.Split('.')[0], out int number) ? number : 0;
        if (major < BusyThreads.FirstRuntimeThatSignals)
        {
            BusyThreads.Watch(processId, folder);
        }
        DebuggingLibrary.Attach(library, processId, runtimeBase, callback);
        if (major < OverflowStack.FirstRuntimeWithEnough)
        {
            OverflowStack.Enlarge(processId, runtimeBase);
        }
    }

    public override List<int> FindLoaders(int processId, string fileName) =>
        ProcessTree.Descendants(processId).Prepend(processId)
            .Where(id => ProcessTree.Read(id, "maps") is var maps && maps.Contains("/" + fileName + "\n")
                && maps.Contains("/libcoreclr.so"))
            .ToList();

    public override bool IsRunning(int processId) => ProcessTree.IsRunning(processId);

    public override void Kill(int processId) => Libc.kill(processId, Libc.SigKill);

    public override unsafe Stream StartIndependent(List<string> command, Action exited)
    {
        Libc.Pipe(out int theirInput, out int input);
        Libc.Pipe(out int alive, out int theirAlive);
        var spawn = new Spawn(".");
        spawn.Pass(theirInput, 3);
        spawn.Pass(theirAlive, 4);
        var environment = Environment.GetEnvironmentVariables().Cast<DictionaryEntry>()
            .ToDictionary(variable => (string)variable.Key, variable => (string)variable.Value!);
        // The shell exits at once, which leaves its child to init.
        Libc.waitpid(spawn.Start(["/bin/sh", "-c", "\"$@\" <&3 3<&- &", "relay", .. command], environment), null, 0);
        Libc.close(theirInput);
        Libc.close(theirAlive);
        new Thread(() =>
        {
            new FileStream(new SafeFileHandle(alive, true), FileAccess.Read, 0).ReadByte();
            exited();
        })
        { IsBackground = true }.Start();
        return new FileStream(new SafeFileHandle(input, true), FileAccess.Write, 0);
    }

    /// <summary>The process's start time, in clock ticks since the system started.</summary>
    private static ulong StartTime(int processId) =>
        ulong.Parse(BusyThreads.Field(ReadProc(processId, "stat"), StartTimeField));

    /// <summary>The lowest address and the whole path of the mapped file whose path has this text.</summary>
    private static Mapping? FirstMapping(string maps, string text)
    {
        int found = maps.IndexOf(text, StringComparison.Ordinal);
        if (found < 0)
        {
            return null;
        }
        string line = maps[(maps.LastIndexOf('\n', found) + 1)..(found + text.Length)];
        return new((nint)long.Parse(line[..line.IndexOf('-')], NumberStyles.AllowHexSpecifier), line[line.IndexOf('/')..]);
    }

    /// <summary>
    /// A debugging library imports its runtime's data access library by a name that every runtime uses. So a second
    /// debugging library would be bound to the first runtime's data access library, unless its own is loaded with
    /// global symbols first.
    /// </summary>
    private unsafe void PreferDataAccessOf(string folder)
    {
        const int BindNowAndGlobal = 0x102;
        _firstRuntime ??= folder;
        if (folder != _firstRuntime)
        {
            var dlopen = (delegate* unmanaged<nint, int, nint>)NativeLibrary.GetExport(
                NativeLibrary.GetMainProgramHandle(), "dlopen");
            dlopen(Libc.String(folder + "/libmscordaccore.so"), BindNowAndGlobal);
        }
    }

    private static void SpeedUp(string library)
    {
        if (NativeLibrary.TryLoad(library.Replace("libmscordbi.so", "libmscordaccore.so"), out nint dataAccess))
        {
            var imports = new ImportTable(dataAccess);
            CacheRecycler.Install(imports);
            ReadAhead.Install(imports);
        }
    }

    private static string ReadProc(int processId, string file)
    {
        try
        {
            return File.ReadAllText("/proc/" + processId.ToString() + "/" + file);
        }
        catch (UnauthorizedAccessException)
        {
            throw new DebugException($"Process {processId} belongs to another user.");
        }
        catch (IOException)
        {
            throw new DebugException($"There is no process {processId}.");
        }
    }

    private sealed record Mapping(nint Address, string Path);
}
