using Microsoft.CodeAnalysis.Operations;

namespace Flightdeck.Roslyn.Flow;

/// <summary>The places that control can jump to within one body, each with the ends that have jumped there so far.</summary>
internal sealed class Jumps
{
    private readonly List<(string Word, List<End> Arrivals)> open = [("return", [])];
    private readonly SemanticModel model;
    private readonly Lazy<Dictionary<SyntaxNode, Label>> labels;

    public Jumps(IEnumerable<SyntaxNode> body, SemanticModel model)
    {
        this.model = model;
        labels = new(() => body.SelectMany(node => node.DescendantNodesAndSelf()).OfType<GotoStatementSyntax>()
            .GroupBy(DeclarationOf).Where(same => same.Key is not null)
            .ToDictionary(same => same.Key!, same => new Label(same.Any(jump => jump.SpanStart > same.Key!.SpanStart))));
    }

    public List<End> Return => Innermost("return");

    public List<End> Break => Innermost("break");

    public List<End> Continue => Innermost("continue");

    /// <summary>The catch clauses that guard the code being drawn, innermost first.</summary>
    public Stack<(CatchClauseSyntax Clause, List<End> Arrivals)> Catches { get; } = [];

    public List<End> Breakable(Action draw) => Open("break", draw);

    public List<End> Continuable(Action draw) => Open("continue", draw);

    /// <summary>The label that some goto names at a labelled statement or a case.</summary>
    public Label? At(SyntaxNode? declaration) => declaration is null ? null : labels.Value.GetValueOrDefault(declaration);

    public SyntaxNode? DeclarationOf(GotoStatementSyntax jump) =>
        (model.GetOperation(jump) as IBranchOperation)?.Target.DeclaringSyntaxReferences.FirstOrDefault()?.GetSyntax();

    /// <summary>
    /// Draws a block and holds back the jumps out of it, because a finally or a Dispose runs before they reach their targets.
    /// </summary>
    public List<(string Word, List<End> Held, List<End> Target)> Intercept(Action draw)
    {
        var before = open.ConvertAll(target => target.Arrivals.Count);
        draw();
        List<(string, List<End>, List<End>)> held = [];
        foreach (var ((word, arrivals), count) in open.Zip(before).Where(pair => pair.First.Arrivals.Count > pair.Second))
        {
            held.Add((word, arrivals[count..], arrivals));
            arrivals.RemoveRange(count, arrivals.Count - count);
        }
        return held;
    }

    // A break outside any loop is an error, and leads nowhere.
    private List<End> Innermost(string word) => open.FindLast(target => target.Word == word).Arrivals ?? [];

    private List<End> Open(string word, Action draw)
    {
        List<End> arrivals = [];
        open.Add((word, arrivals));
        draw();
        open.RemoveAt(open.Count - 1);
        return arrivals;
    }

    /// <summary>The target of goto statements. A label that is jumped back to is the head of a loop.</summary>
    internal sealed class Label(bool isLoop)
    {
        public bool IsLoop => isLoop;

        public List<End> Arrivals { get; } = [];

        public Node? Head { get; set; }
    }
}
