using System.Collections;
using System.Globalization;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace Flightdeck.Adapter.Platform.Linux;

internal sealed class LinuxHost : Host
{
    private const int StartTimeField = 22;

    public override LaunchedProgram Launch(ProgramStart start) => new KeptProgram(start);

    public override void Attach(int processId, nint callback)
    {
        string maps = ReadProc(processId, "maps");
        int name = maps.IndexOf("/libcoreclr.so", StringComparison.Ordinal);
        if (name < 0)
        {
            throw DebuggingLibrary.NoRuntime(processId);
        }
        string line = maps[(maps.LastIndexOf('\n', name) + 1)..name];
        nint runtimeBase = (nint)long.Parse(line[..line.IndexOf('-')], NumberStyles.AllowHexSpecifier);
        string folder = line[line.IndexOf('/')..];
        nint library = DebuggingLibrary.Load(folder + "/libmscordbi.so", SpeedUp);
        BusyThreads.Watch(processId, folder);
        DebuggingLibrary.Attach(library, processId, runtimeBase, callback);
    }

    public override void Kill(int processId) => Libc.kill(processId, Libc.SigKill);

    public override unsafe Stream StartIndependent(List<string> command, Action exited)
    {
        Libc.Pipe(out int theirInput, out int input);
        Libc.Pipe(out int alive, out int theirAlive);
        var spawn = new Spawn(".");
        spawn.Pass(theirInput, 3);
        spawn.Pass(theirAlive, 4);
        var environment = Environment.GetEnvironmentVariables().Cast<DictionaryEntry>().ToDictionary(variable => (string)variable.Key, variable => (string)variable.Value!);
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

    /// <summary>In clock ticks since the system started.</summary>
    public static ulong StartTime(int processId) => ulong.Parse(BusyThreads.Field(ReadProc(processId, "stat"), StartTimeField));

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
}
