using System.IO.Pipes;

namespace Flightdeck.Adapter.Platform.Windows;

/// <summary>A program that starts suspended, until the handshake is ready, in a job that dies with the adapter.</summary>
internal sealed unsafe class JobProgram : PipedProgram
{
    private const int CtrlBreak = 1, KillOnClose = 0x2000, Utf8 = 65001;

    private readonly nint _job, _process;
    private readonly TerminalKeeper? _keeper;
    private volatile bool _leavesChildren;

    public JobProgram(ProgramStart start)
        : base(start)
    {
        _leavesChildren = start.KeepsChildren;
        _job = Kernel32.Check(Kernel32.CreateJobObjectW(0, null), "create a job");
        Limit(KillOnClose);
        _keeper = start.RunInTerminal == null ? null : new();
        AnonymousPipeServerStream[] pipes =
            _keeper == null ? [Pipe(PipeDirection.Out), Pipe(PipeDirection.In), Pipe(PipeDirection.In)] : [];
        var started = _keeper?.Start(start) ?? StartPiped(start, pipes);
        (Id, _process) = (started.ProcessId, started.Process);
        Kernel32.Check(Kernel32.AssignProcessToJobObject(_job, _process), "put the program in a job");
        Stream[] streams = _keeper == null ? [.. pipes] : [Stream.Null, Stream.Null, Stream.Null];
        Follow(streams[0], streams[1], streams[2]);
        _ = Kernel32.ResumeThread(started.Thread);
        _ = Kernel32.CloseHandle(started.Thread);
    }

    public override int Id { get; }

    public override void Type(string keys) => base.Type(
        _keeper == null ? keys : throw new DebugException("The program reads from the editor's terminal. Type there."));

    public override void RequestExit()
    {
        bool asked = _keeper?.TryInterrupt() ?? (SharesConsole() && Kernel32.GenerateConsoleCtrlEvent(CtrlBreak, Id) != 0);
        if (!asked)
        {
            KillTree();
        }
    }

    public override void Abandon()
    {
        _leavesChildren = true;
        Limit(0);
    }

    protected override void KillTree() => _ = Kernel32.TerminateJobObject(_job, 1);

    protected override int AwaitExitCode()
    {
        int code = Kernel32.AwaitExitCode(_process);
        if (!_leavesChildren)
        {
            KillTree();
        }
        _keeper?.Dispose();
        return code;
    }

    private static AnonymousPipeServerStream Pipe(PipeDirection direction) =>
        new(direction, HandleInheritability.Inheritable);

    private static Kernel32.Started StartPiped(ProgramStart start, AnonymousPipeServerStream[] pipes)
    {
        // The program inherits the adapter's console, and .NET encodes text for a pipe as the console would.
        _ = Kernel32.SetConsoleCP(Utf8);
        _ = Kernel32.SetConsoleOutputCP(Utf8);
        try
        {
            nint[] streams = Array.ConvertAll(pipes, pipe => pipe.ClientSafePipeHandle.DangerousGetHandle());
            return SuspendedProcess.Create(SuspendedProcess.Describe(start), streams, ownGroup: true);
        }
        finally
        {
            Array.ForEach(pipes, pipe => pipe.DisposeLocalCopyOfClientHandle());
        }
    }

    /// <summary>A program with windows has no console, and so cannot be interrupted.</summary>
    private bool SharesConsole()
    {
        const int Most = 1024;
        int* ids = stackalloc int[Most];
        int count = Kernel32.GetConsoleProcessList(ids, Most);
        return count <= Most && new ReadOnlySpan<int>(ids, count).Contains(Id);
    }

    private void Limit(int flags)
    {
        // The layout of JOBOBJECT_EXTENDED_LIMIT_INFORMATION.
        const int ExtendedLimits = 9, Size = 144, FlagsOffset = 16;
        byte* limits = stackalloc byte[Size];
        *(int*)(limits + FlagsOffset) = flags;
        Kernel32.Check(Kernel32.SetInformationJobObject(_job, ExtendedLimits, limits, Size), "limit a job");
    }
}
