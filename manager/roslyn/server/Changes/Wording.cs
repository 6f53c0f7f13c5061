namespace Flightdeck.Roslyn.Changes;

/// <summary>A token, with the identity of the symbol that it stands for, if that is known.</summary>
internal readonly record struct Word(string Text, string? Identity = null)
{
    public bool Means(Word other) => Identity == other.Identity && (Identity is not null || Text == other.Text);
}

/// <summary>
/// Writes a declaration as words, without the choices of style that change nothing: the qualifier of a name, braces around
/// one statement, an expression body in place of a block, the order of modifiers, the form of a literal and a last comma.
/// Without identities it binds nothing, and leaves every name out.
/// </summary>
internal sealed class Wording(Member member, Identities? identities, CancellationToken cancel)
{
    private static readonly SyntaxKind[] Unsaid =
    [
        SyntaxKind.PublicKeyword, SyntaxKind.PrivateKeyword, SyntaxKind.ProtectedKeyword, SyntaxKind.InternalKeyword,
        SyntaxKind.AsyncKeyword, SyntaxKind.PartialKeyword,
    ];

    private Anatomy Anatomy => member.Anatomy;

    private SyntaxTokenList Modifiers => (Anatomy.Declaration as MemberDeclarationSyntax)?.Modifiers ?? default;

    public List<Word> Header() =>
    [
        new(member.Symbol.DeclaredAccessibility.ToString()),
        .. Modifiers.Where(modifier => !Unsaid.Contains(modifier.Kind())).Select(modifier => modifier.Text).Order().Select(text => new Word(text)),
        .. member.Node.IsKind(SyntaxKind.CompilationUnit)
            ? []
            : Write(Anatomy.Parts.Where(part => !part.IsToken || !Modifiers.Contains(part.AsToken())), isHeader: true),
    ];

    /// <summary>Callers cannot tell whether a method is async, so that counts with its body.</summary>
    public List<Word> Body() =>
        [new($"{Modifiers.Any(SyntaxKind.AsyncKeyword)}"), .. Write(Anatomy.Bodies.Select(body => (SyntaxNodeOrToken)body), isHeader: false)];

    /// <summary>The tokens as they are written, with the directives and the code between them that the compiler has skipped.</summary>
    public static IEnumerable<string> Verbatim(IEnumerable<SyntaxToken> tokens, int from) => tokens.SelectMany(token =>
        token.ContainsDirectives || token.ContainsDiagnostics
            ? token.GetAllTrivia().Where(trivia => trivia.SpanStart >= from).SelectMany(Skipped).Append(TextOf(token))
            : [TextOf(token)]);

    public static IEnumerable<string> Skipped(SyntaxTrivia trivia) =>
        (trivia.IsKind(SyntaxKind.DisabledTextTrivia) ? SyntaxFactory.ParseTokens(trivia.ToString())
            : trivia.GetStructure() is { } structure && (structure is SkippedTokensTriviaSyntax || Conditions.IsConditional(structure))
                ? structure.DescendantTokens()
            : []).Select(TextOf).Where(text => text != "");

    // Git may convert the line ends within a string.
    private static string TextOf(SyntaxToken token) => token.Text.Contains('\r') ? token.Text.ReplaceLineEndings("\n") : token.Text;

    // It keeps a stack of its own, because a long chain of operators nests too deeply for the thread's.
    private IEnumerable<Word> Write(IEnumerable<SyntaxNodeOrToken> parts, bool isHeader)
    {
        var pending = new Stack<object>(parts.Reverse().Cast<object>());
        while (pending.TryPop(out var next))
        {
            if (next is string text)
            {
                yield return new(text);
            }
            else if (((SyntaxNodeOrToken)next).AsNode() is { } node)
            {
                (isHeader ? InHeader(node) : InBody(node)).Reverse().ToList().ForEach(pending.Push);
            }
            else if (((SyntaxNodeOrToken)next).AsToken() is var token && IsSaid(token, isHeader))
            {
                yield return WordOf(token);
            }
        }
    }

    private IEnumerable<object> InHeader(SyntaxNode node) => node switch
    {
        ArrowExpressionClauseSyntax { Parent: BasePropertyDeclarationSyntax } => ["get"],
        AccessorListSyntax list => Each(list.Accessors),
        AttributeListSyntax list => list.Attributes.SelectMany(attribute => new object[] { $"[{list.Target?.Identifier}", Boxed(attribute) }),
        _ when Anatomy.IsBody(node) => [],
        _ => InBody(node),
    };

    private IEnumerable<object> InBody(SyntaxNode node) => node switch
    {
        ArrowExpressionClauseSyntax arrow => [Owner(arrow), Boxed(arrow.Expression)],
        BlockSyntax { Parent: BaseMethodDeclarationSyntax or AccessorDeclarationSyntax } block => block.Statements switch
        {
            [ReturnStatementSyntax { Expression: { } value }] => [Owner(block), Boxed(value)],
            [ExpressionStatementSyntax only] => [Owner(block), Boxed(only.Expression)],
            [ThrowStatementSyntax { Expression: { } failure }] => [Owner(block), "throw", Boxed(failure)],
            _ => [Owner(block), .. Each(block.Statements)],
        },
        BlockSyntax { Statements: [var only], Parent: not (BlockSyntax or SwitchSectionSyntax or GlobalStatementSyntax) } => [Boxed(only)],
        StatementSyntax => ["⟨", .. Children(node), "⟩"],
        QualifiedNameSyntax name when IsMerePlace(name.Left, name.Right) => [Boxed(name.Right)],
        AliasQualifiedNameSyntax name when IsMerePlace(name.Alias, name.Name) => [Boxed(name.Name)],
        MemberAccessExpressionSyntax access when IsMerePlace(access.Expression, access.Name) => [Boxed(access.Name)],
        _ => Children(node),
    };

    private static string Owner(SyntaxNode body) => body.Parent switch
    {
        AccessorDeclarationSyntax accessor => accessor.Keyword.Text,
        BasePropertyDeclarationSyntax => "get",
        _ => "=>",
    };

    private static object Boxed(SyntaxNodeOrToken part) => part;

    private static IEnumerable<object> Each(IEnumerable<SyntaxNode> nodes) => nodes.Select(node => Boxed(node));

    private static IEnumerable<object> Children(SyntaxNode node) => node.ChildNodesAndTokens().Select(Boxed);

    /// <summary>Whether a qualifier says only where to find a name, which the name's identity says too.</summary>
    private bool IsMerePlace(ExpressionSyntax qualifier, SimpleNameSyntax name)
    {
        if (identities is null)
        {
            return false;
        }
        var isPlace = qualifier is ThisExpressionSyntax
            || qualifier is NameSyntax or MemberAccessExpressionSyntax or PredefinedTypeSyntax
                && member.Model.GetSymbolInfo(qualifier, cancel).Symbol
                    is INamespaceSymbol or INamedTypeSymbol { IsGenericType: false, TypeKind: not TypeKind.Error };
        return isPlace && identities.Of(Identities.SymbolOf(name.Identifier, member.Model, cancel)) is not null;
    }

    private bool IsSaid(SyntaxToken token, bool isHeader) => token.Kind() switch
    {
        SyntaxKind.SemicolonToken => !isHeader,
        SyntaxKind.CommaToken => token.Parent is not (InitializerExpressionSyntax or SwitchExpressionSyntax or CollectionExpressionSyntax
            or AnonymousObjectCreationExpressionSyntax) || token.GetNextToken() != token.Parent.GetLastToken(),
        SyntaxKind.IdentifierToken or SyntaxKind.DotToken or SyntaxKind.ColonColonToken or SyntaxKind.ThisKeyword
            or SyntaxKind.GlobalKeyword when identities is null => false,
        _ => !Anatomy.IsName(token) && (identities is not null || token.Parent is not PredefinedTypeSyntax),
    };

    private Word WordOf(SyntaxToken token)
    {
        if (token.Parent is LiteralExpressionSyntax literal)
        {
            return new($"{literal.Kind()} {token.Value?.GetType().Name} {(token.Text.Contains('\r') ? token.ValueText.ReplaceLineEndings("\n") : token.ValueText)}");
        }
        var text = token.IsKind(SyntaxKind.IdentifierToken) ? token.ValueText : TextOf(token);
        return new(text, IsData(token) ? null : identities?.Of(Identities.SymbolOf(token, member.Model, cancel)));
    }

    /// <summary>Whether the program can see the spelling of a name: in nameof, or as the name of an anonymous type's property.</summary>
    private static bool IsData(SyntaxToken token) =>
        (token.Parent?.Parent is MemberAccessExpressionSyntax access && access.Name == token.Parent ? access : token.Parent)?.Parent
            is AnonymousObjectMemberDeclaratorSyntax { NameEquals: null }
            or ArgumentSyntax { Parent.Parent: InvocationExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.Text: "nameof" } } };
}
