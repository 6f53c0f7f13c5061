using System.Diagnostics;
using System.Runtime.InteropServices;
using Flightdeck.Adapter.Platform.Linux;
using Flightdeck.Adapter.Platform.Mac;
using Flightdeck.Adapter.Platform.Windows;

namespace Flightdeck.Adapter.Platform;

/// <summary>How to attach to a runtime as it starts.</summary>
/// <param name="Callback">Where the debugging library sends its callbacks.</param>
/// <param name="Met">Called once the runtime has been attached to and let go, on a thread that it may keep.</param>
/// <param name="Failed">Receives the reason why the runtime cannot be debugged, on any thread.</param>
internal sealed record Attachment(nint Callback, Action Met, Action<string> Failed);

/// <summary>What to start. The environment is complete, not a set of changes.</summary>
internal sealed record ProgramStart(List<string> Command, string Folder, Dictionary<string, string> Environment)
{
    /// <summary>Receives a category (stdout or stderr) and text, on any thread.</summary>
    public required Action<string, string> Output { get; init; }

    /// <summary>How to attach to the program's runtime. Null starts the program without attaching to it.</summary>
    public required Attachment? Attachment { get; init; }

    /// <summary>Receives the exit code, after the last output, on any thread.</summary>
    public required Action<int> Exited { get; init; }

    /// <summary>Whether the client ends the program's children, so that they may outlive the program.</summary>
    public bool KeepsChildren { get; init; }

    /// <summary>
    /// If set, runs a command in the client's terminal, which the program then uses instead of ours. It calls back if
    /// the client refuses.
    /// </summary>
    public Action<List<string>, Action<string>>? RunInTerminal { get; init; }

    /// <summary>
    /// The command for a shell to run. A shell drops variables such as Logging:LogLevel:Default, so env puts them back.
    /// </summary>
    public List<string> CommandForShell()
    {
        List<string> command = ["/usr/bin/env", "--"];
        int plain = command.Count;
        foreach (var variable in Environment)
        {
            if (!IsShellName(variable.Key))
            {
                command.Add(variable.Key + "=" + variable.Value);
            }
        }
        if (command.Count == plain)
        {
            return Command;
        }
        command.AddRange(Command);
        return command;
    }

    private static bool IsShellName(string name)
    {
        foreach (char c in name)
        {
            if (!char.IsAsciiLetterOrDigit(c) && c != '_')
            {
                return false;
            }
        }
        return name != "" && !char.IsAsciiDigit(name[0]);
    }
}

/// <summary>A program that the adapter started. It dies with the adapter unless it is abandoned first.</summary>
internal abstract class LaunchedProgram
{
    public abstract int Id { get; }

    public abstract void Type(string keys);

    /// <summary>Passes on whatever the program has written so far.</summary>
    public abstract void FlushOutput();

    /// <summary>Asks the program to shut down, as Ctrl+C or a service manager would.</summary>
    public abstract void RequestExit();

    /// <summary>Ends the program and its children, and returns when it has gone.</summary>
    public abstract void Kill();

    public abstract void Abandon();
}

/// <summary>Everything that depends on the operating system.</summary>
internal abstract class Host
{
    // A registration stops working once it is collected.
    private readonly List<PosixSignalRegistration> _signals = [];

    public static Host Current { get; } = OperatingSystem.IsWindows() ? new WindowsHost()
        : OperatingSystem.IsMacOS() ? new MacHost()
        : new LinuxHost();

    /// <summary>Starts a program with the debugger attached before any managed code runs.</summary>
    public abstract LaunchedProgram Launch(ProgramStart start);

    /// <summary>Attaches with the debugging library that belongs to the process's runtime.</summary>
    public abstract void Attach(int processId, nint callback);

    /// <summary>Prepares to meet the runtime of a process that has not yet started its debugging services.</summary>
    public abstract RuntimeHandshake Handshake(int processId);

    /// <summary>
    /// Lists the .NET processes, among a process and its descendants, that have a file of this name loaded.
    /// </summary>
    public virtual List<int> FindLoaders(int processId, string fileName) => [];

    public virtual bool IsRunning(int processId)
    {
        try
        {
            using var process = Process.GetProcessById(processId);
            return !process.HasExited;
        }
        catch (ArgumentException)
        {
            return false;
        }
    }

    public virtual void Kill(int processId)
    {
        try
        {
            using var process = Process.GetProcessById(processId);
            process.Kill();
        }
        catch (ArgumentException)
        {
            // The process has ended already.
        }
    }

    /// <summary>
    /// Starts a process that shares our output but survives the killing of our process tree, and returns its input.
    /// </summary>
    public virtual Stream StartIndependent(List<string> command, Action exited) =>
        throw new PlatformNotSupportedException();

    /// <summary>Calls back when the adapter is asked to end by a signal.</summary>
    public void OnTermination(Action end)
    {
        foreach (var signal in new[] { PosixSignal.SIGTERM, PosixSignal.SIGINT, PosixSignal.SIGHUP })
        {
            _signals.Add(PosixSignalRegistration.Create(signal, context =>
            {
                context.Cancel = true;
                end();
            }));
        }
    }
}
