using System.Globalization;
using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Platform.Linux;

/// <summary>
/// Meets a starting runtime. It looks for two semaphores named after its process id and start time; if they
/// exist it posts the first and waits on the second, which leaves time to attach before any managed code runs.
/// </summary>
internal sealed unsafe class RuntimeHandshake
{
    private const int DebuggerVersion = 4;
    private const int StartTimeField = 22;

    private static readonly Dictionary<string, object> s_libraries = [];

    private readonly nint _startedName, _continueName, _started, _continue;
    private volatile bool _cancelled;

    /// <summary>The process must not have started its runtime yet.</summary>
    public RuntimeHandshake(int processId, nint callback, Action met, Action<string> failed)
    {
        ulong startTime = ulong.Parse(BusyThreads.Field(ReadProc(processId, "stat"), StartTimeField));
        string key = processId.ToString("x8") + startTime.ToString("x16");
        _started = Semaphores.Open(_startedName = Libc.String("/clrst" + key));
        _continue = Semaphores.Open(_continueName = Libc.String("/clrco" + key));
        new Thread(() => Meet(processId, callback, met, failed)) { IsBackground = true }.Start();
    }

    /// <summary>Loads the debugging library that belongs to the process's runtime, and attaches with it.</summary>
    public static void Attach(int processId, nint callback)
    {
        string maps = ReadProc(processId, "maps");
        int name = maps.IndexOf("/libcoreclr.so", StringComparison.Ordinal);
        if (name < 0)
        {
            throw new DebugException($"Process {processId} has not loaded a .NET runtime that can be debugged.");
        }
        string line = maps[(maps.LastIndexOf('\n', name) + 1)..name];
        nint runtimeBase = (nint)long.Parse(line[..line.IndexOf('-')], NumberStyles.AllowHexSpecifier);
        string folder = line[line.IndexOf('/')..];
        nint library = Load(folder + "/libmscordbi.so");
        BusyThreads.Watch(processId, folder);

        nint unknown = 0;
        var create = (delegate* unmanaged<int, int, nint, nint, nint*, int>)NativeLibrary.GetExport(library, "CoreCLRCreateCordbObjectEx");
        CorException.Check(create(DebuggerVersion, processId, 0, runtimeBase, &unknown));
        ComObject.Keep(new CorDebug(new ComObject(unknown).Query(Iid.Debug))).Attach(processId, callback);
    }

    public void Cancel()
    {
        _cancelled = true;
        Unlink();
        Semaphores.Post(_started);
    }

    private static nint Load(string path)
    {
        lock (s_libraries)
        {
            if (!s_libraries.TryGetValue(path, out object? loaded))
            {
                if (!NativeLibrary.TryLoad(path, out nint library))
                {
                    throw new DebugException($"Cannot load {path}, which this runtime needs for debugging.");
                }
                // The runtime's own loader would make this call; without it the library's globals are unset.
                ((delegate* unmanaged<nint, int, nint, int>)NativeLibrary.GetExport(library, "DllMain"))(library, 1, 0);
                if (NativeLibrary.TryLoad(path.Replace("libmscordbi.so", "libmscordaccore.so"), out nint dataAccess))
                {
                    var imports = new ImportTable(dataAccess);
                    CacheRecycler.Install(imports);
                    ReadAhead.Install(imports);
                }
                s_libraries[path] = loaded = library;
            }
            return (nint)loaded;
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

    private void Meet(int processId, nint callback, Action met, Action<string> failed)
    {
        while (!Semaphores.Wait(_started))
        {
            // Only a signal interrupts the wait.
        }
        try
        {
            if (!_cancelled)
            {
                Attach(processId, callback);
            }
        }
        catch (DebugException failure) when (!_cancelled)
        {
            failed(failure.Message);
        }
        catch (DebugException)
        {
            // The program was killed while we attached.
        }
        Semaphores.Post(_continue);
        Unlink();
        met();
    }

    private void Unlink()
    {
        Semaphores.Unlink(_startedName);
        Semaphores.Unlink(_continueName);
    }
}
