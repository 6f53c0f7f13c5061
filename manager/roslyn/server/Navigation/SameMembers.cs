namespace Flightdeck.Roslyn.Navigation;

/// <summary>
/// Recognises some members in any compilation. One declaration can give several symbols: one for each project that links
/// its file, and for a member of an extension block also the static method that implements it.
/// </summary>
internal sealed class SameMembers(IReadOnlyList<ISymbol> members)
{
    private readonly HashSet<string> keys = [.. members.Select(Names.Key)];

    private readonly HashSet<(string, string, int)> declarations =
    [
        .. members.SelectMany(member => member is IPropertySymbol property ? [member, property.GetMethod, property.SetMethod] : new ISymbol?[] { member })
            .OfType<ISymbol>()
            .SelectMany(DeclarationsOf),
    ];

    public bool Include(ISymbol? symbol) =>
        symbol is not null && (keys.Contains(Names.Key(symbol)) || DeclarationsOf(symbol).Any(declarations.Contains));

    private static IEnumerable<(string, string, int)> DeclarationsOf(ISymbol symbol) =>
        Names.Definition(symbol).Locations.Where(at => at.IsInSource)
            .Select(at => (symbol.Name, at.SourceTree!.FilePath, at.SourceSpan.Start));
}
