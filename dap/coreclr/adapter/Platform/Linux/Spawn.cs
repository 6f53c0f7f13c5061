using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Platform.Linux;

/// <summary>
/// Starts a process as the leader of a new session, so that no signal meant for the adapter reaches it.
/// </summary>
internal sealed unsafe class Spawn
{
    // This is larger than either opaque structure in any C library.
    private const int OpaqueSize = 512;
    private const short DefaultSignals = 0x04, EmptySignalMask = 0x08, NewSession = 0x80;

    private readonly void* _actions = NativeMemory.AllocZeroed(OpaqueSize);

    public Spawn(string folder)
    {
        Libc.posix_spawn_file_actions_init(_actions);
        Libc.posix_spawn_file_actions_addchdir_np(_actions, Libc.String(folder));
    }

    /// <summary>A terminal opened this way becomes the session's controlling terminal.</summary>
    public void Open(int file, string path) =>
        Libc.posix_spawn_file_actions_addopen(_actions, file, Libc.String(path), Libc.ReadWrite, 0);

    public void Pass(int ours, int theirs) => Libc.posix_spawn_file_actions_adddup2(_actions, ours, theirs);

    public int Start(List<string> command, Dictionary<string, string> environment)
    {
        void* attributes = NativeMemory.AllocZeroed(OpaqueSize);
        long* signals = (long*)NativeMemory.AllocZeroed(OpaqueSize);
        *signals = int.MaxValue;
        Libc.posix_spawnattr_init(attributes);
        Libc.posix_spawnattr_setsigdefault(attributes, signals);
        Libc.posix_spawnattr_setflags(attributes, DefaultSignals | EmptySignalMask | NewSession);

        var variables = new List<string>();
        foreach (var variable in environment)
        {
            variables.Add(variable.Key + "=" + variable.Value);
        }
        int process = 0;
        int error = Libc.posix_spawn(
            &process, Libc.String(command[0]), _actions, attributes, Strings(command), Strings(variables));
        return error == 0 ? process : throw Libc.Failure("start " + command[0], error);
    }

    private static nint* Strings(List<string> texts)
    {
        nint* strings = (nint*)NativeMemory.AllocZeroed((nuint)texts.Count + 1, (nuint)sizeof(nint));
        for (int i = 0; i < texts.Count; i++)
        {
            strings[i] = Libc.String(texts[i]);
        }
        return strings;
    }
}
