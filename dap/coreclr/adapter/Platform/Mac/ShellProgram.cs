using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Text;

namespace Flightdeck.Adapter.Platform.Mac;

/// <summary>
/// A program started under a shell, which holds it until the handshake is ready, and collects its exit code before
/// the debugging library can. A guard kills the program once the adapter has gone.
/// </summary>
internal sealed class ShellProgram : PipedProgram
{
    private const int SigKill = 9, SigTerm = 15;

    // File 3 saves standard error from the shell's own remarks.
    private const string Outer = """
        exec 3>&2 2>/dev/null; inner=$1; shift; /bin/sh -c "$inner" keeper $PPID "$@"; exit $?
        """;

    private const string Inner = """
        adapter=$1; shift
        guard=$( (while kill -0 $adapter; do sleep 1; done; kill -KILL $$) >/dev/null 3>&- & echo $!)
        echo $$ $guard; read -r go && exec "$@" 2>&3 3>&-
        """;

    private readonly Process _shell;
    private int _guard;

    public ShellProgram(ProgramStart start)
        : base(start)
    {
        var shell = new ProcessStartInfo("/bin/sh", ["-c", Outer, "keeper", Inner, .. start.CommandForShell()])
        {
            WorkingDirectory = start.Folder,
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
            RedirectStandardError = true,
        };
        shell.Environment.Clear();
        foreach (var variable in start.Environment)
        {
            shell.Environment[variable.Key] = variable.Value;
        }
        _shell = Process.Start(shell)!;
        Stream input = _shell.StandardInput.BaseStream, output = _shell.StandardOutput.BaseStream;
        (Id, _guard) = ReadLine(output).Split(' ') is [var id, var guard]
            ? (int.Parse(id), int.Parse(guard))
            : throw new DebugException("The program did not start.");
        Follow(input, output, _shell.StandardError.BaseStream);
        input.Write("\n"u8);
        input.Flush();
    }

    public override int Id { get; }

    public override void RequestExit()
    {
        if (!_shell.HasExited)
        {
            _ = kill(Id, SigTerm);
        }
    }

    public override void Abandon()
    {
        if (Interlocked.Exchange(ref _guard, 0) is not 0 and var guard)
        {
            _ = kill(guard, SigKill);
        }
    }

    protected override void KillTree() => _shell.Kill(entireProcessTree: true);

    protected override int AwaitExitCode()
    {
        _shell.WaitForExit();
        Abandon();
        return _shell.ExitCode;
    }

    private static string ReadLine(Stream from)
    {
        var line = new StringBuilder();
        for (int next; (next = from.ReadByte()) is not (-1 or '\n');)
        {
            line.Append((char)next);
        }
        return line.ToString();
    }

    [DllImport("libc")]
    private static extern int kill(int process, int signal);
}
