using Flightdeck.Roslyn.Razor;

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

    private DocumentFacts(string file, SourceText text) => (File, Text) = (file, text);

    /// <summary>The file that the uses are in. For code that is generated from a Razor file, it is that file.</summary>
    public string File { get; }

    public SourceText Text { get; }

    public List<TypeFact> Types { get; } = [];

    public List<Dependency> Dependencies { get; } = [];

    public static async Task<DocumentFacts> Of(Snapshot snapshot, Document document, CancellationToken cancel)
    {
        var page = snapshot.PageOf(await document.GetSyntaxTreeAsync(cancel));
        var facts = new DocumentFacts(page?.File ?? document.FilePath ?? "", page?.Text ?? await document.GetTextAsync(cancel));
        // A project with several frameworks is drawn as it is for its main one.
        if (!IsUsersOwn(snapshot, facts.File) || snapshot.OtherFrameworkOf(document.Project) != "")
        {
            return facts;
        }
        var model = await Binding.Quick(document, cancel);
        var keys = new Dictionary<ISymbol, TypeKey?>(SymbolEqualityComparer.Default);
        TypeKey? KnownKey(INamedTypeSymbol type) => keys.TryGetValue(type, out var key) ? key : keys[type] = KeyOf(snapshot, type);

        foreach (var declarations in Declarations(model).Where(pair => page is null || pair.Node == page.Class).GroupBy(pair =>
            pair.Type, pair => pair.Node, SymbolEqualityComparer.Default))
        {
            var type = (INamedTypeSymbol)declarations.Key!;
            var key = new TypeKey(document.Project.FilePath!, type.ToDisplayString());
            var name = type.Locations.FirstOrDefault(location => location.SourceTree == model.SyntaxTree)
                ?? declarations.First().GetLocation();
            var space = type.ContainingNamespace.IsGlobalNamespace ? "" : type.ContainingNamespace.ToDisplayString();
            var label = page is { IsComponent: false } ? Path.GetFileName(page.File) : type.ToDisplayString(ShortName);
            facts.Types.Add(new(key, space, label, Names.Kind(type), snapshot.PlaceOf(name)));
            if (model.SyntaxTree.Length <= Binding.MaxLength)
            {
                facts.Dependencies.AddRange(DependenciesOf(key, UsesIn(declarations, model, page, cancel), KnownKey));
            }
        }
        return facts;
    }

    public static TypeKey? KeyOf(Snapshot snapshot, INamedTypeSymbol type) =>
        snapshot.DeclarationOf(type) is { } at && snapshot.Solution.GetDocument(at.SourceTree) is { } home
            ? new(home.Project.FilePath!, type.ToDisplayString())
            : null;

    private static bool IsUsersOwn(Snapshot snapshot, string file) =>
        file != "" && !snapshot.IsBuildOutput(file) && Packages.Of(file) is null
        && Path.GetFileName(file) is not ("_Imports.razor" or "_ViewImports.cshtml");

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

    private static IEnumerable<(ISymbol? Symbol, TextSpan Span, bool Inherits)> UsesIn(
        IEnumerable<SyntaxNode> declarations, SemanticModel model, Page? page, CancellationToken cancel)
    {
        // A call with a wrong argument still depends on what it meant to call, and the map should not move while it is typed.
        var inCode =
            from node in declarations.SelectMany(declaration => declaration.DescendantNodes())
            where node is (SimpleNameSyntax and not IdentifierNameSyntax { IsVar: true }) or ImplicitObjectCreationExpressionSyntax
            let span = page is null ? node.GetFirstToken().Span : page.ToSource(node.GetFirstToken().Span)
            where span is not null
            let info = Binding.OfName(model, node, cancel)
            select (info.Symbol ?? info.CandidateSymbols.FirstOrDefault(), span.Value, IsBaseType(node));
        return page is null
            ? inCode
            : inCode.Concat(new Markup(page, model).Uses().Select(use => ((ISymbol?)use.Symbol, use.Span, false)))
                .DistinctBy(use => use.Item2);
    }

    private static IEnumerable<Dependency> DependenciesOf(
        TypeKey from, IEnumerable<(ISymbol? Symbol, TextSpan Span, bool Inherits)> uses, Func<INamedTypeSymbol, TypeKey?> keyOf)
    {
        Dictionary<TypeKey, Dependency> found = [];
        foreach (var use in uses)
        {
            if (OutermostType(use.Symbol) is { } type && keyOf(type) is { } to && to != from)
            {
                var dependency = found.TryGetValue(to, out var known) ? known : found[to] = new(from, to);
                dependency.Uses.Add(use.Span);
                dependency.Inherits |= use.Inherits;
            }
        }
        return found.Values;
    }

    public static INamedTypeSymbol? OutermostType(ISymbol? symbol)
    {
        var type = symbol switch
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
