using Flightdeck.Adapter.Control;

namespace Flightdeck.Adapter.Requests;

/// <summary>The requests about threads, their stacks and their exceptions, and about modules.</summary>
internal sealed class StackRequests(Session session)
{
    // This limits a client that asks for all frames, because a stack that has overflowed has hundreds of thousands.
    private const int MaxFrames = 10_000;

    public static Json Describe(Module module) => new()
    {
        ["id"] = module.Id,
        ["name"] = module.Name,
        ["path"] = module.Path,
        ["isOptimized"] = module.IsOptimised,
        ["isUserCode"] = module.IsUserCode,
        ["symbolStatus"] = module.SymbolStatus,
    };

    public Json Modules(Json arguments)
    {
        var modules = session.Runner?.Debuggee.Modules.All.FindAll(module => !module.IsExpression) ?? [];
        var page = modules.Skip(arguments.Number("startModule") ?? 0)
            .Take(arguments.Number("moduleCount") is > 0 and int count ? count : int.MaxValue);
        return new() { ["modules"] = page.Select(Describe).ToList(), ["totalModules"] = modules.Count };
    }

    public Json Threads()
    {
        var threads = session.Runner?.Debuggee is { Threads.Count: > 0 } debuggee && debuggee.Hold()
            ? debuggee.Threads
            : [];
        return new()
        {
            ["threads"] = threads.ConvertAll(thread =>
                new Json { ["id"] = thread.Id, ["name"] = Name(thread, thread == threads[0]) }),
        };
    }

    public Json StackTrace(Json arguments)
    {
        var thread = session.Thread(arguments);
        int start = arguments.Number("startFrame") ?? 0;
        int levels = arguments.Number("levels") is > 0 and int given ? given : MaxFrames;
        var format = arguments.Object("format");
        var frames = new List<Json>();
        int seen = 0;
        foreach (var row in CallStack.Rows(
            thread, session.Stop.Thread == thread && session.Stop.BreakMode != null, format.Flag("includeAll")))
        {
            if (frames.Count == levels)
            {
                // Without a total, the client knows to ask for more.
                return new() { ["stackFrames"] = frames };
            }
            if (seen == 0 && thread == session.Stop.Thread)
            {
                session.AfterResponse(() => session.Sources.Show(row.Frame));
            }
            seen++;
            if (seen > start)
            {
                frames.Add(Describe(row, format));
            }
        }
        return new() { ["stackFrames"] = frames, ["totalFrames"] = seen };
    }

    public Json ExceptionInfo(Json arguments)
    {
        var thread = session.Thread(arguments);
        var exception = thread.Exception ?? throw new DebugException("The thread has no exception.");
        var details = Exceptions.Details(ValueRequests.DisplayFor(thread, arguments).Invoker, exception, "$exception");
        return new()
        {
            ["exceptionId"] = exception.Actual.Name,
            ["description"] = details["message"],
            ["breakMode"] = session.Stop.BreakMode ?? "always",
            ["details"] = details,
        };
    }

    private static string Name(DebugThread thread, bool isFirst)
    {
        string unnamed = isFirst ? "Main Thread" : "Thread " + thread.Id.ToString();
        try
        {
            return thread.Name ?? unnamed;
        }
        catch (DebugException)
        {
            return unnamed;
        }
    }

    private Json Describe(StackRow row, Json format)
    {
        var description = new Json { ["id"] = session.References.Add(row), ["line"] = 0, ["column"] = 0 };
        description["name"] = row.Label
            ?? (format.Count == 0
                ? TypeNames.Method(row.Frame!.Method!, row.Frame.TypeParameters)
                : FrameFormat.Name(row.Frame!, format));
        description["moduleId"] = row.Frame?.Method!.Module.Id;
        if (row.Frame is { Method.Next: not null } frame && Editing.Remapping.IsOld(frame))
        {
            description["name"] += " (old code)";
        }
        var statement = row.Frame?.ShownStatement;
        description["source"] = statement == null ? null : session.Places.Source(statement.Document!);
        if (statement == null || description["source"] == null)
        {
            description["presentationHint"] = row.Frame == null ? "label" : "subtle";
            return description;
        }
        return session.Places.Spanning(statement, description);
    }
}
