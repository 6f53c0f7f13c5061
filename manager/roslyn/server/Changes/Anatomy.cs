namespace Flightdeck.Roslyn.Changes;

/// <summary>Divides the syntax of a declaration into its name, its header and its body.</summary>
internal sealed class Anatomy
{
    private List<SyntaxToken>? header, body;

    public Anatomy(SyntaxNode node)
    {
        Declaration = node is VariableDeclaratorSyntax ? node.Parent!.Parent! : node;
        Parts = node switch
        {
            CompilationUnitSyntax unit => [.. unit.Members.OfType<GlobalStatementSyntax>()],
            VariableDeclaratorSyntax { Parent: VariableDeclarationSyntax variables } =>
                [.. Declaration.ChildNodesAndTokens().TakeWhile(child => child != variables), variables.Type, node],
            BaseTypeDeclarationSyntax type => [.. type.ChildNodesAndTokens().TakeWhile(child => child != type.OpenBraceToken)],
            _ => [.. node.ChildNodesAndTokens()],
        };
        Bodies = node.IsKind(SyntaxKind.CompilationUnit)
            ? [.. Parts.Select(part => part.AsNode()!)]
            : [.. Parts.Select(part => part.AsNode()).OfType<SyntaxNode>().SelectMany(BodiesIn)];
        Name = NameOf(node) ?? TokensOf(Parts[0]).First();
        (Extent, Spans) = Measure(node);
    }

    /// <summary>The whole declaration, which for a field may have other variables too.</summary>
    public SyntaxNode Declaration { get; }

    /// <summary>The syntax that is its own: not the members of a type, nor the other variables of a field.</summary>
    public List<SyntaxNodeOrToken> Parts { get; }

    /// <summary>The blocks, expression bodies and initializers among the parts.</summary>
    public List<SyntaxNode> Bodies { get; }

    /// <summary>Its name, or else the token that stands for one, such as the sign of an operator.</summary>
    public SyntaxToken Name { get; }

    /// <summary>The text from its first comment to the end of its last line. For a type, it ends with the header.</summary>
    public TextSpan Extent { get; }

    /// <summary>The text that counts as its own.</summary>
    public List<TextSpan> Spans { get; }

    /// <summary>The tokens outside its bodies, without its name.</summary>
    public List<SyntaxToken> Header => header ??= [.. Parts.SelectMany(part => part.AsNode() is not { } node ? [part.AsToken()]
        : node.DescendantTokens(inner => inner is not GlobalStatementSyntax && !IsBody(inner))).Where(token => !IsName(token))];

    public List<SyntaxToken> Body => body ??= [.. Bodies.SelectMany(node => node.DescendantTokens())];

    public bool IsName(SyntaxToken token) => token == Name && token.IsKind(SyntaxKind.IdentifierToken) && Declaration is not CompilationUnitSyntax;

    public static bool IsBody(SyntaxNode node) =>
        node is BlockSyntax or ArrowExpressionClauseSyntax or ConstructorInitializerSyntax
            or EqualsValueClauseSyntax { Parent: not ParameterSyntax }
            or ArgumentListSyntax { Parent: PrimaryConstructorBaseTypeSyntax };

    public static bool IsComment(SyntaxTrivia trivia) => trivia.Kind() is SyntaxKind.SingleLineCommentTrivia
        or SyntaxKind.MultiLineCommentTrivia or SyntaxKind.SingleLineDocumentationCommentTrivia
        or SyntaxKind.MultiLineDocumentationCommentTrivia;

    private static IEnumerable<SyntaxNode> BodiesIn(SyntaxNode part) => part.DescendantNodesAndSelf(node => !IsBody(node)).Where(IsBody);

    private static IEnumerable<SyntaxToken> TokensOf(SyntaxNodeOrToken part) => part.AsNode()?.DescendantTokens() ?? [part.AsToken()];

    private static SyntaxToken? NameOf(SyntaxNode node) => node switch
    {
        TypeDeclarationSyntax { Identifier.RawKind: 0 } extension => extension.Keyword,
        OperatorDeclarationSyntax sign => sign.OperatorToken,
        ConversionOperatorDeclarationSyntax conversion => conversion.OperatorKeyword,
        IndexerDeclarationSyntax indexer => indexer.ThisKeyword,
        _ => node.ChildTokens().Where(token => token.IsKind(SyntaxKind.IdentifierToken)).Cast<SyntaxToken?>().FirstOrDefault(),
    };

    private (TextSpan, List<TextSpan>) Measure(SyntaxNode node)
    {
        var start = StartOf(Parts[0].GetLeadingTrivia(), Parts[0].SpanStart);
        TextSpan To(int end) => TextSpan.FromBounds(start, end);
        switch (node)
        {
            case VariableDeclaratorSyntax { Parent: VariableDeclarationSyntax { Variables.Count: > 1 } variables }:
                return (To(node.Span.End), [To(variables.Type.Span.End), node.Span]);
            case BaseTypeDeclarationSyntax { OpenBraceToken.RawKind: not 0 } type:
                var top = To(type.OpenBraceToken.FullSpan.End);
                var closing = type.CloseBraceToken.LeadingTrivia.Where(IsComment).Select(comment => comment.FullSpan);
                return (top, [top, .. closing]);
            case EnumMemberDeclarationSyntax when node.GetLastToken().GetNextToken() is { RawKind: (int)SyntaxKind.CommaToken } comma:
                // The comma comes and goes with the next member, and so is nobody's.
                var remarks = comma.TrailingTrivia.Where(IsComment).Select(comment => comment.FullSpan);
                return (To(comma.FullSpan.End), [To(node.Span.End), .. remarks]);
            case EnumMemberDeclarationSyntax:
                return (To(node.FullSpan.End), [To(node.Span.End), .. node.GetTrailingTrivia().Where(IsComment).Select(c => c.FullSpan)]);
            default:
                var all = To((node is CompilationUnitSyntax ? Parts[^1] : Declaration).FullSpan.End);
                return (all, [all]);
        }
    }

    // The comments above a declaration are its own, up to the nearest #if or #region.
    private static int StartOf(SyntaxTriviaList leading, int start)
    {
        foreach (var trivia in leading.Reverse().TakeWhile(trivia => !trivia.IsDirective || trivia.GetStructure() is PragmaWarningDirectiveTriviaSyntax))
        {
            start = IsComment(trivia) ? trivia.FullSpan.Start : start;
        }
        return start;
    }
}
