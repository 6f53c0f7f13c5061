namespace Flightdeck.Roslyn.Flow;

/// <summary>A declaration that a call leads to.</summary>
internal sealed record Callee(string Symbol, string Label, string File, int Line, int Column)
{
    internal Location Location { get; private init; } = Location.None;

    public static Callee At(Snapshot snapshot, Location location, string symbol, string label)
    {
        var at = snapshot.PlaceOf(location);
        return new(symbol, label, at.File, at.Line, at.Column) { Location = location };
    }

    public static Callee? Of(Snapshot snapshot, ISymbol symbol) =>
        snapshot.DeclarationOf(symbol) is { } location
            ? At(snapshot, location, Names.Full(symbol), Names.Short(symbol))
            : null;
}

/// <summary>A waypoint: one node of a flow map.</summary>
internal sealed class Node(Place at, string kind, string label) : Located(at)
{
    public string Id { get; set; } = "";

    public string Kind { get; set; } = kind;

    public string Label { get; set; } = label;

    public string Symbol { get; set; } = "";

    public string? Detail { get; set; }

    public string? Noise { get; set; }

    /// <summary>Set for a call of the framework that changes state.</summary>
    public bool? Changes { get; set; }

    /// <summary>Set for a node that its statement may pass by, as the right side of &amp;&amp; is.</summary>
    public bool? Skippable { get; set; }

    public string? Construct { get; set; }

    public string? Parent { get; set; }

    public Callee? Target { get; set; }

    public List<Callee>? Implementations { get; set; }

    /// <summary>The member that it calls, if that could be resolved.</summary>
    internal ISymbol? Called { get; set; }

    /// <summary>The type of the message that it sends, if it may send one.</summary>
    internal INamedTypeSymbol? Message { get; set; }

    internal TextSpan Span { get; init; }
}

/// <summary>An edge whose target is not known yet. Among a node's edges, those marked Aside are listed last.</summary>
internal sealed record End(Node From, string Kind = "call", string Label = "", bool Aside = false)
{
    private static long made;

    /// <summary>
    /// The order of creation. It keeps the arms of a switch in source order, however late their targets become known.
    /// </summary>
    public long Serial { get; } = Interlocked.Increment(ref made);

    /// <summary>The code of the value that is being returned along the edge.</summary>
    public string? Returns { get; init; }

    public bool IsPlain => Kind == "call";
}

/// <summary>An edge as it is sent.</summary>
internal sealed record Edge(string From, string To, string Kind, string Label, string? Returns);

/// <summary>A flow map as it is sent.</summary>
internal sealed record FlowMap(string Scope, string Title, bool Truncated, List<Node> Nodes, List<Edge> Edges);

/// <summary>A flow map under construction. Nodes are in execution order.</summary>
internal sealed class FlowGraph
{
    private readonly Dictionary<string, int> occurrences = [];

    public List<Node> Nodes { get; } = [];

    public List<(End Start, Node To)> Links { get; } = [];

    public bool Truncated { get; set; }

    /// <summary>
    /// Adds a node. Its id is made of its key and the number of earlier nodes with that key, so that unrelated edits do
    /// not change the id.
    /// </summary>
    public Node Add(string key, Node node)
    {
        node.Id = key is "entry" or "exit"
            ? key
            : $"{key.Replace('/', '÷')}#{occurrences[key] = occurrences.GetValueOrDefault(key) + 1}";
        Nodes.Add(node);
        return node;
    }

    public void Link(End start, Node to) => Links.Add((start, to));

    public FlowMap Map(Scope scope)
    {
        var order = Nodes.Select((node, index) => (node, index)).ToDictionary(pair => pair.node, pair => pair.index);
        var edges = Links.OrderBy(link => order[link.Start.From]).ThenBy(link => link.Start.Kind is "loop" or "cause")
            .ThenBy(link => (link.Start.Aside, link.Start.Serial))
            .Select(link => new Edge(
                link.Start.From.Id, link.To.Id, link.Start.Kind, link.Start.Label, link.To.Kind == "exit" ? link.Start.Returns : null));
        return new(scope.Name, scope.Title, Truncated, Nodes, [.. edges.Distinct()]);
    }
}
