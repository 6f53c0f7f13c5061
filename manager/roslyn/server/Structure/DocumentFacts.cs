namespace Flightdeck.Roslyn.Structure;

/// <summary>An outermost type of the solution, named by its project's file and its full name.</summary>
internal sealed record TypeKey(string Project, string Name);

/// <summary>One part of a type's declaration.</summary>
internal sealed record TypeFact(TypeKey Key, string Namespace, string Label, string Kind, Place At);

/// <summary>The places in one document where one type names another.</summary>
internal sealed record Dependency(TypeKey From, TypeKey To)
{
    public bool Inherits { get; set; }

    public List<TextSpan> Uses { get; } = [];
}

/// <summary>
/// What one document adds to the solution's structure. It holds no symbol, so it keeps no compilation alive.
/// </summary>
internal sealed class DocumentFacts
{
    private static readonly SymbolDisplayFormat ShortName =
        new(genericsOptions: SymbolDisplayGenericsOptions.IncludeTypeParameters);

    private DocumentFacts(SyntaxTree tree) => Tree = tree;

    public SyntaxTree Tree { get; }

    public List<TypeFact> Types { get; } = [];

    public List<Dependency> Dependencies { get; } = [];

    public static async Task<DocumentFacts> Of(Snapshot snapshot, Document document, CancellationToken cancel)
    {
        var facts = new DocumentFacts((await document.GetSyntaxTreeAsync(cancel))!);
        // A project with several frameworks is drawn as it is for its main one.
        if (!IsUsersOwn(snapshot, document) || snapshot.OtherFrameworkOf(document.Project) != "")
        {
            return facts;
        }
        var model = await Binding.Quick(document, cancel);
        var keys = new Dictionary<ISymbol, TypeKey?>(SymbolEqualityComparer.Default);
        TypeKey? KeyOf(INamedTypeSymbol type) => keys.TryGetValue(type, out var key) ? key : keys[type] =
            snapshot.DeclarationOf(type) is { } at && snapshot.Solution.GetDocument(at.SourceTree) is { } home
                ? new(home.Project.FilePath!, type.ToDisplayString())
                : null;

        foreach (var declarations in Declarations(model).GroupBy(pair =>
            pair.Type, pair => pair.Node, SymbolEqualityComparer.Default))
        {
            var type = (INamedTypeSymbol)declarations.Key!;
            var key = new TypeKey(document.Project.FilePath!, type.ToDisplayString());
            var name = type.Locations.FirstOrDefault(location => location.SourceTree == model.SyntaxTree)
                ?? declarations.First().GetLocation();
            var space = type.ContainingNamespace.IsGlobalNamespace ? "" : type.ContainingNamespace.ToDisplayString();
            facts.Types.Add(new(key, space, type.ToDisplayString(ShortName), Names.Kind(type), snapshot.PlaceOf(name)));
            if (model.SyntaxTree.Length <= Binding.MaxLength)
            {
                facts.Dependencies.AddRange(DependenciesOf(key, declarations, model, KeyOf, cancel));
            }
        }
        return facts;
    }

    private static bool IsUsersOwn(Snapshot snapshot, Document document) =>
        document.FilePath is { } file && !snapshot.IsBuildOutput(file) && Packages.Of(file) is null;

    private static IEnumerable<(INamedTypeSymbol Type, SyntaxNode Node)> Declarations(SemanticModel model) =>
        from node in model.SyntaxTree.GetRoot()
            .DescendantNodes(node => node is CompilationUnitSyntax or BaseNamespaceDeclarationSyntax)
        let type = node switch
        {
            BaseTypeDeclarationSyntax or DelegateDeclarationSyntax => model.GetDeclaredSymbol(node) as INamedTypeSymbol,
            GlobalStatementSyntax { Parent: CompilationUnitSyntax unit } => model.GetDeclaredSymbol(unit)?.ContainingType,
            _ => null,
        }
        where type is { Name: not "" }
        select (type, node);

    private static IEnumerable<Dependency> DependenciesOf(
        TypeKey from, IEnumerable<SyntaxNode> declarations, SemanticModel model, Func<INamedTypeSymbol, TypeKey?> keyOf,
        CancellationToken cancel)
    {
        Dictionary<TypeKey, Dependency> found = [];
        foreach (var node in declarations.SelectMany(declaration => declaration.DescendantNodes()))
        {
            if (node is (SimpleNameSyntax and not IdentifierNameSyntax { IsVar: true })
                or ImplicitObjectCreationExpressionSyntax
                && OutermostType(Binding.OfName(model, node, cancel)) is { } type && keyOf(type) is { } to && to != from)
            {
                var dependency = found.TryGetValue(to, out var known) ? known : found[to] = new(from, to);
                dependency.Uses.Add(node is SimpleNameSyntax name ? name.Identifier.Span : node.GetFirstToken().Span);
                dependency.Inherits |= IsBaseType(node);
            }
        }
        return found.Values;
    }

    // A call with a wrong argument still depends on what it meant to call, and the map should not move while it is typed.
    private static INamedTypeSymbol? OutermostType(SymbolInfo info)
    {
        var type = (info.Symbol ?? info.CandidateSymbols.FirstOrDefault()) switch
        {
            INamedTypeSymbol named => named,
            ISymbol member and (IMethodSymbol or IPropertySymbol or IFieldSymbol or IEventSymbol) => member.ContainingType,
            _ => null,
        };
        while (type?.ContainingType is { } outer)
        {
            type = outer;
        }
        return type is { IsAnonymousType: false, IsTupleType: false } ? type.OriginalDefinition : null;
    }

    private static bool IsBaseType(SyntaxNode name) =>
        (name.Parent is QualifiedNameSyntax qualified && qualified.Right == name ? qualified : name).Parent
            is BaseTypeSyntax { Parent.Parent.Parent: not TypeDeclarationSyntax };
}
