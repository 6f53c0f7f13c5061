using Flightdeck.Adapter.Expressions;

namespace Flightdeck.Adapter.Control;

/// <summary>A breakpoint as the client set it, on a line or on a function, and what it does when it is hit.</summary>
internal sealed class Breakpoint(int id, string? path, Json request)
{
    private const string Pending = "No symbols have been loaded for this file yet.";

    private readonly Dictionary<Trap, FrameLayout?> _layouts = [];
    private long _lastObserved = long.MinValue / 2;
    private int _hits;

    public int Id { get; } = id;

    /// <summary>The file, which is null for a function breakpoint.</summary>
    public string? Path { get; } = path;

    public int Line { get; init; }

    public int Column { get; init; }

    public string? Function { get; } = path == null ? request.RequiredText("name").Trim() : null;

    public List<Trap> Traps { get; } = [];

    public Statement? Statement { get; set; }

    /// <summary>
    /// Why the breakpoint is not bound. It is null when all that is known is that no module has the file.
    /// </summary>
    public string? Problem { get; set; }

    /// <summary>Why no breakpoint can be bound at present, as when the debugger cannot attach to the program.</summary>
    public string? Obstacle { get; set; }

    public string? Message =>
        Invalid ?? (Traps.Count > 0
            ? null
            : Obstacle ?? Problem ?? (Path == null ? "No loaded module with symbols has this function yet." : Pending));

    public string? Invalid => HitCondition == null || CountMatches(HitCondition, 1) != null ? null
        : $"\"{HitCondition}\" is not a hit count. Use a number, after ==, >=, >, <=, < or % if you like.";

    private string? Condition { get; } = Given(request, "condition");

    private string? HitCondition { get; } = Given(request, "hitCondition");

    private string? LogMessage { get; set; } = request.Text("logMessage") is not "" and var message ? message : null;

    private Json? Observation { get; set; } = request.Member("observe") == null ? null : request.Object("observe");

    /// <summary>
    /// Takes over what a new request for the same breakpoint may change, keeping the id and the hit count.
    /// </summary>
    public bool TryUpdate(Breakpoint wanted)
    {
        bool same = Line == wanted.Line && Column == wanted.Column && Function == wanted.Function
            && Condition == wanted.Condition
            && HitCondition == wanted.HitCondition && Equals(Observation?.Member("key"), wanted.Observation?.Member("key"));
        if (same)
        {
            LogMessage = wanted.LogMessage;
            Observation = wanted.Observation;
        }
        return same;
    }

    public void Reset()
    {
        Traps.Clear();
        _layouts.Clear();
        Statement = null;
        Problem = null;
        _hits = 0;
    }

    /// <summary>
    /// Returns whether to stop. A condition that cannot be evaluated stops the program, and the client is told why.
    /// </summary>
    public bool Hit(Trap trap, DebugThread thread, Connection client)
    {
        var invoker = new Invoker(thread, thread.Debuggee.Options.Timeout);
        try
        {
            if (Condition != null && !Evaluator.Test(invoker, ScopeFor(Condition, trap, thread), Condition))
            {
                return false;
            }
        }
        catch (DebugException failure)
        {
            client.Output("console", $"The breakpoint condition \"{Condition}\" failed: {failure.Message}\n");
            return LogMessage == null && Observation == null;
        }
        _hits++;
        if (HitCondition != null && CountMatches(HitCondition, _hits) != true)
        {
            return false;
        }
        if (Observation != null)
        {
            client.Event("flightdeck/observed", Observe(thread, Observation));
        }
        else if (LogMessage != null)
        {
            client.Output("console", Log(invoker, LogMessage) + "\n");
        }
        return LogMessage == null && Observation == null;
    }

    private static string? Given(Json request, string name) =>
        request.Text(name)?.Trim() is not "" and var text ? text : null;

    /// <summary>Returns null if the hit condition is malformed.</summary>
    private static bool? CountMatches(string condition, int hits)
    {
        string digits = condition.TrimStart('=', '>', '<', '%', ' ');
        return !int.TryParse(digits, out int count) || count < 0 ? null : condition[..^digits.Length].Trim() switch
        {
            "" or "=" or "==" => hits == count,
            ">" => hits > count,
            ">=" => hits >= count,
            "<" => hits < count,
            "<=" => hits <= count,
            "%" when count > 0 => hits % count == 0,
            _ => null,
        };
    }

    private static string Log(Invoker invoker, string message)
    {
        var scope = invoker.Thread.Top.Scope;
        return Template.Fill(message,
            expression => Evaluator.Describe(new Display(invoker), scope, expression, new Style { NoQuotes = true }));
    }

    private static Json Observe(Invoker invoker, Scope scope, string expression)
    {
        try
        {
            var style = new Style();
            var value = Evaluator.Evaluate(invoker, scope, Specifiers.Split(expression, ref style));
            return new() { ["value"] = new Display(invoker).Text(value, style), ["type"] = Display.TypeOf(value) };
        }
        catch (DebugException failure)
        {
            return new() { ["error"] = failure.Message, ["timedOut"] = failure is TimedOutException };
        }
    }

    private Scope ScopeFor(string condition, Trap trap, DebugThread thread)
    {
        if (!_layouts.TryGetValue(trap, out var layout))
        {
            _layouts[trap] = layout = FrameLayout.Learn(thread.Top, condition);
        }
        return layout?.Read(thread) ?? thread.Top.Scope;
    }

    private Json Observe(DebugThread thread, Json observation)
    {
        var seen = new Json { ["key"] = observation.Member("key"), ["threadId"] = thread.Id };
        if (Environment.TickCount64 - _lastObserved < (observation.Number("intervalMs") ?? 0))
        {
            seen["skipped"] = true;
            return seen;
        }
        var invoker = new Invoker(
            thread, observation.Number("timeoutMs") is > 0 and int limit ? limit : thread.Debuggee.Options.Timeout);
        var scope = thread.Top.Scope;
        seen["values"] = observation.List<string>("expressions")
            .ConvertAll(expression => Observe(invoker, scope, expression));
        _lastObserved = Environment.TickCount64;
        return seen;
    }
}
