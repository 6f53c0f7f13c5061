using Flightdeck.Adapter.Control;

namespace Flightdeck.Adapter.Requests;

internal sealed class BreakpointRequests
{
    private readonly Session _session;

    public BreakpointRequests(Session session)
    {
        _session = session;
        session.Breakpoints.Changed += breakpoint =>
            session.Client.Event("breakpoint", new() { ["reason"] = "changed", ["breakpoint"] = Describe(breakpoint) });
    }

    private Places Places => _session.Places;

    public Json SetInSource(Json arguments)
    {
        string path = Places.Path(arguments);
        var list = arguments.Member("breakpoints") == null && arguments.Member("lines") is List<object?> lines
            ? lines.ConvertAll(line => new Json { ["line"] = line })
            : arguments.List<Json>("breakpoints");
        return Replace(path, list.ConvertAll(wanted =>
            new Breakpoint(_session.Breakpoints.NextId(), path,
                wanted)
            { Line = Places.Line(wanted), Column = Places.Column(wanted) }));
    }

    public Json SetOnFunctions(Json arguments) =>
        Replace(null, arguments.List<Json>("breakpoints")
            .ConvertAll(wanted => new Breakpoint(_session.Breakpoints.NextId(), null, wanted)));

    public Json SetOnExceptions(Json arguments)
    {
        Json Enable(string filter, string? condition) => _session.Exceptions.TryEnable(filter, condition)
            ? new() { ["verified"] = true }
            : new() { ["verified"] = false, ["message"] = $"There is no exception filter \"{filter}\"." };

        _session.Exceptions.Clear();
        var answers = arguments.List<string>("filters").ConvertAll(filter => Enable(filter, null));
        answers.AddRange(arguments.List<Json>("filterOptions")
            .ConvertAll(option => Enable(option.RequiredText("filterId"), option.Text("condition"))));
        return new() { ["breakpoints"] = answers };
    }

    public Json Locations(Json arguments)
    {
        string path = Places.Path(arguments);
        int first = Places.Line(arguments);
        int last = arguments.Member("endLine") == null ? first : Places.Line(arguments, "endLine");
        int firstColumn = Places.Column(arguments);
        int lastColumn = Places.Column(arguments, "endColumn") is > 0 and var given ? given : int.MaxValue;
        var statements = (_session.Runner?.Debuggee.Modules.All ?? [])
            .SelectMany(module => Placement.Documents(module, path, Places.Sources))
            .SelectMany(document => document.Statements)
            .Where(statement => (statement.Line, statement.Column).CompareTo((first, firstColumn)) >= 0
                && (statement.Line, statement.Column).CompareTo((last, lastColumn)) <= 0)
            .DistinctBy(statement => (statement.Line, statement.Column))
            .OrderBy(statement => (statement.Line, statement.Column));
        return new() { ["breakpoints"] = statements.Select(statement => Places.Spanning(statement, [])).ToList() };
    }

    private Json Replace(string? path, List<Breakpoint> wanted) =>
        new() { ["breakpoints"] = _session.Breakpoints.Replace(path, wanted).ConvertAll(Describe) };

    private Json Describe(Breakpoint breakpoint)
    {
        var description = new Json
        {
            ["id"] = breakpoint.Id,
            ["verified"] = breakpoint.Message == null,
            ["message"] = breakpoint.Message,
        };
        if (breakpoint is { Message: null, Statement: { } statement })
        {
            description["source"] = Places.Source(statement.Document!);
            return Places.Spanning(statement, description);
        }
        description["reason"] = breakpoint.Message == null
            ? null
            : breakpoint is { Invalid: null, Problem: null } ? "pending" : "failed";
        description["line"] = breakpoint.Path == null ? null : breakpoint.Line - Places.LineShift;
        return description;
    }
}
