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

    public SemanticModel Model { get; } = model;

    public SyntaxNode Node { get; } = node;

    public ISymbol Symbol { get; } = symbol;

    /// <summary>The part of a type that holds it.</summary>
    public Member? Parent => parent;

    /// <summary>The same declaration in the other version.</summary>
    public Member? Other { get; set; }

    /// <summary>The member that is declared just before it.</summary>
    public Member? Previous { get; init; }

    public Anatomy Anatomy => anatomy ??= new(Node);

    public bool IsType => Symbol is INamedTypeSymbol;

    /// <summary>Whether it is the class that Razor makes of a page, which nobody wrote.</summary>
    public bool IsPageClass => file.Page is not null && parent is null;

    /// <summary>What sort of declaration it is. One sort never becomes another, but a class may become a record.</summary>
    public string Sort => Symbol switch
    {
        INamedTypeSymbol => "type",
        IPropertySymbol { IsIndexer: false } or IFieldSymbol => "value",
        IMethodSymbol { MethodKind: MethodKind.Ordinary or MethodKind.ExplicitInterfaceImplementation } => "method",
        IMethodSymbol method => method.MethodKind.ToString(),
        _ => Symbol.Kind.ToString(),
    };

    /// <summary>Whether its name is its author's choice, as that of a constructor or an operator is not.</summary>
    public bool IsNamed => Anatomy.Name.IsKind(SyntaxKind.IdentifierToken) && Node is not (ConstructorDeclarationSyntax or DestructorDeclarationSyntax);

    public string Name => IsNamed ? Anatomy.Name.ValueText : Symbol.Name;

    /// <summary>What tells it from its overloads.</summary>
    public string Overload { get; } = OverloadOf(symbol, node, model);

    /// <summary>The #if conditions around it, without those that are also around its type.</summary>
    public string Condition => file.Conditions.At(Anatomy.Name.SpanStart, parent?.Anatomy.Name.SpanStart ?? 0);

    /// <summary>Its own text with its comments, which differs after any edit but one of the line ends.</summary>
    public string Text => text ??= string.Join('\n', Anatomy.Spans.Select(Node.SyntaxTree.GetText().ToString))
        .ReplaceLineEndings("\n").TrimEnd('\n');

    public string Signature => Symbol switch
    {
        IFieldSymbol { ContainingType.TypeKind: TypeKind.Enum } => Names.Short(Symbol),
        _ when Node is CompilationUnitSyntax => "top-level statements",
        INamedTypeSymbol { Name: "" } => $"extension({Overload})",
        INamedTypeSymbol => Names.Excerpt(
            $"{Names.Kind(Symbol)} {Names.Signature(Symbol)}{Node.ChildNodes().OfType<ParameterListSyntax>().FirstOrDefault()}",
            Names.DetailLength),
        _ => Names.Excerpt(Names.Signature(Symbol), Names.DetailLength),
    };

    public string Label => Symbol is INamedTypeSymbol { Name: "" } ? Signature : Names.Short(Symbol);

    public Declared Describe()
    {
        var name = file.Snapshot.PlaceOf(Node.SyntaxTree, Anatomy.Name.Span);
        var whole = file.Snapshot.PlaceOf(Node.SyntaxTree, Anatomy.Extent);
        var last = whole.EndColumn == 1 && whole.EndLine > whole.Line ? whole.EndLine - 1 : whole.EndLine;
        return new(Names.Full(Symbol), Signature, name.File, name.Line, name.Column, whole.Line, last);
    }

    private static string OverloadOf(ISymbol symbol, SyntaxNode node, SemanticModel model)
    {
        var face = node.ChildNodes().OfType<ExplicitInterfaceSpecifierSyntax>().FirstOrDefault()?.Name is { } name
            ? string.Concat(name.DescendantNodesAndSelf().OfType<TypeArgumentListSyntax>()) + model.GetTypeInfo(name).Type?.Name
            : "";
        return symbol switch
        {
            INamedTypeSymbol { Name: "" } => string.Concat(node.ChildNodes().OfType<ParameterListSyntax>()
                .SelectMany(list => list.Parameters).Select(parameter => parameter.Type)),
            INamedTypeSymbol type => $"{type.Arity}",
            IMethodSymbol method => $"{face} {method.Arity} {TypesOf(method.Parameters)} {method.IsPartialDefinition} "
                + (method.MethodKind == MethodKind.Conversion ? method.ReturnType.Name : ""),
            IPropertySymbol property => $"{face} {TypesOf(property.Parameters)}",
            _ => face,
        };
    }

    private static string TypesOf(IEnumerable<IParameterSymbol> parameters) => string.Join(',', parameters.Select(parameter =>
        $"{parameter.RefKind} {parameter.Type.WithNullableAnnotation(NullableAnnotation.None)}"));
}
