using Flightdeck.Roslyn.Flow;
using Flightdeck.Roslyn.Protocol;
using Microsoft.CodeAnalysis.FindSymbols;

namespace Flightdeck.Roslyn.Navigation;

/// <summary>Relation is callers, callees, supertypes or subtypes.</summary>
internal sealed record RelativesRequest(string File, int Line, int Column, string Relation) : Position(File, Line, Column);

/// <summary>A member or type in a hierarchy. One that the solution does not declare has no place. Use is where the call is.</summary>
internal sealed class Relative(Place at, ISymbol symbol, Place? use) : Declared(at, symbol)
{
    public string Title { get; } = Names.Short(symbol);

    public Place? Use => use;
}

/// <summary>One level of a call hierarchy or a type hierarchy.</summary>
internal sealed record Relatives(Relative Of, List<Relative> Items)
{
    public static async Task<Relatives> Find(Snapshot snapshot, RelativesRequest request, CancellationToken cancel)
    {
        var caret = await snapshot.CaretAt(request, cancel);
        snapshot = snapshot with { Solution = caret.Document.Project.Solution };
        var (named, model) = (await Definitions.SymbolAt(caret, cancel), await caret.Model(cancel));
        Relative Make(ISymbol symbol, Location? use = null) => new(
            snapshot.DeclarationOf(symbol) is { } at ? snapshot.PlaceOf(at) : Place.Nowhere, symbol,
            use is null ? null : Reference.At(snapshot, use, "", "").Place());

        if (request.Relation is "supertypes" or "subtypes")
        {
            var around = caret.Root.FindToken(caret.Offset).Parent?.FirstAncestorOrSelf<BaseTypeDeclarationSyntax>() ?? caret.Page?.Class;
            var type = (named as INamedTypeSymbol ?? (around is null ? null : model.GetDeclaredSymbol(around, cancel)))?.OriginalDefinition
                ?? throw new RefusalException("there is no type at the cursor");
            var related = request.Relation == "subtypes"
                ? await Subtypes(snapshot.Solution, type, cancel)
                : type.Interfaces.Prepend(type.BaseType).OfType<INamedTypeSymbol>();
            return new(Make(type), [.. related.Select(each => Make(each)).DistinctBy(each => each.Symbol)]);
        }
        var member = named is IMethodSymbol or IPropertySymbol or IEventSymbol ? named
            : Scope.At(caret, model)?.Symbol ?? throw new RefusalException("there is no method or property at the cursor");
        var calls = request.Relation == "callees" ? await Callees(snapshot, member, cancel) : await Callers(snapshot, member, cancel);
        return new(Make(member), [.. calls.DistinctBy(call => Names.Key(call.Symbol)).Select(call => Make(call.Symbol, call.At))]);
    }

    private static async Task<IEnumerable<INamedTypeSymbol>> Subtypes(Solution solution, INamedTypeSymbol type, CancellationToken cancel)
    {
        var found = type.TypeKind != TypeKind.Interface
            ? await SymbolFinder.FindDerivedClassesAsync(type, solution, transitive: false, cancellationToken: cancel)
            : (await SymbolFinder.FindDerivedInterfacesAsync(type, solution, transitive: false, cancellationToken: cancel))
                .Concat(await SymbolFinder.FindImplementationsAsync(type, solution, transitive: false, cancellationToken: cancel));
        return found.Where(each => each.Locations.Any(at => at.IsInSource)).OrderBy(each => each.Name, StringComparer.Ordinal);
    }

    private static async Task<List<(ISymbol Symbol, Location At)>> Callers(Snapshot snapshot, ISymbol member, CancellationToken cancel) =>
        [.. (await Calls.Of(snapshot, member, cancel)).Where(call => call.Holder is not null).Select(call => (call.Holder!, call.At))];

    private static async Task<List<(ISymbol Symbol, Location At)>> Callees(Snapshot snapshot, ISymbol member, CancellationToken cancel) =>
        snapshot.DeclarationOf(member) is { } declared && await Scope.Declared(snapshot, declared, setter: false, cancel) is { } scope
        ?
        [
            .. from node in scope.Body.SelectMany(part => part.DescendantNodesAndSelf())
               where node is InvocationExpressionSyntax or BaseObjectCreationExpressionSyntax or ConstructorInitializerSyntax
               let callee = scope.Model.GetSymbolInfo(node, cancel).Symbol
               where callee is not null
               select (Names.Definition(callee), node.GetLocation()),
        ]
        : [];
}
