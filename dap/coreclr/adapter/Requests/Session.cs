using Flightdeck.Adapter.Control;

namespace Flightdeck.Adapter.Requests;

/// <summary>One conversation with a client: the loop of the session thread, and the state that requests share.</summary>
internal sealed class Session
{
    // If the session thread is stuck in the runtime this long after the client has gone, the adapter exits anyway.
    private const int ShutdownMilliseconds = 15_000;

    private readonly Lifetime _lifetime;
    private readonly BreakpointRequests _breakpoints;
    private readonly EditRequests _edits;
    private readonly MotionRequests _motion;
    private readonly StackRequests _stack;
    private readonly ValueRequests _values;
    private readonly List<Action> _afterResponse = [];

    /// <summary>
    /// The requests so far, for as long as they may have to be handed over. The reader thread owns this list.
    /// </summary>
    private List<string>? _opening = [];
    private bool _mayHandOver;

    public Session(Connection client)
    {
        Client = client;
        Places = new(this);
        Sources = new(this);
        _lifetime = new(this);
        _breakpoints = new(this);
        _edits = new(this);
        _motion = new(this);
        _stack = new(this);
        _values = new(this);
    }

    public Connection Client { get; }

    /// <summary>What the client has said of itself in its initialize request.</summary>
    public Json ClientCapabilities { get; set; } = [];

    public Mailbox Mailbox { get; } = new();

    public BreakpointSet Breakpoints { get; } = new();

    public ExceptionFilters Exceptions { get; } = new();

    public References References { get; } = new();

    public Places Places { get; }

    public SourceRequests Sources { get; }

    /// <summary>The runner, which is null until launch or attach.</summary>
    public Runner? Runner { get; set; }

    public Runner Running => Runner is { Debuggee.HasEnded: false } runner
        ? runner
        : throw new DebugException("No program is being debugged.");

    public Stop Stop => Running.Stop ?? throw new DebugException("The program is running. Pause it first.");

    /// <summary>The stopped thread that a request names.</summary>
    public DebugThread Thread(Json arguments) =>
        arguments.Number("threadId") is int id ? Stop.Thread.Debuggee.Thread(id) : Stop.Thread;

    /// <summary>Puts off an event until the current request has been answered.</summary>
    public void AfterResponse(Action action) => _afterResponse.Add(action);

    public void SendDeferred()
    {
        _afterResponse.ForEach(action => action());
        _afterResponse.Clear();
    }

    public int Run(bool mayHandOver)
    {
        _mayHandOver = mayHandOver;
        new Thread(Read) { IsBackground = true }.Start();
        while (!_lifetime.IsOver)
        {
            try
            {
                object next = Mailbox.Take();
                (next as Action)?.Invoke();
                if (next is DebugEvent debugEvent)
                {
                    Runner?.Debuggee.Receive(debugEvent);
                }
            }
            catch (Exception failure)
            {
                Client.Output("console", $"The debug adapter failed: {failure}\n");
            }
            _lifetime.Advance();
        }
        return 0;
    }

    public void Leave()
    {
        Mailbox.Post(() => _lifetime.Disconnect([]), Urgency.End);
        AwaitExit();
    }

    private static Urgency UrgencyOf(object? command) => command switch
    {
        "disconnect" or "terminate" or "restart" => Urgency.End,
        "continue" or "next" or "stepIn" or "stepOut" or "goto" or "flightdeck/runTo" or "pause" => Urgency.Motion,
        _ => Urgency.None,
    };

    private static void AwaitExit()
    {
        System.Threading.Thread.Sleep(ShutdownMilliseconds);
        Environment.Exit(1);
    }

    private void Read()
    {
        try
        {
            while (Client.Receive() is { } text)
            {
                Accept(text);
            }
        }
        catch (Exception failure) when (failure is IOException or InvalidDataException)
        {
            Client.Output("console", $"The debug adapter cannot read its input: {failure.Message}.\n");
        }
        Leave();
    }

    private void Accept(string text)
    {
        try
        {
            if (JsonReader.Parse(text) is var message && message.Member("type") is "request")
            {
                _opening?.Add(text);
                if (_opening == null || message.Member("command") is not ("launch" or "attach"))
                {
                    Mailbox.Post(() => Answer(message), UrgencyOf(message.Member("command")));
                }
                else
                {
                    Open(message, _opening);
                }
            }
            else if (message.Member("type") is "response")
            {
                Client.Answered(message);
            }
        }
        catch (FormatException failure)
        {
            Client.Output("console", $"The debug adapter ignored a message: {failure.Message}.\n");
        }
    }

    /// <summary>
    /// Takes the request that starts the debugging. It may pass the whole conversation to another adapter.
    /// </summary>
    private void Open(Json request, List<string> opening)
    {
        if (request.Member("arguments") is Json arguments && PipeTransport.IsAskedFor(arguments))
        {
            try
            {
                new PipeTransport(Client, request).Run(opening);
            }
            catch (DebugException failure)
            {
                opening.RemoveAt(opening.Count - 1);
                Client.Respond(request, null, failure.Message);
            }
            return;
        }
        if (_mayHandOver && request.Member("command") is "attach")
        {
            Relay.HandOver(Client, opening);
            AwaitExit();
        }
        _opening = null;
        Mailbox.Post(() => Answer(request));
    }

    private void Answer(Json request)
    {
        try
        {
            if (request.Member("command") is "source")
            {
                Sources.Answer(request);
                return;
            }
            Client.Respond(request, Dispatch(request.RequiredText("command"), request.Object("arguments")));
            SendDeferred();
        }
        catch (Exception failure)
        {
            Client.Respond(request, null,
                failure is DebugException ? failure.Message : $"The debug adapter failed: {failure}");
        }
        _afterResponse.Clear();
    }

    private Json? Dispatch(string command, Json arguments) => command switch
    {
        "initialize" => _lifetime.Initialize(arguments),
        "launch" => _lifetime.Launch(arguments),
        "attach" => _lifetime.Attach(arguments),
        "configurationDone" => _lifetime.ConfigurationDone(),
        "restart" => _lifetime.Restart(arguments),
        "terminate" => _lifetime.Terminate(),
        "disconnect" => _lifetime.Disconnect(arguments),
        "flightdeck/input" => _lifetime.Type(arguments.RequiredText("text")),
        "setBreakpoints" => _breakpoints.SetInSource(arguments),
        "setFunctionBreakpoints" => _breakpoints.SetOnFunctions(arguments),
        "setExceptionBreakpoints" => _breakpoints.SetOnExceptions(arguments),
        "breakpointLocations" => _breakpoints.Locations(arguments),
        "continue" => _motion.Continue(),
        "next" => _motion.Step(arguments, StepKind.Over),
        "stepIn" => _motion.Step(arguments, StepKind.Into),
        "stepOut" => _motion.Step(arguments, StepKind.Out),
        "pause" => _motion.Pause(),
        "stepInTargets" => _motion.StepInTargets(arguments),
        "gotoTargets" => _motion.GotoTargets(arguments),
        "goto" => _motion.Goto(arguments),
        "flightdeck/runTo" => _motion.RunTo(arguments),
        "flightdeck/beginEdit" => _edits.Begin(arguments),
        "flightdeck/applyEdit" => _edits.Apply(arguments),
        "flightdeck/endEdit" => _edits.End(),
        "threads" => _stack.Threads(),
        "stackTrace" => _stack.StackTrace(arguments),
        "modules" => _stack.Modules(arguments),
        "flightdeck/fetched" => Sources.Fetched(arguments),
        "exceptionInfo" => _stack.ExceptionInfo(arguments),
        "scopes" => Scopes(arguments),
        "variables" => _values.Variables(arguments),
        "setVariable" => _values.SetVariable(arguments),
        "setExpression" => _values.SetExpression(arguments),
        "evaluate" when Runner?.Stop == null && arguments.Text("context") == "repl" =>
            TypeLine(arguments.RequiredText("expression")),
        "evaluate" => _values.Evaluate(arguments),
        "completions" => _values.Completions(arguments),
        _ => throw new DebugException($"The request \"{command}\" is not supported."),
    };

    /// <summary>
    /// A client asks for the scopes of the frame that the user has selected, so that is when its source is wanted.
    /// </summary>
    private Json Scopes(Json arguments)
    {
        var scopes = _values.Scopes(arguments);
        if (arguments.Number("frameId") is > 0)
        {
            Sources.Show(References.Get<StackRow>(arguments, "frameId").Frame);
        }
        return scopes;
    }

    /// <summary>While the program runs, the debug console is its keyboard.</summary>
    private Json TypeLine(string line)
    {
        _lifetime.Type(line + "\n");
        return new() { ["result"] = "", ["variablesReference"] = 0 };
    }
}
