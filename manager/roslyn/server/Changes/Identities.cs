using Flightdeck.Roslyn.Flow;

namespace Flightdeck.Roslyn.Changes;

/// <summary>Names the symbols of one version so that a symbol has the same name in both, even after a rename or a move.</summary>
internal sealed class Identities(IEnumerable<SourceFile> files, Matcher matcher, bool isBase)
{
    private readonly Dictionary<string, SourceFile> byTree = files.DistinctBy(file => file.Model.SyntaxTree.FilePath)
        .ToDictionary(file => file.Model.SyntaxTree.FilePath);

    /// <summary>The symbol that a name, a `new` or a constructor's `base` stands for, if it is declared outside the member.</summary>
    public static ISymbol? SymbolOf(SyntaxToken token, SemanticModel model, CancellationToken cancel) => token.Parent switch
    {
        IdentifierNameSyntax { IsVar: true } => null,
        SimpleNameSyntax or PredefinedTypeSyntax { Keyword.RawKind: not (int)SyntaxKind.VoidKeyword } =>
            Binding.OfName(model, token.Parent, cancel).Symbol,
        BaseObjectCreationExpressionSyntax when token.IsKind(SyntaxKind.NewKeyword) => model.GetSymbolInfo(token.Parent, cancel).Symbol,
        ConstructorInitializerSyntax when !token.IsKind(SyntaxKind.ColonToken) => model.GetSymbolInfo(token.Parent, cancel).Symbol,
        _ => null,
    };

    /// <summary>Gives null where the text says all that is known: for a local, a namespace, or a name that is not resolved.</summary>
    public string? Of(ISymbol? symbol) => symbol switch
    {
        INamedTypeSymbol { TypeKind: not TypeKind.Error, IsAnonymousType: false } type => matcher.NameNow(type.OriginalDefinition, isBase),
        IMethodSymbol { MethodKind: MethodKind.LocalFunction } or { ContainingType: { IsAnonymousType: true } or { IsTupleType: true } } => null,
        // A call means the same whether or not the type overrides the member.
        IMethodSymbol or IPropertySymbol or IFieldSymbol or IEventSymbol when symbol.ContainingType is not null =>
            OfMember(Names.Definition(Hierarchy.Lineage(symbol).Last())),
        _ => null,
    };

    private string OfMember(ISymbol symbol)
    {
        if (symbol.Locations.FirstOrDefault() is { SourceTree: { } tree } at
            && byTree.GetValueOrDefault(tree.FilePath)?.At(at.SourceSpan.Start) is { Other: not null, IsType: false } member)
        {
            var now = isBase ? member.Other : member;
            return $"{now.File.Path}:{now.Anatomy.Name.SpanStart}";
        }
        var parameters = symbol switch
        {
            // A type has only one primary constructor, whatever its parameters have become.
            IMethodSymbol method when method.DeclaringSyntaxReferences.Any(part => part.GetSyntax() is TypeDeclarationSyntax) => [],
            IMethodSymbol method => method.Parameters,
            _ => [],
        };
        var types = parameters.Select(parameter => Of(parameter.Type) ?? (parameter.Type as IArrayTypeSymbol)?.ElementType.Name);
        return $"{Of(symbol.ContainingType)}.{symbol.Name}({string.Join(',', types)})";
    }
}
