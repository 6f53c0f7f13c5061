namespace Flightdeck.Roslyn.Flow;

/// <summary>
/// Expands calls in place, level by level, so that a small budget of nodes is spread over the whole member and not spent
/// on its first call.
/// </summary>
internal sealed class Callees(Snapshot snapshot, FlowGraph graph, FlowRequest request, int budget, CancellationToken cancel)
{
    private const int ForkAndMerge = 2;

    private readonly Queue<(Node Call, int Depth, SyntaxNode[] Within)> waiting = [];

    public async Task Open(Scope scope)
    {
        graph.Nodes.ForEach(node => waiting.Enqueue((node, 1, [scope.Syntax])));
        while (waiting.TryDequeue(out var next))
        {
            var asked = request.Open?.Contains(next.Call.Id) == true;
            if (asked || (next.Depth < request.Depth && next.Call.Noise is null))
            {
                await Open(next.Call, next.Depth, next.Within, asked);
            }
        }
    }

    private async Task Open(Node call, int depth, SyntaxNode[] within, bool asked)
    {
        List<(Scope Scope, FlowGraph Flow)> bodies = [];
        var room = asked ? int.MaxValue : budget - graph.Nodes.Count - (call.Implementations is null ? 0 : ForkAndMerge);
        foreach (var callee in new[] { call.Target }.Concat(call.Implementations ?? []).OfType<Callee>())
        {
            if (await Scope.Declared(snapshot, callee.Location, call.Construct == "set", cancel) is { Body.Count: > 0 } scope
                && (asked || !within.Contains(scope.Syntax)))
            {
                bodies.Add((scope, await FlowQuery.Draw(snapshot, scope, cancel)));
                if ((room -= bodies[^1].Flow.Nodes.Count(node => node.Kind != "exit")) < 0)
                {
                    graph.Truncated = true;
                    return;
                }
            }
        }
        if (bodies.Count == 0 || (bodies is [{ Flow.Nodes: [_, { Kind: "exit" }] }] && call.Implementations is null))
        {
            return;
        }
        Splice(call, bodies);
        foreach (var (scope, flow) in bodies)
        {
            flow.Nodes.Skip(1).ToList().ForEach(node => waiting.Enqueue((node, depth + 1, [.. within, scope.Syntax])));
        }
    }

    private void Splice(Node call, List<(Scope Scope, FlowGraph Flow)> bodies)
    {
        var onward = graph.Links.FindAll(link => link.Start.From == call);
        graph.Links.RemoveAll(link => link.Start.From == call);
        List<Node> added = [];
        Node Marker(string kind, string id, string label)
        {
            var at = new Place(call.File, call.Line, call.Column, call.EndLine, call.EndColumn);
            added.Add(new(at, kind, label) { Id = $"{call.Id}/{id}", Parent = call.Id });
            return added[^1];
        }

        List<End> ends = [];
        if (call.Implementations is null)
        {
            ends = Insert(call, "", new(call), bodies[0].Flow, added);
        }
        else
        {
            var fork = bodies.Count == 1 ? call : Marker("branch", "dispatch", "implementation");
            if (fork != call)
            {
                fork.Construct = "dispatch";
                graph.Link(new(call), fork);
            }
            foreach (var ((scope, flow), index) in bodies.Select((body, index) => (body, index)))
            {
                // The implementation's entry node is kept, as a call, to show which implementation the following nodes belong to.
                var entry = flow.Nodes[0];
                (entry.Kind, entry.Label, entry.Construct) = ("call", scope.Title, "implementation");
                ends.AddRange(
                    Insert(call, $"{index}:",
                        fork == call ? new(call) : new(fork, "multi_branch", scope.Symbol.ContainingType.Name, Aside: true),
                        flow, added));
            }
        }
        var last = ends is [{ IsPlain: true, From: { Kind: not "branch" } only }] ? only : Marker("merge", "return", "");
        // A callee that never returns must not hide the rest of its caller.
        (ends.Count > 0 ? ends : [new(call)])
            .Where(end => end.From != last)
            .ToList()
            .ForEach(end => graph.Link(end.IsPlain ? end with { Kind = "merge" } : end, last));
        onward.ForEach(link => graph.Link(link.Start with { From = last }, link.To));
        graph.Nodes.InsertRange(graph.Nodes.IndexOf(call) + 1, added);
    }

    /// <summary>Inserts a callee's flow after start, and gives the ends at which the callee returns.</summary>
    private List<End> Insert(Node call, string prefix, End start, FlowGraph flow, List<Node> added)
    {
        var entry = flow.Nodes[0];
        var links = flow.Links.ConvertAll(link =>
            link.Start.From.Kind == "entry" ? (Start: link.Start with { From = call }, link.To) : link);
        if (entry.Kind != "entry")
        {
            graph.Link(start, entry);
        }
        foreach (var node in flow.Nodes.Where(node => node.Kind is not ("entry" or "exit")))
        {
            (node.Id, node.Parent) = ($"{call.Id}/{prefix}{node.Id}", call.Id);
            added.Add(node);
        }
        graph.Links.AddRange(links.Where(link => link.To.Kind != "exit"));
        return [.. links.Where(link => link.To.Kind == "exit").Select(link => link.Start)];
    }
}
