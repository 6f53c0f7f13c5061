using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Platform;

/// <summary>The library beside each runtime that implements ICorDebug for it.</summary>
internal static unsafe class DebuggingLibrary
{
    private const int DebuggerVersion = 4;

    private static readonly Dictionary<string, object> s_libraries = [];

    /// <summary>
    /// Loads the library at a path, unless it is already loaded. After loading it, this calls <paramref name="first"/>.
    /// </summary>
    public static nint Load(string path, Action<string>? first = null)
    {
        lock (s_libraries)
        {
            if (!s_libraries.TryGetValue(path, out object? loaded))
            {
                if (!NativeLibrary.TryLoad(path, out nint library))
                {
                    throw new DebugException($"Cannot load {path}, which this runtime needs for debugging.");
                }
                if (!OperatingSystem.IsWindows())
                {
                    // The runtime's own loader would make this call. Without the call, the library's globals are not set.
                    ((delegate* unmanaged<nint, int, nint, int>)NativeLibrary.GetExport(library, "DllMain"))(library, 1, 0);
                }
                first?.Invoke(path);
                s_libraries[path] = loaded = library;
            }
            return (nint)loaded;
        }
    }

    /// <summary>Attaches to a process, in which the runtime is loaded at an address.</summary>
    public static void Attach(nint library, int processId, nint runtimeBase, nint callback)
    {
        nint unknown = 0;
        var create = (delegate* unmanaged<int, int, nint, nint, nint*, int>)NativeLibrary.GetExport(
            library, "CoreCLRCreateCordbObjectEx");
        CorException.Check(create(DebuggerVersion, processId, 0, runtimeBase, &unknown));
        ComObject.Keep(new CorDebug(new ComObject(unknown).Query(Iid.Debug))).Attach(processId, callback);
    }

    public static DebugException NoRuntime(int processId) =>
        new($"Process {processId} has not loaded a .NET runtime that can be debugged.");
}
