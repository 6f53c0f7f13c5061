namespace Flightdeck.Roslyn.Changes;

/// <summary>
/// One declaration in one version: a part of a type without its members, a member, one variable of a field, or the
/// top-level statements of a file.
/// </summary>
internal sealed class Member(SourceFile file, SemanticModel model, SyntaxNode node, ISymbol symbol, Member? parent)
{
    private Anatomy? anatomy;
    private string? text;

    public SourceFile File => file;

    public SemanticModel Model => model;

    public SyntaxNode Node => node;

    public ISymbol Symbol => symbol;

    /// <summary>The part of a type that holds it.</summary>
    public Member? Parent => parent;

    /// <summary>The same declaration in the other version.</summary>
    public Member? Other { get; set; }

    /// <summary>The member that is declared just before it.</summary>
    public Member? Previous { get; init; }

    public Anatomy Anatomy => anatomy ??= new(node);

    public bool IsType => symbol is INamedTypeSymbol;

    /// <summary>Whether it is the class that Razor makes of a page, which nobody wrote.</summary>
    public bool IsPageClass => file.Page is not null && parent is null;

    /// <summary>What sort of declaration it is. One sort never becomes another, but a class may become a record.</summary>
    public string Sort => symbol switch
    {
        INamedTypeSymbol => "type",
        IPropertySymbol { IsIndexer: false } or IFieldSymbol => "value",
        IMethodSymbol { MethodKind: MethodKind.Ordinary or MethodKind.ExplicitInterfaceImplementation } => "method",
        IMethodSymbol method => method.MethodKind.ToString(),
        _ => symbol.Kind.ToString(),
    };

    /// <summary>Whether its name is its author's choice, as that of a constructor or an operator is not.</summary>
    public bool IsNamed => Anatomy.Name.IsKind(SyntaxKind.IdentifierToken) && node is not (ConstructorDeclarationSyntax or DestructorDeclarationSyntax);

    public string Name => IsNamed ? Anatomy.Name.ValueText : symbol.Name;

    /// <summary>What tells it from its overloads.</summary>
    public string Overload => symbol switch
    {
        INamedTypeSymbol { Name: "" } => string.Concat(node.ChildNodes().OfType<ParameterListSyntax>()
            .SelectMany(list => list.Parameters).Select(parameter => parameter.Type)),
        INamedTypeSymbol type => $"{type.Arity}",
        IMethodSymbol method => $"{Interface} {method.Arity} {TypesOf(method.Parameters)} {method.IsPartialDefinition} "
            + (method.MethodKind == MethodKind.Conversion ? method.ReturnType.Name : ""),
        IPropertySymbol property => $"{Interface} {TypesOf(property.Parameters)}",
        _ => Interface,
    };

    /// <summary>The #if conditions around it, without those that are also around its type.</summary>
    public string Condition => file.Conditions.At(Anatomy.Name.SpanStart, parent?.Anatomy.Name.SpanStart ?? 0);

    /// <summary>Its own text with its comments, which differs after any edit but one of the line ends.</summary>
    public string Text => text ??= string.Join('\n', Anatomy.Spans.Select(node.SyntaxTree.GetText().ToString))
        .ReplaceLineEndings("\n").TrimEnd('\n');

    public string Signature => symbol switch
    {
        IFieldSymbol { ContainingType.TypeKind: TypeKind.Enum } => Names.Short(symbol),
        _ when node is CompilationUnitSyntax => "top-level statements",
        INamedTypeSymbol { Name: "" } => $"extension({Overload})",
        INamedTypeSymbol => Names.Excerpt(
            $"{Names.Kind(symbol)} {Names.Signature(symbol)}{node.ChildNodes().OfType<ParameterListSyntax>().FirstOrDefault()}",
            Names.DetailLength),
        _ => Names.Excerpt(Names.Signature(symbol), Names.DetailLength),
    };

    public string Label => symbol is INamedTypeSymbol { Name: "" } ? Signature : Names.Short(symbol);

    public Declared Describe()
    {
        var name = file.Snapshot.PlaceOf(node.SyntaxTree, Anatomy.Name.Span);
        var whole = file.Snapshot.PlaceOf(node.SyntaxTree, Anatomy.Extent);
        var last = whole.EndColumn == 1 && whole.EndLine > whole.Line ? whole.EndLine - 1 : whole.EndLine;
        return new(Names.Full(symbol), Signature, name.File, name.Line, name.Column, whole.Line, last);
    }

    private string Interface => node.ChildNodes().OfType<ExplicitInterfaceSpecifierSyntax>().FirstOrDefault() is { } face
        ? string.Concat(face.Name.DescendantNodesAndSelf().OfType<TypeArgumentListSyntax>())
            + model.GetTypeInfo(face.Name).Type?.Name
        : "";

    private static string TypesOf(IEnumerable<IParameterSymbol> parameters) => string.Join(',', parameters.Select(parameter =>
        $"{parameter.RefKind} {parameter.Type.WithNullableAnnotation(NullableAnnotation.None)}"));
}
