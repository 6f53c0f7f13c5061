namespace Flightdeck.Roslyn.Flow;

/// <summary>
/// What one flow map shows: a method, an accessor, an initializer, a local function, a route's handler or the
/// top-level statements.
/// </summary>
internal sealed record Scope(SemanticModel Model, SyntaxNode Syntax, ISymbol Symbol, IReadOnlyList<SyntaxNode> Body)
{
    /// <summary>The offset of a cursor whose statement must have a node.</summary>
    public int? Cursor { get; init; }

    public string? Route => Syntax is AnonymousFunctionExpressionSyntax ? Routes.OfHandler(Syntax, Model) : null;

    public string Name => Route is { } route ? $"{Names.Full(Symbol.ContainingType)}.{route}" : Names.Full(Symbol);

    public string Title => Route ?? Names.Short(Symbol);

    public TextSpan Span =>
        Syntax is CompilationUnitSyntax ? TextSpan.FromBounds(Body[0].SpanStart, Body[^1].Span.End) : Syntax.Span;

    /// <summary>
    /// The scope for a cursor. If the cursor is in a line's indentation, this is the scope that starts on that line.
    /// </summary>
    public static Scope? At(Caret caret, SemanticModel model) =>
        Nearest(caret, model) is { } scope && scope.IsWrittenIn(caret.Page) ? scope : null;

    /// <summary>Whether the scope is a person's, and not the method into which Razor turns the markup of a page.</summary>
    public bool IsWrittenIn(Razor.Page? page) => page is null || page.ToSource(new(Syntax.SpanStart, 1)) is not null;

    public static Scope? Around(SyntaxNode? node, SemanticModel model) =>
        node?.AncestorsAndSelf().Select(ancestor => Of(ancestor, model)).FirstOrDefault(scope => scope is not null);

    /// <summary>The scope that a callee's declaration opens.</summary>
    public static async Task<Scope?> Declared(Snapshot snapshot, Location location, bool setter, CancellationToken cancel)
    {
        if (await snapshot.ModelOf(location.SourceTree!, cancel) is not { } model)
        {
            return null;
        }
        var node = (await location.SourceTree!.GetRootAsync(cancel))
            .FindNode(location.SourceSpan, getInnermostNodeForTie: true);
        return Of(setter && node is BasePropertyDeclarationSyntax property
            ? property.AccessorList?.Accessors.FirstOrDefault(IsSetter) ?? node
            : node, model);
    }

    private static Scope? Nearest(Caret caret, SemanticModel model)
    {
        var line = Lines.At(caret.Text, caret.Offset).Span;
        var token = caret.Root.FindToken(caret.Offset);
        var around =
            Around(token.IsKind(SyntaxKind.EndOfFileToken)
                && token.GetPreviousToken() is var last
                && last.Span.End >= line.Start ? last.Parent : token.Parent, model);
        var starting = caret.Root.DescendantNodes(line).Where(node => line.Contains(node.SpanStart));
        if (around is null)
        {
            return starting.Select(node => Of(node, model)).FirstOrDefault(scope => scope is not null);
        }
        return around.Route is not null ? around : starting.OfType<AnonymousFunctionExpressionSyntax>()
            .Select(node => Of(node, model)).FirstOrDefault(scope => scope is not null) ?? around;
    }

    private static bool IsSetter(AccessorDeclarationSyntax accessor) => !accessor.IsKind(SyntaxKind.GetAccessorDeclaration);

    private static Scope? Of(SyntaxNode node, SemanticModel model)
    {
        Scope? Make(ISymbol? symbol, params SyntaxNode?[] body) =>
            symbol is null ? null : new(model, node, symbol, [.. body.OfType<SyntaxNode>()]);
        return node switch
        {
            BaseMethodDeclarationSyntax method =>
                Make(model.GetDeclaredSymbol(method), (method as ConstructorDeclarationSyntax)?.Initializer, method.Body,
                    method.ExpressionBody),
            AccessorDeclarationSyntax accessor when (accessor.Body ?? (SyntaxNode?)accessor.ExpressionBody) is { } body =>
                Make(model.GetDeclaredSymbol(accessor), body),
            BasePropertyDeclarationSyntax property => Make(model.GetDeclaredSymbol(property), BodyOf(property)),
            BaseFieldDeclarationSyntax { Declaration.Variables: [var first, ..] variables } =>
                Make(model.GetDeclaredSymbol(first), [.. variables.Select(variable => variable.Initializer)]),
            LocalFunctionStatementSyntax function =>
                Make(model.GetDeclaredSymbol(function), function.Body, function.ExpressionBody),
            AnonymousFunctionExpressionSyntax lambda when Routes.OfHandler(lambda, model) is not null =>
                Make(model.GetSymbolInfo(lambda).Symbol, lambda.Body),
            PrimaryConstructorBaseTypeSyntax { Parent.Parent: TypeDeclarationSyntax type } =>
                Make(model.GetDeclaredSymbol(type)?.InstanceConstructors.FirstOrDefault(constructor =>
                    constructor.Locations.Any(at => at.SourceSpan == type.Identifier.Span)), node),
            GlobalStatementSyntax { Parent: CompilationUnitSyntax unit } when model.GetDeclaredSymbol(unit) is { } main =>
                new(model, unit, main, [.. unit.Members.OfType<GlobalStatementSyntax>().Select(member => member.Statement)]),
            _ => null,
        };
    }

    private static SyntaxNode? BodyOf(BasePropertyDeclarationSyntax property) =>
        property.AccessorList?.Accessors.OrderBy(IsSetter)
            .Select(accessor => accessor.Body ?? (SyntaxNode?)accessor.ExpressionBody)
            .FirstOrDefault(body => body is not null)
        ?? property.ChildNodes().FirstOrDefault(child => child is ArrowExpressionClauseSyntax or EqualsValueClauseSyntax);
}
