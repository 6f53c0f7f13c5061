using Flightdeck.Roslyn.Navigation;

namespace Flightdeck.Roslyn.Flow;

/// <summary>A flow query. MaxNodes limits only the nodes that are added to the member's own flow, which is always complete.</summary>
internal sealed record FlowRequest(string File, int Line, int Column, int MaxNodes = 0, int Depth = 1, bool Cause = false,
    bool Callers = false, bool EntryOnly = false, string[]? Open = null, bool Statement = false)
    : Position(File, Line, Column)
{
    internal int Budget => MaxNodes > 0 ? MaxNodes : int.MaxValue;
}

/// <summary>Puts a flow map together: the member, the causes of its errors, its callees and its callers.</summary>
internal static class FlowQuery
{
    public static async Task<FlowMap> Run(Snapshot snapshot, FlowRequest request, CancellationToken cancel)
    {
        var caret = snapshot.Knows(request.File) ? await snapshot.CaretAt(request, cancel) : null;
        if (caret is null || Scope.At(caret, await Binding.Quick(caret.Document, cancel)) is not { } scope)
        {
            return new("", "", false, [], []);
        }
        snapshot = snapshot with { Solution = caret.Document.Project.Solution };
        scope = scope with { Cursor = request.Statement ? caret.Offset : null };
        var graph = request.EntryOnly ? Walker.Entry(snapshot, scope) : await Draw(snapshot, scope, cancel);
        var causes = request.Cause
            ? await new Causes(snapshot, scope, cancel).Find(caret.Document, graph, request.Budget)
            : [];
        await new Callees(snapshot, graph, request, request.Budget - causes.Count, cancel).Open(scope);
        causes.ForEach(cause =>
            graph.Link(new(cause.From, "cause", cause.Label), graph.Add($"cause:{cause.Node.Symbol}", cause.Node)));
        if (request.Callers)
        {
            await AddCallers(snapshot, scope, graph, request.Budget, cancel);
        }
        return graph.Map(scope);
    }

    /// <summary>The flow of one scope, in which each call lists the members that it can run.</summary>
    public static async Task<FlowGraph> Draw(Snapshot snapshot, Scope scope, CancellationToken cancel)
    {
        var graph = Walker.Draw(snapshot, scope, cancel);
        foreach (var node in graph.Nodes)
        {
            if (node.Message is { } message && await Messages.Handlers(snapshot, message, cancel) is [_, ..] handlers)
            {
                (node.Label, node.Implementations) = ($"{node.Label.Split('.')[^1]} {message.Name}", handlers);
            }
            else if (node is { Called: { } called, Noise: null or Noise.Getter } && Hierarchy.IsDispatched(called)
                && await Hierarchy.Implementations(snapshot, called, cancel) is [_, ..] found)
            {
                node.Implementations = found;
            }
        }
        return graph;
    }

    private static async Task AddCallers(
        Snapshot snapshot, Scope scope, FlowGraph graph, int budget, CancellationToken cancel)
    {
        var entry = graph.Nodes[0];
        void Add(Place at, string label, string symbol, string detail)
        {
            var node = new Node(at, "entry", label) { Symbol = symbol, Construct = "caller", Detail = detail };
            graph.Link(new(graph.Add($"caller:{symbol}", node)), entry);
        }

        if (Routes.OfAction(scope.Symbol) is { } route)
        {
            Add(snapshot.PlaceOf(scope.Symbol.Locations[0]), route, route, route);
        }
        var calls = scope.Route is null ? await Calls.Of(snapshot, scope.Symbol, cancel) : [];
        var callers = calls.DistinctBy(call => call.Caller + call.Label).ToList();
        graph.Truncated |= callers.Count > budget;
        foreach (var call in callers.Take(budget))
        {
            var use = Reference.At(snapshot, call.At, "", "");
            Add(use.Place(), call.Label, call.Caller, use.Text);
        }
    }
}
