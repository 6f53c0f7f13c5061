namespace Flightdeck.Roslyn.Flow;

/// <summary>Builds a flow node by node. Each new node is joined to every place where control can be at that point.</summary>
internal sealed class Track(Snapshot snapshot, SyntaxTree tree)
{
    /// <summary>Whether the statement that is being drawn may end without coming here.</summary>
    private bool isSkippable;

    public FlowGraph Graph { get; } = new();

    /// <summary>Where control can be now; empty after a jump.</summary>
    public List<End> Ends { get; set; } = [];

    public bool IsLive => Ends.Count > 0;

    public Node New(string kind, string label, TextSpan span) =>
        new(snapshot.PlaceOf(tree, span), kind, label) { Span = span };

    /// <summary>Adds the next node, unless control cannot get here.</summary>
    public Node Step(string key, Node node)
    {
        if (IsLive || node.Kind == "entry")
        {
            node.Skippable = isSkippable && node.Label != "" ? true : null;
            Graph.Add(key, node);
            Ends.ForEach(end =>
                Graph.Link(node.Kind == "merge" && node.Construct is not ("loop" or "statement" or "cursor") && end.IsPlain
                    ? end with { Kind = "merge" }
                    : end, node));
            Ends = [new(node)];
        }
        return node;
    }

    public Node Branch(string construct, SyntaxNode subject, string? label = null)
    {
        var node = New("branch", label ?? Names.Excerpt(subject), subject.Span);
        (node.Construct, node.Detail) = (construct, label ?? Names.Excerpt(subject, Names.DetailLength));
        return Step($"{construct}:{node.Label}", node);
    }

    /// <summary>Draws one path out of a node, and gives the ends of that path.</summary>
    public List<End> Arm(End start, Action draw)
    {
        Ends = start.From.Id == "" ? [] : [start]; // a node without an id was never reached
        draw();
        return Leave();
    }

    /// <summary>Draws an operand that may be skipped, or else code whose runs are counted by themselves.</summary>
    public void Draw(bool skippable, Action draw)
    {
        (var outer, isSkippable) = (isSkippable, skippable);
        draw();
        isSkippable = outer;
    }

    /// <summary>Takes the ends away, for a jump to carry elsewhere.</summary>
    public List<End> Leave()
    {
        var ends = Ends;
        Ends = [];
        return ends;
    }

    /// <summary>
    /// Continues from several ends. If there is more than one, they meet in a merge node at the close of the construct.
    /// </summary>
    public void Join(IEnumerable<End> ends, Node? opener, SyntaxNode construct)
    {
        Ends = [.. ends];
        if (Ends.Count > 1)
        {
            Merge(opener?.Id ?? "", construct);
        }
    }

    public Node Merge(string key, SyntaxNode construct) =>
        Step($"merge:{key}", New("merge", "", new(construct.Span.End, 0)));
}
