using Flightdeck.Adapter.Control;

namespace Flightdeck.Adapter.Requests;

/// <summary>The requests that move the program.</summary>
internal sealed class MotionRequests(Session session)
{
    public static void Announce(Connection client, Stop stop) => client.Event("stopped", new()
    {
        ["reason"] = stop.Reason,
        ["threadId"] = stop.Thread.Id,
        ["allThreadsStopped"] = true,
        ["hitBreakpointIds"] = stop.Breakpoints,
        ["text"] = stop.Text,
    });

    public Json Continue()
    {
        if (session.Running.Stop != null)
        {
            session.Running.Continue();
            session.References.Clear();
        }
        return new() { ["allThreadsContinued"] = true };
    }

    public Json? Pause()
    {
        session.Running.Pause();
        return null;
    }

    public Json? Step(Json arguments, StepKind kind)
    {
        var target = arguments.Number("targetId") is > 0 ? session.References.Get<CallSite>(arguments, "targetId") : null;
        session.Running.BeginStep(session.Thread(arguments), kind, target);
        session.References.Clear();
        return null;
    }

    public Json? RunTo(Json arguments)
    {
        _ = session.Stop;
        session.Running.RunTo(new Breakpoint(0, session.Places.Path(arguments), [])
        {
            Line = session.Places.Line(arguments),
            Column = session.Places.Column(arguments),
        });
        session.References.Clear();
        return null;
    }

    public Json StepInTargets(Json arguments)
    {
        var frame = session.References.Get<StackRow>(arguments, "frameId").Frame;
        var calls = frame is { Depth: 0, IsSteppable: true } ? CallSite.Ahead(frame) : [];
        calls.RemoveAll(call => call.Callee.Definition is { Module.IsSteppable: false, IsOverridable: false } callee
            && !session.Running.Debuggee.Libraries.MayGetSymbols(callee.Module));
        return new()
        {
            ["targets"] = calls.ConvertAll(call =>
                new Json { ["id"] = session.References.Add(call), ["label"] = TypeNames.Method(call.Callee.Definition) }),
        };
    }

    public Json GotoTargets(Json arguments)
    {
        string path = session.Places.Path(arguments);
        var statements = session.Stop.Thread.Debuggee.Modules.All
            .SelectMany(module => Placement.Documents(module, path, session.Places.Sources))
            .SelectMany(document =>
                Placement.At(document, session.Places.Line(arguments), session.Places.Column(arguments)))
            .ToList();
        return new()
        {
            ["targets"] = statements.Take(1).Select(first =>
                session.Places.Spanning(first,
                    new() { ["id"] = session.References.Add(statements), ["label"] = $"Line {first.Line}" })).ToList(),
        };
    }

    public Json? Goto(Json arguments)
    {
        var thread = session.Thread(arguments);
        var statement = session.References.Get<List<Statement>>(arguments, "targetId")
            .Find(candidate => candidate.Method.Module == thread.Top.Method?.Module
                && candidate.Method.Handle == thread.Top.Method.Handle)
            ?? throw new DebugException("The next statement must be in the method that is running.");
        if (statement.Method != thread.Top.Method)
        {
            session.Running.JumpToNewCode(thread, statement);
            session.References.Clear();
            return null;
        }
        var stop = session.Running.Jump(thread, statement);
        session.References.Clear();
        session.AfterResponse(() => Announce(session.Client, stop));
        return null;
    }
}
