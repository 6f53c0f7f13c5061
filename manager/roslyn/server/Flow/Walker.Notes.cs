namespace Flightdeck.Roslyn.Flow;

// Notes: code that calls nothing, and is written beside the line because an arm would be empty or the cursor is on it.
internal sealed partial class Walker
{
    // The drawing shortens a note further, in a way that keeps more of its sense than a cut does.
    private const int NoteLength = 96;

    /// <summary>Draws an arm of statements. One that calls nothing is shown by its first statement that does something.</summary>
    private void Arm(IReadOnlyList<StatementSyntax> arm)
    {
        var first = arm.SelectMany(Unbraced).FirstOrDefault(statement => statement is not (LocalFunctionStatementSyntax or EmptyStatementSyntax
            or ExpressionStatementSyntax { Expression: InvocationExpressionSyntax or ConditionalAccessExpressionSyntax }));
        if (first is not (null or ReturnStatementSyntax or YieldStatementSyntax) && IsSimple(first) && !arm.Any(waypoints.Matters))
        {
            Note("statement", first, first.Span);
        }
        Sequence(arm);
    }

    /// <summary>Draws an arm that is a value. If no arm of its branch calls anything, the note is noise.</summary>
    private void Arm(ExpressionSyntax value, bool branchMatters)
    {
        if (!waypoints.Matters(value))
        {
            Note("statement", value, value.Span).Noise = branchMatters ? null : Noise.Plumbing;
        }
        Walk(value);
    }

    /// <summary>Notes a statement that has the cursor. The client drops the note if it shows another node of that statement.</summary>
    private void NoteCursor(StatementSyntax statement)
    {
        if (cursor is { } at && statement is not BlockSyntax && statement.Span.Contains(at) && HeadOf(statement) is var head && head.Contains(at))
        {
            Note("cursor", statement, head);
        }
    }

    private Node Note(string construct, SyntaxNode code, TextSpan span)
    {
        var label = code switch
        {
            ReturnStatementSyntax => "return", // the exit says the value
            LocalDeclarationStatementSyntax { Declaration.Variables: [var only] } => Names.Excerpt(only, NoteLength),
            _ => Names.Excerpt(code, NoteLength).TrimEnd(';'),
        };
        var node = track.New("merge", label, span);
        (node.Construct, node.Detail) = (construct, Names.Excerpt(code, Names.DetailLength));
        return track.Step($"{construct}:{label}", node);
    }

    /// <summary>
    /// The start of the token at a cursor. A blank line or a comment counts with the code before it, so that the map holds
    /// still while one is typed.
    /// </summary>
    private static int? CodeAt(Scope scope)
    {
        if (scope.Cursor is not { } offset)
        {
            return null;
        }
        var token = scope.Model.SyntaxTree.GetRoot().FindToken(offset);
        var isBefore = token.IsKind(SyntaxKind.EndOfFileToken) || Lines.At(scope.Model.SyntaxTree.GetText(), offset).End < token.SpanStart;
        return (isBefore ? token.GetPreviousToken() : token).SpanStart;
    }

    /// <summary>A statement up to the first statement within it.</summary>
    private static TextSpan HeadOf(StatementSyntax statement) =>
        statement.ChildNodes().FirstOrDefault(IsBody) is { } body
            ? TextSpan.FromBounds(statement.SpanStart, Math.Max(body.GetFirstToken().GetPreviousToken().Span.End, statement.SpanStart))
            : statement.Span;

    private static bool IsSimple(StatementSyntax statement) => !statement.ChildNodes().Any(IsBody);

    private static bool IsBody(SyntaxNode child) => child is StatementSyntax or SwitchSectionSyntax;

    private static IEnumerable<StatementSyntax> Unbraced(StatementSyntax statement) =>
        statement is BlockSyntax block ? block.Statements.SelectMany(Unbraced) : [statement];
}
