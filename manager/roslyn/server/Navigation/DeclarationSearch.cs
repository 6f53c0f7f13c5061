namespace Flightdeck.Roslyn.Navigation;

/// <summary>Finds where a compiled symbol is declared in a file of its library, by syntax alone.</summary>
internal static class DeclarationSearch
{
    /// <summary>
    /// The span of the symbol's name, or null if the file does not declare it. Among overloads, the one that holds the
    /// offset of one of the symbol's statements wins, and without that the one whose parameters are most alike.
    /// </summary>
    public static TextSpan? Find(SourceText text, CSharpParseOptions options, ISymbol symbol, int? statement)
    {
        var root = CSharpSyntaxTree.ParseText(text, options).GetRoot();
        return root.DescendantNodes(node => node is not (BlockSyntax or ExpressionSyntax))
            .Select(node => (Node: node, Name: NameOf(node, symbol)))
            .Where(found => found.Name.RawKind != 0 && IsInside(found.Node, symbol.ContainingType))
            .OrderByDescending(found => statement is int offset && found.Node.Span.Contains(offset))
            .ThenByDescending(found => Likeness(found.Node, symbol))
            .Select(found => (TextSpan?)found.Name.Span)
            .FirstOrDefault();
    }

    /// <summary>The token that names the symbol, if the node is a declaration of its kind and name.</summary>
    private static SyntaxToken NameOf(SyntaxNode node, ISymbol symbol)
    {
        SyntaxToken Named(SyntaxToken name) => name.ValueText == symbol.Name ? name : default;
        return (symbol, node) switch
        {
            (INamedTypeSymbol type, BaseTypeDeclarationSyntax declared) when ArityOf(declared) == type.Arity => Named(declared.Identifier),
            (INamedTypeSymbol type, DelegateDeclarationSyntax declared) when declared.Arity == type.Arity => Named(declared.Identifier),
            (IMethodSymbol { MethodKind: MethodKind.Constructor }, ConstructorDeclarationSyntax declared) => declared.Identifier,
            (IMethodSymbol { MethodKind: MethodKind.Constructor }, ParameterListSyntax { Parent: TypeDeclarationSyntax primary }) => primary.Identifier,
            (IMethodSymbol { MethodKind: MethodKind.UserDefinedOperator }, OperatorDeclarationSyntax declared) => declared.OperatorToken,
            (IMethodSymbol { MethodKind: MethodKind.Conversion }, ConversionOperatorDeclarationSyntax declared) => declared.OperatorKeyword,
            (IMethodSymbol method, MethodDeclarationSyntax declared) when declared.Arity == method.Arity => Named(declared.Identifier),
            (IPropertySymbol { IsIndexer: true }, IndexerDeclarationSyntax declared) => declared.ThisKeyword,
            (IPropertySymbol, PropertyDeclarationSyntax declared) => Named(declared.Identifier),
            (IPropertySymbol, ParameterSyntax { Parent.Parent: RecordDeclarationSyntax } declared) => Named(declared.Identifier),
            (IEventSymbol, EventDeclarationSyntax declared) => Named(declared.Identifier),
            (IEventSymbol or IFieldSymbol, VariableDeclaratorSyntax declared) => Named(declared.Identifier),
            (IFieldSymbol, EnumMemberDeclarationSyntax declared) => Named(declared.Identifier),
            _ => default,
        };
    }

    private static int ArityOf(BaseTypeDeclarationSyntax type) => (type as TypeDeclarationSyntax)?.Arity ?? 0;

    /// <summary>Whether a node is declared directly in a type. An extension block has no name, and is passed over.</summary>
    private static bool IsInside(SyntaxNode node, INamedTypeSymbol? type)
    {
        var around = node.Ancestors().OfType<BaseTypeDeclarationSyntax>().FirstOrDefault(declared => declared.Identifier.ValueText != "");
        return around is null || type is null
            ? around is null && type is null
            : around.Identifier.ValueText == type.Name && ArityOf(around) == type.Arity && IsInside(around, type.ContainingType);
    }

    private static int Likeness(SyntaxNode node, ISymbol symbol)
    {
        var wanted = (symbol as IMethodSymbol)?.Parameters ?? (symbol as IPropertySymbol)?.Parameters ?? [];
        var written = (node as BaseParameterListSyntax ?? node.ChildNodes().OfType<BaseParameterListSyntax>().FirstOrDefault())?.Parameters ?? [];
        static string Bare(string? type) => string.Concat((type ?? "").Where(c => c is not (' ' or '?')));
        return written.Count != wanted.Length ? -1 : written.Zip(wanted).Sum(pair =>
            (pair.First.Identifier.ValueText == pair.Second.Name ? 1 : 0)
            + (Bare(pair.First.Type?.ToString()) == Bare(pair.Second.Type.ToDisplayString(SymbolDisplayFormat.MinimallyQualifiedFormat)) ? 1 : 0));
    }
}
