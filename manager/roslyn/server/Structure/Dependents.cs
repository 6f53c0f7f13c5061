using Flightdeck.Roslyn.Flow;
using Flightdeck.Roslyn.Navigation;
using Flightdeck.Roslyn.Protocol;
using Microsoft.CodeAnalysis.FindSymbols;

namespace Flightdeck.Roslyn.Structure;

/// <summary>Depth is the greatest distance to look at, and Limit the most members to give.</summary>
internal sealed record DependentsRequest(string File, int Line, int Column, int Depth, int Limit) : Position(File, Line, Column);

/// <summary>
/// A member that depends on another. Node is the id of its type in the solution map, and At the place where it uses
/// Through, which is the next member on its way.
/// </summary>
internal sealed record Dependent(string Title, string Node, Place At, int Distance, string Through);

/// <summary>What depends on a member, nearest first. IsType says that the position names a type, and has no items.</summary>
internal sealed record Dependents(Dependent Of, bool IsType, List<Dependent> Items, bool Truncated)
{
    public static async Task<Dependents> Find(Snapshot snapshot, DependentsRequest request, CancellationToken cancel)
    {
        var caret = await snapshot.CaretAt(request, cancel);
        snapshot = snapshot with { Solution = caret.Document.Project.Solution };
        var named = await Definitions.SymbolAt(caret, cancel);
        var start = Owner(named is IMethodSymbol or IPropertySymbol or IEventSymbol or IFieldSymbol or INamedTypeSymbol ? named
            : Scope.At(caret, await caret.Model(cancel))?.Symbol ?? throw new RefusalException("there is no member or type at the cursor"));
        var declared = snapshot.DeclarationOf(start) is { } home ? snapshot.PlaceOf(home) : Place.Nowhere;
        var found = new Dependents(new(Names.Short(start), NodeOf(snapshot, start), declared, 0, ""), start is INamedTypeSymbol, [], false);
        HashSet<string> seen = [Names.Key(start)];
        List<ISymbol> reached = [start];
        for (var distance = 1; distance <= request.Depth && reached.Count > 0; distance++)
        {
            List<ISymbol> next = [];
            foreach (var used in reached.Where(symbol => symbol is not INamedTypeSymbol))
            {
                foreach (var (user, at) in await UsersOf(snapshot, used, used == start, cancel))
                {
                    if (!seen.Add(Names.Key(user)))
                    {
                        continue;
                    }
                    if (found.Items.Count == request.Limit)
                    {
                        return found with { Truncated = true };
                    }
                    var place = Reference.At(snapshot, at, "", "").Place();
                    found.Items.Add(new(Names.Short(user), NodeOf(snapshot, user), place, distance, Names.Short(used)));
                    next.Add(user);
                }
            }
            reached = next;
        }
        return found;
    }

    // What overrides or implements a member depends on its signature, but not on the members that its body uses.
    private static async Task<IEnumerable<(ISymbol User, Location At)>> UsersOf(
        Snapshot snapshot, ISymbol used, bool withOverrides, CancellationToken cancel)
    {
        var overrides = !withOverrides ? []
            : used.ContainingType?.TypeKind == TypeKind.Interface
                ? await SymbolFinder.FindImplementationsAsync(used, snapshot.Solution, cancellationToken: cancel)
                : await SymbolFinder.FindOverridesAsync(used, snapshot.Solution, cancellationToken: cancel);
        var declarations =
            from symbol in overrides
            let at = snapshot.DeclarationOf(symbol)
            where at is not null
            orderby Names.Key(symbol)
            select (Owner(symbol), at);
        var calls = await Calls.Of(snapshot, used, cancel);
        return declarations.Concat(calls.Where(call => call.Holder is not null).Select(call => (Owner(call.Holder!), call.At)));
    }

    // An accessor, a lambda and a local function count as the member that they are written in.
    private static ISymbol Owner(ISymbol symbol) => symbol switch
    {
        IMethodSymbol { AssociatedSymbol: { } owner } => Owner(owner),
        IMethodSymbol { MethodKind: MethodKind.LocalFunction or MethodKind.AnonymousFunction } => Owner(symbol.ContainingSymbol),
        _ => Names.Definition(symbol),
    };

    private static string NodeOf(Snapshot snapshot, ISymbol symbol) =>
        DocumentFacts.OutermostType(symbol) is { } type && DocumentFacts.KeyOf(snapshot, type) is { } key
            ? StructureGraph.TypeId(snapshot, key)
            : "";
}
