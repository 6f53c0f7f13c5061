namespace Flightdeck.Roslyn.Changes;

/// <summary>Finds the lines of a member that a test could run.</summary>
internal static class Statements
{
    public static List<int> LinesOf(Member member) => member.Symbol is IFieldSymbol { IsConst: true } ? [] :
    [
        .. member.Anatomy.Body.Where(Runs)
            .Select(token => member.File.Snapshot.PlaceOf(member.Node.SyntaxTree, token.Span).Line).Distinct(),
    ];

    private static bool Runs(SyntaxToken token) =>
        token.Kind() is not (SyntaxKind.OpenBraceToken or SyntaxKind.CloseBraceToken or SyntaxKind.SemicolonToken
            or SyntaxKind.CloseParenToken or SyntaxKind.CloseBracketToken or SyntaxKind.CommaToken or SyntaxKind.ElseKeyword
            or SyntaxKind.EqualsGreaterThanToken)
        && token.Parent!.AncestorsAndSelf().FirstOrDefault(node =>
            node is StatementSyntax or SwitchLabelSyntax or ArrowExpressionClauseSyntax) switch
        {
            TryStatementSyntax or DoStatementSyntax or LabeledStatementSyntax or UnsafeStatementSyntax or CheckedStatementSyntax =>
                token.Parent.FirstAncestorOrSelf<ExpressionSyntax>() is not null && token.Parent.Parent is not CatchDeclarationSyntax,
            LocalFunctionStatementSyntax or SwitchLabelSyntax => false,
            LocalDeclarationStatementSyntax local =>
                !local.IsConst && local.Declaration.Variables.Any(variable => variable.Initializer is not null),
            _ => true,
        };
}
