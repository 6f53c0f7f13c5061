using System.IO.Pipes;

namespace Flightdeck.Adapter.Platform.Windows;

/// <summary>
/// Starts a program in the client's terminal. A process can have only its parent's console, so the terminal runs a
/// second copy of the adapter, the keeper, which creates the program suspended and then waits for its end. The program's
/// environment goes through a pipe, so that its startup hooks are not loaded into the keeper.
/// </summary>
internal sealed unsafe class TerminalKeeper : IDisposable
{
    public const string Flag = "--keep";

    // The client may have to open a window and start a shell before the keeper runs.
    private const int StartMilliseconds = 30_000;
    private const byte TakenOver = 1, Interrupt = 2;

    private readonly string _name = $"flightdeck-keeper-{Guid.NewGuid():N}";
    private readonly NamedPipeServerStream _pipe;

    public TerminalKeeper() => _pipe = new(
        _name, PipeDirection.InOut, 1, PipeTransmissionMode.Byte, PipeOptions.Asynchronous | PipeOptions.CurrentUserOnly);

    /// <summary>Runs in the keeper, and returns the program's exit code.</summary>
    public static int Keep(string pipeName)
    {
        const int CtrlC = 0;
        Console.CancelKeyPress += (_, key) => key.Cancel = true; // it is meant for the program
        using var pipe = new NamedPipeClientStream(".", pipeName, PipeDirection.InOut);
        pipe.Connect(StartMilliseconds);
        BinaryReader orders = new(pipe);
        BinaryWriter reports = new(pipe);
        Kernel32.Started program;
        try
        {
            nint input = OpenConsole("CONIN$"), output = OpenConsole("CONOUT$");
            string[] texts = [orders.ReadString(), orders.ReadString(), orders.ReadString()];
            program = SuspendedProcess.Create(texts, [input, output, output], ownGroup: false);
        }
        catch (DebugException failure)
        {
            reports.Write(failure.Message);
            return 1;
        }
        reports.Write("");
        reports.Write(program.ProcessId);
        reports.Write(program.ThreadId);
        if (pipe.ReadByte() != TakenOver)
        {
            _ = Kernel32.TerminateProcess(program.Process, 1);
        }
        while (pipe.ReadByte() == Interrupt)
        {
            _ = Kernel32.GenerateConsoleCtrlEvent(CtrlC, 0);
        }
        return Kernel32.AwaitExitCode(program.Process);
    }

    /// <summary>Has the terminal create the program, and returns it suspended.</summary>
    public Kernel32.Started Start(ProgramStart start)
    {
        const int ProcessRights = 0x101101, ResumeRight = 0x2; // to wait for it, read its exit code, and put it in a job
        string? refusal = null;
        var patience = new CancellationTokenSource(StartMilliseconds);
        start.RunInTerminal!([Environment.ProcessPath!, typeof(TerminalKeeper).Assembly.Location, Flag, _name], reason =>
        {
            refusal = reason;
            patience.Cancel();
        });
        try
        {
            _pipe.WaitForConnectionAsync(patience.Token).GetAwaiter().GetResult();
            Array.ForEach(SuspendedProcess.Describe(start), new BinaryWriter(_pipe).Write);
            var reports = new BinaryReader(_pipe);
            if (reports.ReadString() is not "" and var failure)
            {
                throw new DebugException(failure);
            }
            var program = new Kernel32.Started { ProcessId = reports.ReadInt32(), ThreadId = reports.ReadInt32() };
            program.Process = Kernel32.Check(Kernel32.OpenProcess(ProcessRights, 0, program.ProcessId), "open the program");
            program.Thread = Kernel32.Check(Kernel32.OpenThread(ResumeRight, 0, program.ThreadId), "open its thread");
            _pipe.WriteByte(TakenOver);
            return program;
        }
        catch (Exception failure) when (failure is OperationCanceledException or IOException)
        {
            throw new DebugException(refusal == null
                ? "The program did not start in its terminal."
                : "The editor did not open a terminal: " + refusal);
        }
    }

    /// <summary>Presses Ctrl+C in the terminal, and reports whether it could.</summary>
    public bool TryInterrupt()
    {
        try
        {
            _pipe.WriteByte(Interrupt);
            return true;
        }
        catch (Exception failure) when (failure is IOException or ObjectDisposedException)
        {
            return false;
        }
    }

    /// <summary>Lets the keeper end with the program.</summary>
    public void Dispose() => _pipe.Dispose();

    private static nint OpenConsole(string device)
    {
        const int ReadAndWrite = unchecked((int)0xC0000000), Shared = 3, Existing = 3, Inherited = 1;
        fixed (char* name = device)
        {
            nint handle = Kernel32.CreateFileW(name, ReadAndWrite, Shared, 0, Existing, 0, 0);
            Kernel32.Check(handle + 1, "open the terminal"); // a failure gives -1
            _ = Kernel32.SetHandleInformation(handle, Inherited, Inherited);
            return handle;
        }
    }
}
