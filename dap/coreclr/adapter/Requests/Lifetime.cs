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
    private HostedLaunch? _hosted;
    private int _attachedId;
    private volatile bool _configured;
    private bool _endReported;

    public bool IsOver { get; private set; }

    private Connection Client => session.Client;

    /// <summary>
    /// Runs after every request and event. The program waits at its first event until the client has set its
    /// breakpoints.
    /// </summary>
    public void Advance()
    {
        _hosted?.Advance();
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
        // A launched program dies with the adapter by itself, but an attached program has to be let go.
        Host.Current.OnTermination(session.Leave);
        Follow(debuggee);
        session.AfterResponse(() => Announce(id, "process " + id.ToString(), "attach"));
        // The client then restarts by attaching again.
        session.AfterResponse(() =>
            Client.Event("capabilities", new() { ["capabilities"] = new Json { ["supportsRestartRequest"] = false } }));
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
        Replace(launch, 1);
        return null;
    }

    /// <summary>
    /// Lets a running program shut down in good order. A stopped program could not do that, so it is killed.
    /// </summary>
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
        // A client may kill the adapter as soon as it has said goodbye.
        WarmStart.End();
        _hosted?.Dispose();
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
            if (_hosted != null)
            {
                Client.Output("important", "Any further .NET program that the host starts will wait for this debugger. "
                    + "Restart the host to end that.\n");
            }
        }
        return null;
    }

    public Json? Type(string keys)
    {
        _ = session.Running;
        (_program ?? throw new DebugException("The input of a program that was attached to is not ours to write."))
            .Type(keys);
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

    private void Replace(Json arguments, int attempt)
    {
        var launch = new LaunchArguments(arguments);
        _hosted?.Dispose();
        _program!.Kill();
        session.Runner!.Debuggee.End(null);
        Start(arguments, launch, attempt);
    }

    /// <summary>
    /// Tells the client that the process which was debugged until now has no stop, threads or modules any more.
    /// </summary>
    private void Withdraw(Runner runner)
    {
        if (runner.Stop is { } stop)
        {
            Client.Event("continued", new() { ["threadId"] = stop.Thread.Id, ["allThreadsContinued"] = true });
        }
        runner.Debuggee.Threads.ForEach(thread => ReportThread(thread.Id, false));
        runner.Debuggee.Modules.All.ForEach(module => ReportModule(module, false));
        session.References.Clear();
    }

    /// <summary>
    /// On a busy machine, a runtime whose debugger thread starts late can deadlock with it before loading its
    /// first module. None of that process's code has run by then, so the program is started again.
    /// </summary>
    private void RetryIfSilent(Debuggee debuggee, ManualResetEventSlim heard, Action retry)
    {
        // Until the client has configured it, the program is held on purpose.
        for (bool released = _configured; !heard.Wait(FirstModuleMilliseconds) && !debuggee.HasEnded;
            released = _configured)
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
        var options = new Options(arguments);
        launch.Warnings.ForEach(warning => Client.Output("important", warning + "\n"));
        if (launch.IsHosted)
        {
            var hosted = new HostedLaunch(
                session, launch, (id, name, stopAtEntry) => FollowHosted(arguments, attempt, id, name, stopAtEntry));
            _hosted = hosted;
            try
            {
                _program = Run(arguments, launch, null, code => session.Mailbox.Post(() => hosted.End(code)));
            }
            catch (DebugException)
            {
                hosted.Dispose();
                throw;
            }
            hosted.Begin(_program.Id);
        }
        else
        {
            _hosted = null;
            var debuggee = new Debuggee(session.Mailbox, options) { WasLaunched = true };
            var attachment = Prepare(debuggee, arguments, attempt, out var post);
            void Exited(int code) => post(new(EventKind.ProgramEnded) { Detail = code });
            _program = Run(arguments, launch, arguments.Flag("noDebug") ? null : attachment, Exited);
            Follow(debuggee);
        }
        _launch = arguments;
        session.AfterResponse(() => Announce(_program.Id, launch.Program, "launch"));
    }

    /// <summary>
    /// Lets go of the process that is being debugged, and prepares to debug another that the host has started.
    /// </summary>
    private Attachment FollowHosted(Json arguments, int attempt, int id, string name, bool stopAtEntry)
    {
        session.Runner?.Detach();
        var options = new Options(stopAtEntry ? arguments : new Json(arguments) { ["stopAtEntry"] = false });
        var debuggee = new Debuggee(session.Mailbox, options) { WasLaunched = true };
        var attachment = Prepare(debuggee, arguments, attempt, out _);
        Follow(debuggee);
        if (id != 0)
        {
            Announce(id, name, "launch");
        }
        return attachment;
    }

    /// <summary>
    /// From now on, sends the events of a starting runtime to the session thread. <paramref name="post"/> adds an event
    /// of the adapter's own.
    /// </summary>
    private Attachment Prepare(Debuggee debuggee, Json arguments, int attempt, out Action<DebugEvent> post)
    {
        var deliver = session.Mailbox.Listen();
        var heard = new ManualResetEventSlim(initialState: attempt == MaxStarts, spinCount: 0);
        bool isHosted = _hosted != null;
        post = debugEvent =>
        {
            // Only its host learns the exit code of a hosted process, so this event is all that tells of its end.
            debugEvent = isHosted && debugEvent.Kind == EventKind.ProcessExited ? new(EventKind.ProgramEnded) : debugEvent;
            if (debugEvent.Kind is EventKind.ModuleLoaded or EventKind.ProgramEnded)
            {
                heard.Set();
            }
            deliver(debugEvent);
        };
        void Met() => RetryIfSilent(debuggee, heard, () => Replace(arguments, attempt + 1));
        return new(ManagedCallback.Create(post), Met, reason =>
        {
            heard.Set();
            Client.Output("important", $"Cannot debug the program: {reason}\n");
            session.Mailbox.Post(() => session.Breakpoints.Explain(reason));
        });
    }

    private LaunchedProgram Run(Json arguments, LaunchArguments launch, Attachment? attachment, Action<int> exited)
    {
        bool colours = session.ClientCapabilities.Flag("supportsANSIStyling");
        EscapeFilter output = new(), errors = new();
        return Host.Current.Launch(new(launch.Command, launch.Folder, launch.Environment)
        {
            Attachment = attachment,
            Exited = exited,
            KeepsChildren = arguments.Flag("flightdeckKeepsChildren"),
            RunInTerminal = launch.InClientTerminal && session.ClientCapabilities.Flag("supportsRunInTerminalRequest")
                ? (command, refused) =>
                    Client.Request("runInTerminal", TerminalRequest(arguments, launch, command), refused)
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
    }

    private Json TerminalRequest(Json arguments, LaunchArguments launch, List<string> command) => new()
    {
        ["kind"] = arguments.Text("console") == "externalTerminal" ? "external" : "integrated",
        ["title"] = Path.GetFileName(launch.Program),
        ["cwd"] = session.Places.ForClient(launch.Folder),
        ["args"] = command,
        ["env"] = OperatingSystem.IsWindows() ? new Json() : launch.Changes, // see TerminalKeeper
    };

    private void Follow(Debuggee debuggee)
    {
        if (session.Runner != null)
        {
            Withdraw(session.Runner);
            session.Breakpoints.Explain(null);
        }
        _endReported = false;
        debuggee.ThreadChanged += ReportThread;
        debuggee.Logged += _log.Write;
        debuggee.ModuleChanged += ReportModule;
        session.Runner = new Runner(debuggee, session.Breakpoints, session.Exceptions, Client);
        session.Sources.Follow(session.Runner);
        session.Runner.Stopped += stop =>
        {
            _program?.FlushOutput();
            _log.Flush();
            MotionRequests.Announce(Client, stop);
            WarmStart.NoteStop();
        };
    }

    private void Announce(int id, string name, string method) =>
        Client.Event("process",
            new() { ["name"] = name, ["systemProcessId"] = id, ["isLocalProcess"] = true, ["startMethod"] = method });

    private void ReportModule(Module module, bool loaded)
    {
        if (!module.IsExpression)
        {
            Client.Event("module",
                new() { ["reason"] = loaded ? "new" : "removed", ["module"] = StackRequests.Describe(module) });
        }
    }

    private void ReportThread(int id, bool started) =>
        Client.Event("thread", new() { ["reason"] = started ? "started" : "exited", ["threadId"] = id });
}
