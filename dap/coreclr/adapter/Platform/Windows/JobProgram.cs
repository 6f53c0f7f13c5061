using System.IO.Pipes;
using System.Text.RegularExpressions;

namespace Flightdeck.Adapter.Platform.Windows;

/// <summary>A program that starts suspended, until the handshake is ready, in a job that dies with the adapter.</summary>
internal sealed unsafe class JobProgram : PipedProgram
{
    private const int Suspended = 0x4, OwnGroup = 0x200, UnicodeEnvironment = 0x400, UseStandardHandles = 0x100;
    private const int CtrlBreak = 1, KillOnClose = 0x2000;

    private readonly nint _job, _process;
    private volatile bool _abandoned;

    public JobProgram(ProgramStart start)
        : base(start)
    {
        _job = Kernel32.Check(Kernel32.CreateJobObjectW(0, null), "create a job");
        Limit(KillOnClose);
        AnonymousPipeServerStream input = Pipe(PipeDirection.Out);
        AnonymousPipeServerStream output = Pipe(PipeDirection.In);
        AnonymousPipeServerStream errors = Pipe(PipeDirection.In);
        var started = Create(start, new()
        {
            Size = sizeof(Kernel32.Startup),
            Flags = UseStandardHandles,
            Input = input.ClientSafePipeHandle.DangerousGetHandle(),
            Output = output.ClientSafePipeHandle.DangerousGetHandle(),
            Errors = errors.ClientSafePipeHandle.DangerousGetHandle(),
        });
        Array.ForEach([input, output, errors], pipe => pipe.DisposeLocalCopyOfClientHandle());
        (Id, _process) = (started.ProcessId, started.Process);
        Kernel32.Check(Kernel32.AssignProcessToJobObject(_job, _process), "put the program in a job");
        Follow(input, output, errors);
        _ = Kernel32.ResumeThread(started.Thread);
        _ = Kernel32.CloseHandle(started.Thread);
    }

    public override int Id { get; }

    public override void RequestExit()
    {
        // The program cannot be asked to end, because it shares no console with the adapter.
        if (Kernel32.GenerateConsoleCtrlEvent(CtrlBreak, Id) == 0)
        {
            KillTree();
        }
    }

    public override void Abandon()
    {
        _abandoned = true;
        Limit(0);
    }

    protected override void KillTree() => _ = Kernel32.TerminateJobObject(_job, 1);

    protected override int AwaitExitCode()
    {
        int code = 1;
        _ = Kernel32.WaitForSingleObject(_process, Kernel32.Forever);
        _ = Kernel32.GetExitCodeProcess(_process, &code);
        if (!_abandoned)
        {
            KillTree();
        }
        return code;
    }

    private static AnonymousPipeServerStream Pipe(PipeDirection direction) =>
        new(direction, HandleInheritability.Inheritable);

    /// <summary>Backslashes are special only before a quote, which includes the closing one.</summary>
    private static string Quote(string word) =>
        '"' + Regex.Replace(word, @"(\\*)(""|\z)", found => found.Groups[1].Value + found.Groups[1].Value
            + found.Groups[2].Value.Replace("\"", "\\\"")) + '"';

    private static Kernel32.Started Create(ProgramStart start, Kernel32.Startup startup)
    {
        // If two names differ only in case, the later one is the launch's own.
        var variables = new SortedDictionary<string, string>(StringComparer.OrdinalIgnoreCase);
        foreach (var variable in start.Environment)
        {
            variables[variable.Key] = variable.Value;
        }
        Kernel32.Started started = default;
        fixed (char* line = (string.Join(' ', start.Command.Select(Quote)) + '\0').ToCharArray())
        fixed (char* environment =
            string.Concat(variables.Select(variable => variable.Key + "=" + variable.Value + '\0')), folder = start.Folder)
        {
            Kernel32.Check(Kernel32.CreateProcessW(null, line, 0, 0, 1, Suspended | OwnGroup | UnicodeEnvironment,
                environment, folder, &startup, &started), "start " + start.Command[0]);
        }
        return started;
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
