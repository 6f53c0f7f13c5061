namespace Flightdeck.Roslyn.Navigation;

/// <summary>Finds the solution's types and members by a part of their name.</summary>
internal static class SymbolSearch
{
    private const int DefaultLimit = 100;

    public static async Task<List<Declared>> Find(Snapshot snapshot, string? query, int limit, CancellationToken cancel)
    {
        var parts = (query ?? "").Trim().Split('.');
        var (word, container) = (parts[^1], string.Join('.', parts[..^1]));
        List<ISymbol> found = [];
        foreach (var project in snapshot.Solution.Projects)
        {
            var compilation = (await project.GetCompilationAsync(cancel))!;
            var filter = word + container == "" ? SymbolFilter.Type : SymbolFilter.TypeAndMember;
            found.AddRange(compilation.GetSymbolsWithName(name => Match.Of(word, name) is not null, filter, cancel)
                .Where(symbol => !symbol.IsImplicitlyDeclared && symbol.CanBeReferencedByName)
                .Where(symbol =>
                    container == ""
                        || Names.Full(symbol.ContainingSymbol).Contains(container, StringComparison.OrdinalIgnoreCase)));
        }
        return
        [
            .. found.OrderBy(symbol => Match.Of(word, symbol.Name))
                .ThenBy(symbol => symbol is not ITypeSymbol)
                .ThenBy(symbol => symbol.Name.Length)
                .ThenBy(symbol => symbol.Name, StringComparer.Ordinal)
                .ThenBy(symbol => symbol.ContainingSymbol.Name, StringComparer.Ordinal)
                .Select(symbol =>
                    snapshot.DeclarationOf(symbol) is { } at ? new Declared(snapshot.PlaceOf(at), symbol) : null)
                .OfType<Declared>()
                .DistinctBy(each => (each.File, each.Line, each.Column)).Take(limit > 0 ? limit : DefaultLimit),
        ];
    }
}
