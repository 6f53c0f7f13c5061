using System.Text;

namespace Flightdeck.Adapter.Platform.Linux;

/// <summary>
/// A program started under a small shell, the keeper, which does three things that the adapter cannot. It reports
/// the process id before the runtime starts; it collects the exit code, which the debugging library would take from
/// a child of the adapter; and it kills the program when its pipe from the adapter closes, even after SIGKILL.
/// </summary>
internal sealed unsafe class KeptProgram : LaunchedProgram
{
    private const string Shell = "/bin/sh";
    private const int KilledExitCode = 137;

    // The client may have to open a window and start a login shell before the keeper runs.
    private const int StartMilliseconds = 30_000;
    private const int RefusalMilliseconds = 100;
    private const int ExitMilliseconds = 2000;

    // File 3 brings orders, 4 takes reports, and 5 saves standard error from the shell's own remarks.
    private const string Keeper = """
        exec 3<"$1" 4>"$2" 5>&2 2>/dev/null; inner=$3; shift 3; trap : INT QUIT TERM
        /bin/sh -c "$inner" keeper "$@"; echo $? >&4
        """;

    // An abandoned program still needs a reader for its terminal (6) and its standard error (7).
    private const string Inner = """
        echo $$ >&4; read -r go <&3 || exit; group=$1; shift
        below() { for list in /proc/$1/task/*/children; do read -r ids <$list; for id in $ids; do echo $id; below $id; done; done; }
        ( (trap '' HUP INT; if read -r keep <&3; then cat <&6 & cat <&7; else kill -KILL $(below $$) $$ $group; fi) >/dev/null 4>&- 5>&- & )
        exec "$@" 2>&5 3<&- 4>&- 5>&- 6<&- 7<&-
        """;

    private readonly ProgramStart _start;
    private readonly PseudoTerminal? _terminal;
    private readonly RuntimeHandshake? _handshake;
    private readonly Thread _watcher;
    private readonly List<int> _killed = [];
    private readonly int _keeper, _orders, _reports;
    private volatile bool _gone, _leftoversKilled;
    private volatile string? _refusal;

    public KeptProgram(ProgramStart start)
    {
        _start = start;
        Libc.Pipe(out int theirOrders, out _orders);
        Libc.Pipe(out _reports, out int theirReports);
        var command = KeeperCommand(theirOrders, theirReports);
        if (start.RunInTerminal != null)
        {
            start.RunInTerminal(command, reason => _refusal = reason);
        }
        else
        {
            _terminal = new PseudoTerminal(start.Output);
            ProcessTree.AdoptOrphans();
            _keeper = _terminal.Start(command, start.Folder, start.Environment);
            ProcessTree.ReapOrphans();
        }

        Id = AwaitId();
        Libc.close(theirOrders);
        Libc.close(theirReports);
        if (Id <= 0)
        {
            throw new DebugException(_refusal == null
                ? "The program did not start in its terminal."
                : "The editor did not open a terminal: " + _refusal);
        }
        _handshake = start.Attachment == null ? null : Host.Current.Handshake(Id);
        _handshake?.Begin(Id, start.Attachment!, () => Signal(Libc.SigKill));
        SendOrder();
        _terminal?.StartReading();
        _watcher = new Thread(Watch) { IsBackground = true };
        _watcher.Start();
    }

    public override int Id { get; }

    public override void Type(string keys) =>
        (_terminal ?? throw new DebugException("The program reads from the editor's terminal. Type there.")).Type(keys);

    public override void FlushOutput() => _terminal?.Flush();

    public override void RequestExit() => Signal(Libc.SigTerm);

    public override void Kill()
    {
        // In the client's terminal the program is not below the adapter, so its children can be found only through it.
        var children = _keeper == 0 && !_gone ? ProcessTree.Descendants(Id) : [];
        Signal(Libc.SigKill);
        children.ForEach(Host.Current.Kill);
        _watcher.Join(ExitMilliseconds);
        KillLeftovers();
    }

    public override void Abandon()
    {
        _gone = _leftoversKilled = true;
        SendOrder();
    }

    /// <summary>
    /// Ends whatever the program has left behind. It does so only once, because a restart has children of its own.
    /// </summary>
    private void KillLeftovers()
    {
        lock (_start)
        {
            if (_keeper != 0 && !_leftoversKilled)
            {
                _leftoversKilled = true;
                Libc.kill(-_keeper, Libc.SigKill);
                _killed.AddRange(ProcessTree.KillProgram());
            }
        }
    }

    private List<string> KeeperCommand(int orders, int reports)
    {
        string files = "/proc/" + Environment.ProcessId.ToString() + "/fd/";
        string group = _start.RunInTerminal == null ? "0" : "";
        List<string> command =
            [Shell, "-c", Keeper, "keeper", files + orders.ToString(), files + reports.ToString(), Inner, group];
        command.AddRange(_start.CommandForShell());
        return command;
    }

    private int AwaitId()
    {
        var reported = new Libc.PollFile { File = _reports, Wanted = Libc.Readable };
        for (int waited = 0; waited < StartMilliseconds && _refusal == null; waited += RefusalMilliseconds)
        {
            if (Libc.poll(&reported, 1, RefusalMilliseconds) > 0)
            {
                return ReadReport();
            }
        }
        return -1;
    }

    private void Signal(int signal)
    {
        if (!_gone)
        {
            Libc.kill(Id, signal);
        }
    }

    private void SendOrder()
    {
        byte newline = (byte)'\n';
        Libc.write(_orders, &newline, 1);
    }

    /// <summary>The next number from the keeper, or -1 if it has gone.</summary>
    private int ReadReport()
    {
        var line = new StringBuilder();
        for (byte b = 0; b != '\n';)
        {
            nint count = Libc.read(_reports, &b, 1);
            if (count > 0)
            {
                line.Append((char)b);
            }
            else if (count == 0 || Libc.Errno != Libc.Interrupted)
            {
                return -1;
            }
        }
        return int.Parse(line.ToString());
    }

    private void Watch()
    {
        int code = ReadReport();
        if (code < 0)
        {
            Signal(Libc.SigKill);
        }
        _gone = true;
        _handshake?.Cancel();
        _terminal?.Flush();
        if (!_start.KeepsChildren)
        {
            KillLeftovers();
        }
        if (_keeper == 0)
        {
            SendOrder();
        }
        RemoveEndpoints();
        _start.Exited(code < 0 ? KilledExitCode : code);
    }

    /// <summary>A runtime that is killed leaves its debugging pipes and diagnostic socket behind.</summary>
    private void RemoveEndpoints()
    {
        try
        {
            string folder = _start.Environment.GetValueOrDefault("TMPDIR", "/tmp");
            foreach (string prefix in new[] { "clr-debug-pipe", "dotnet-diagnostic" })
            {
                foreach (int id in _killed.Append(Id))
                {
                    Array.ForEach(Directory.GetFiles(folder, $"{prefix}-{id}-*"), File.Delete);
                }
            }
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException or ArgumentException)
        {
            // The files are only litter, and leaving them does no harm.
        }
    }
}
