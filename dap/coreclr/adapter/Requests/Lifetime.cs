using Flightdeck.Adapter.Control;
using Flightdeck.Adapter.Platform;

namespace Flightdeck.Adapter.Requests;

/// <summary>Starts and ends programs, and tells the client what happens to them.</summary>
internal sealed class Lifetime(Session session)
{
    // A runtime's first module loads within milliseconds, and starting again too soon costs only time.
    private const int FirstModuleMilliseconds = 3000;
    private const int MaxStarts = 3;

    private readonly DebugLog _log = new(session.Client);
    private Json? _launch;
    private LaunchedProgram? _program;
    private int _attachedId;
    private volatile bool _configured;
    private bool _endReported;

    public bool IsOver { get; private set; }

    private Connection Client => session.Client;

    /// <summary>Runs after every request and event. The program waits at its first event until the client has set its breakpoints.</summary>
    public void Advance()
    {
        if (_configured)
        {
            session.Runner?.Advance();
        }
        if (session.Runner?.Debuggee is { HasEnded: true } ended && _configured && !_endReported)
        {
            _endReported = true;
            _log.Flush();
            if (ended.ExitCode is int code)
            {
                Client.Event("exited", new() { ["exitCode"] = code });
            }
            Client.Event("terminated");
        }
    }

    public Json Initialize(Json arguments)
    {
        session.ClientCapabilities = arguments;
        session.Places.UsesUris = arguments.Text("pathFormat") == "uri";
        session.Places.LineShift = arguments.Flag("linesStartAt1", true) ? 0 : 1;
        session.Places.ColumnShift = arguments.Flag("columnsStartAt1", true) ? 0 : 1;
        return Capabilities.Describe();
    }

    public Json? Launch(Json arguments)
    {
        RefuseSecond();
        Start(arguments, new LaunchArguments(arguments), 1);
        session.AfterResponse(() => Client.Event("initialized"));
        return null;
    }

    public Json? Attach(Json arguments)
    {
        RefuseSecond();
        int id = AttachTarget.Find(arguments);
        var debuggee = new Debuggee(session.Mailbox, new Options(arguments));
        Host.Current.Attach(id, ManagedCallback.Create(session.Mailbox.Listen()));
        _attachedId = id;
        // A launched program dies with the adapter by itself, but this one has to be let go.
        Host.Current.OnTermination(session.Leave);
        Follow(debuggee, id, "process " + id.ToString(), "attach");
        // The client then restarts by attaching again.
        session.AfterResponse(() => Client.Event("capabilities", new() { ["capabilities"] = new Json { ["supportsRestartRequest"] = false } }));
        session.AfterResponse(() => Client.Event("initialized"));
        return null;
    }

    public Json? ConfigurationDone()
    {
        _configured = true;
        return null;
    }

    public Json? Restart(Json arguments)
    {
        var launch = _launch == null ? throw new DebugException("Only a launched program can be restarted.")
            : arguments.Object("arguments") is { Count: > 0 } newer ? newer : _launch;
        var checkedLaunch = new LaunchArguments(launch);
        if (session.Runner!.Stop is { } stop)
        {
            Client.Event("continued", new() { ["threadId"] = stop.Thread.Id, ["allThreadsContinued"] = true });
        }
        Replace(launch, checkedLaunch, 1);
        return null;
    }

    /// <summary>Lets a running program shut down in good order. A stopped one could not, so it is killed.</summary>
    public Json? Terminate()
    {
        if (_program != null && _configured && session.Runner!.Stop == null)
        {
            _program.RequestExit();
        }
        else
        {
            Kill();
        }
        return null;
    }

    public Json? Disconnect(Json arguments)
    {
        bool terminate = arguments.Flag("terminateDebuggee", _program != null);
        IsOver = _configured = true;
        WarmStart.End();
        if (session.Runner is not { Debuggee.HasEnded: false } runner)
        {
            return null;
        }
        if (terminate)
        {
            Kill();
            runner.Debuggee.End(null);
        }
        else
        {
            runner.Detach();
            _program?.Abandon();
        }
        return null;
    }

    public Json? Type(string keys)
    {
        _ = session.Running;
        (_program ?? throw new DebugException("The input of a program that was attached to is not ours to write.")).Type(keys);
        return null;
    }

    private void RefuseSecond()
    {
        if (session.Runner != null)
        {
            throw new DebugException("This session already has a program.");
        }
    }

    private void Kill()
    {
        _program?.Kill();
        if (_attachedId != 0 && !session.Runner!.Debuggee.HasEnded)
        {
            Host.Current.Kill(_attachedId);
        }
    }

    private void Replace(Json arguments, LaunchArguments launch, int attempt)
    {
        _program!.Kill();
        session.Runner!.Debuggee.Threads.ForEach(thread => ReportThread(thread.Id, false));
        session.Runner.Debuggee.End(null);
        session.References.Clear();
        Start(arguments, launch, attempt);
    }

    /// <summary>
    /// On a busy machine, a runtime whose debugger thread starts late can deadlock with it before loading its
    /// first module. None of the program has run by then, so it is started again.
    /// </summary>
    private void RetryIfSilent(Debuggee debuggee, ManualResetEventSlim heard, Action retry)
    {
        // Until the client has configured it, the program is held on purpose.
        for (bool released = _configured; !heard.Wait(FirstModuleMilliseconds); released = _configured)
        {
            bool overdue = released;
            session.Mailbox.Post(() =>
            {
                if (overdue && !heard.IsSet && !debuggee.HasEnded)
                {
                    retry();
                    session.SendDeferred();
                }
            });
        }
    }

    private void Start(Json arguments, LaunchArguments launch, int attempt)
    {
        var debuggee = new Debuggee(session.Mailbox, new Options(arguments)) { WasLaunched = true };
        var deliver = session.Mailbox.Listen();
        var heard = new ManualResetEventSlim(initialState: attempt == MaxStarts, spinCount: 0);
        Action<DebugEvent> post = debugEvent =>
        {
            if (debugEvent.Kind is EventKind.ModuleLoaded or EventKind.ProgramEnded)
            {
                heard.Set();
            }
            deliver(debugEvent);
        };
        bool colours = session.ClientCapabilities.Flag("supportsANSIStyling");
        EscapeFilter output = new(), errors = new();
        _program = Host.Current.Launch(new(launch.Command, launch.Folder, launch.Environment)
        {
            Callback = arguments.Flag("noDebug") ? 0 : ManagedCallback.Create(post),
            Met = () => RetryIfSilent(debuggee, heard, () => Replace(arguments, launch, attempt + 1)),
            Exited = code => post(new(EventKind.ProgramEnded) { Detail = code }),
            RunInTerminal = launch.InClientTerminal && session.ClientCapabilities.Flag("supportsRunInTerminalRequest")
                ? (command, refused) => Client.Request("runInTerminal", TerminalRequest(arguments, launch, command), refused)
                : null,
            Output = (category, text) =>
            {
                if ((colours ? text : (category == "stdout" ? output : errors).Filter(text)) is not "" and var shown)
                {
                    Client.Output(category, shown);
                    _log.Printed(shown);
                }
            },
        });
        _launch = arguments;
        Follow(debuggee, _program.Id, launch.Program, "launch");
    }

    private Json TerminalRequest(Json arguments, LaunchArguments launch, List<string> command) => new()
    {
        ["kind"] = arguments.Text("console") == "externalTerminal" ? "external" : "integrated",
        ["title"] = Path.GetFileName(launch.Program),
        ["cwd"] = session.Places.ForClient(launch.Folder),
        ["args"] = command,
        ["env"] = launch.Changes,
    };

    private void Follow(Debuggee debuggee, int id, string name, string method)
    {
        _endReported = false;
        session.Places.Sources = debuggee.Options.Sources;
        debuggee.ThreadChanged += ReportThread;
        debuggee.Logged += _log.Write;
        debuggee.ModuleChanged += (module, loaded) =>
        {
            if (!module.IsExpression)
            {
                Client.Event("module", new() { ["reason"] = loaded ? "new" : "removed", ["module"] = StackRequests.Describe(module) });
            }
        };
        session.Runner = new Runner(debuggee, session.Breakpoints, session.Exceptions, Client);
        session.Runner.Stopped += stop =>
        {
            _program?.FlushOutput();
            _log.Flush();
            MotionRequests.Announce(Client, stop);
        };
        session.AfterResponse(() => Client.Event("process", new() { ["name"] = name, ["systemProcessId"] = id, ["isLocalProcess"] = true, ["startMethod"] = method }));
    }

    private void ReportThread(int id, bool started) => Client.Event("thread", new() { ["reason"] = started ? "started" : "exited", ["threadId"] = id });
}
