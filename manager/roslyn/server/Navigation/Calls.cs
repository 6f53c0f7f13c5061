using Flightdeck.Roslyn.Flow;
using Microsoft.CodeAnalysis.FindSymbols;

namespace Flightdeck.Roslyn.Navigation;

/// <summary>A place that calls a member, with the full and the short name of the caller.</summary>
internal sealed record CallSite(Location At, ISymbol? Holder, string Caller, string Label);

/// <summary>Finds who calls a member: directly, through an interface or a base class, or by sending it a message.</summary>
internal static class Calls
{
    public static async Task<List<CallSite>> Of(Snapshot snapshot, ISymbol member, CancellationToken cancel)
    {
        member = Names.Definition(member is IMethodSymbol { AssociatedSymbol: { } owner } ? owner : member);
        var ways = WaysToReach(member).ToList();
        var uses = NamedUses.AreAll(member)
            ? await NamedUses.Of(snapshot, ways, cancel)
            : await AnyUses(snapshot, member, ways, cancel);
        uses = uses.Concat(await Messages.Sendings(snapshot, member, cancel));
        List<CallSite> sites = [];
        foreach (var location in uses.Where(location => Reference.IsShown(snapshot, location) && IsCode(location)))
        {
            sites.Add(await HolderOf(snapshot, location, cancel));
        }
        return [.. sites.OrderBy(site => site.At.SourceTree!.FilePath, StringComparer.Ordinal)
            .ThenBy(site => site.At.SourceSpan.Start)];
    }

    public static async Task<CallSite> HolderOf(Snapshot snapshot, Location location, CancellationToken cancel)
    {
        var model = (await snapshot.ModelOf(location.SourceTree!, cancel))!;
        var node = NodeAt(location);
        var page = snapshot.PageOf(location.SourceTree);
        if (Scope.Around(node, model) is { } scope && scope.IsWrittenIn(page))
        {
            var route = Routes.OfHandler(node.Parent is MemberAccessExpressionSyntax access ? access : node, model);
            return new(location, scope.Symbol, scope.Name, route ?? scope.Title);
        }
        var type = node.FirstAncestorOrSelf<BaseTypeDeclarationSyntax>() is { } declaration
            ? model.GetDeclaredSymbol(declaration, cancel)
            : null;
        return new(location, type, type is null ? "" : Names.Full(type), Path.GetFileName(page?.File) ?? type?.Name ?? "");
    }

    // Roslyn's search also finds the other implementations of the member's interface or base, whose callers are left out.
    private static async Task<IEnumerable<Location>> AnyUses(
        Snapshot snapshot, ISymbol member, List<ISymbol> ways, CancellationToken cancel) =>
        from found in await SymbolFinder.FindReferencesAsync(member, snapshot.Solution, cancel)
        where new SameMembers(ways).Include(found.Definition)
        from use in found.Locations
        select use.Location;

    // The member, and the members that it overrides or implements. Those outside the solution are left out, because a
    // call of the framework's ToString or Dispose could reach any type.
    public static IEnumerable<ISymbol> WaysToReach(ISymbol member)
    {
        var lineage = Hierarchy.Lineage(member).ToList();
        var faces = member.ContainingType?.AllInterfaces.SelectMany(face => face.GetMembers())
            .Where(declared =>
                lineage.Contains(
                    member.ContainingType.FindImplementationForInterfaceMember(declared), SymbolEqualityComparer.Default));
        return lineage.Concat(faces ?? [])
            .Where(way => ReferenceEquals(way, member) || way.Locations.Any(location => location.IsInSource));
    }

    private static SyntaxNode NodeAt(Location location) =>
        location.SourceTree!.GetRoot().FindToken(location.SourceSpan.Start, findInsideTrivia: true).Parent!;

    public static bool IsCode(Location location) => !NodeAt(location).AncestorsAndSelf().Any(node =>
        node is StructuredTriviaSyntax
            or InvocationExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.Text: "nameof" } });
}
