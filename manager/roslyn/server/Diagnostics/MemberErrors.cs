using Flightdeck.Roslyn.Flow;

namespace Flightdeck.Roslyn.Diagnostics;

/// <summary>The member at the cursor. Its symbol is empty if there is none.</summary>
internal sealed class Member(Place at, string symbol, List<Finding> errors) : Located(at)
{
    public string Symbol => symbol;

    public List<Finding> Errors => errors;
}

/// <summary>Finds the errors of a member that are reason enough for Combat.</summary>
internal static class MemberErrors
{
    // Reachability and definite assignment: a statement that is half there causes these far from itself.
    private static readonly HashSet<string> KnockOn = ["CS0161", "CS0163", "CS0165", "CS0177", "CS1643", "CS8070"];

    public static async Task<Member> At(Snapshot snapshot, Position position, CancellationToken cancel)
    {
        if (!snapshot.Knows(position.File))
        {
            return new(Place.Nowhere, "", []);
        }
        var caret = await snapshot.CaretAt(position, cancel);
        if (Scope.At(caret, await caret.Model(cancel)) is not { } scope)
        {
            return new(Place.Nowhere, "", []);
        }
        var errors = await Findings.ErrorsIn(snapshot, caret.Document, scope.Span, cancel);
        var syntactic = caret.Root.GetDiagnostics()
            .Where(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error)
            .Select(d => d.Location.SourceSpan)
            .ToList();
        if (BeingTyped(caret, syntactic) is { } typing)
        {
            errors.RemoveAll(error =>
                typing.IntersectsWith(error.Location.SourceSpan)
                    || syntactic.Contains(error.Location.SourceSpan)
                    || KnockOn.Contains(error.Id));
        }
        return new(snapshot.PlaceOf(caret.Root.SyntaxTree, scope.Span), scope.Name,
            [.. errors.Select(error => Findings.Of(snapshot, error))]);
    }

    /// <summary>The lines of the statement that holds the cursor, if it does not parse.</summary>
    private static TextSpan? BeingTyped(Caret caret, List<TextSpan> syntaxErrors)
    {
        var line = Lines.At(caret.Text, caret.Offset).Span;
        var token = caret.Root.FindToken(Math.Max(0, caret.Offset - 1), findInsideTrivia: true);
        var afterCode = !string.IsNullOrWhiteSpace(caret.Text.ToString(TextSpan.FromBounds(line.Start, caret.Offset)));
        var holders = token.Parent!.AncestorsAndSelf()
            .Where(node =>
                node is StatementSyntax and not BlockSyntax or ArrowExpressionClauseSyntax or BaseFieldDeclarationSyntax)
            .Where(node => afterCode || (node.SpanStart <= caret.Offset && caret.Offset <= node.Span.End));
        if (holders.FirstOrDefault(holder =>
            syntaxErrors.Any(error => Owns(holder, error)) || RunsOn(holder, token, caret)) is { } statement)
        {
            return TextSpan.FromBounds(Math.Min(line.Start, statement.SpanStart), Math.Max(line.End, statement.Span.End));
        }
        // What the parser made no statement of: a stray token, half a signature, a brace that is not closed yet.
        return afterCode
            && syntaxErrors.Count > 0
            && (token.IsKind(SyntaxKind.OpenBraceToken) || syntaxErrors.Any(line.IntersectsWith)) ? line : null;
    }

    /// <summary>
    /// Whether a statement such as "order." parses only by swallowing the one on the next line, which is indented no
    /// deeper.
    /// </summary>
    private static bool RunsOn(SyntaxNode holder, SyntaxToken last, Caret caret)
    {
        int Column(int offset) => offset - Lines.At(caret.Text, offset).Start;
        var next = last.GetNextToken();
        return last.Span.End <= caret.Offset && next.SpanStart > Lines.At(caret.Text, caret.Offset).End
            && Column(next.SpanStart) <= Column(holder.SpanStart)
            && next.Parent?.FirstAncestorOrSelf<StatementSyntax>() == holder
            && last.Parent?.FirstAncestorOrSelf<StatementSyntax>() == holder
            && next.Kind()
                is not (SyntaxKind.OpenBraceToken or SyntaxKind.CloseBraceToken or SyntaxKind.OpenBracketToken
                    or SyntaxKind.CloseBracketToken or SyntaxKind.CloseParenToken);
    }

    /// <summary>Whether a syntax error is a statement's own, and not that of one in a block inside it.</summary>
    private static bool Owns(SyntaxNode holder, TextSpan error) =>
        holder.Span.IntersectsWith(error)
        && !holder.DescendantNodes().Any(node =>
            node is StatementSyntax { Parent: BlockSyntax or SwitchSectionSyntax } && node.Span.IntersectsWith(error));
}
