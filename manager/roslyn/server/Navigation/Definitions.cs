using Microsoft.CodeAnalysis.FindSymbols;

namespace Flightdeck.Roslyn.Navigation;

/// <summary>A declaration. Its place is that of its name.</summary>
internal class Declared(Place at, ISymbol symbol) : Located(at)
{
    public string Name { get; } = symbol is INamespaceSymbol ? Names.Full(symbol) : Names.Own(symbol);

    public string Kind { get; } = Names.Kind(symbol);

    public string Symbol { get; } = Names.Full(symbol);

    public string Signature { get; } = Names.Signature(symbol);

    public bool External { get; init; }

    /// <summary>Set when there is no source, and the place is in a generated listing of declarations.</summary>
    public bool? Listed { get; init; }

    /// <summary>For a library's symbol, the files that would each lead to better source, best first.</summary>
    public List<Need>? Needs { get; init; }
}

/// <summary>Leads from a name to its declarations and implementations.</summary>
internal static class Definitions
{
    /// <summary>
    /// The symbol that the cursor is on or just behind. For a call that does not compile, it is the symbol that was meant.
    /// </summary>
    public static async Task<ISymbol?> SymbolAt(Caret caret, CancellationToken cancel)
    {
        if (await caret.InMarkup(cancel) is { } named)
        {
            return named;
        }
        var behind = caret.Offset > 0 && caret.Root.FindToken(caret.Offset - 1, findInsideTrivia: true) is var token
            && token.IsKind(SyntaxKind.IdentifierToken) && token.Span.End == caret.Offset;
        var offset = behind ? caret.Offset - 1 : caret.Offset;
        return await SymbolFinder.FindSymbolAtPositionAsync(caret.Document, offset, cancel)
            ?? (await caret.Model(cancel)).GetSymbolInfo(caret.Root.FindToken(offset).Parent!, cancel).CandidateSymbols
                .FirstOrDefault();
    }

    public static async Task<List<Declared>> Find(Snapshot snapshot, Position position, CancellationToken cancel)
    {
        var caret = await snapshot.CaretAt(position, cancel);
        if (await SymbolAt(caret, cancel) is not { } found
            || found is INamespaceSymbol { Locations: [{ IsInSource: false }, ..] })
        {
            return [];
        }
        var symbol =
            Names.Definition(found is IMethodSymbol { IsImplicitlyDeclared: true, MethodKind: MethodKind.Constructor }
                ? found.ContainingType
                : found);
        var written = Written(snapshot with { Solution = caret.Document.Project.Solution }, symbol).ToList();
        if (written.Count > 0)
        {
            return written;
        }
        if (symbol.Locations.FirstOrDefault(location => location.IsInSource) is { } generated)
        {
            return [new(LibraryCache.PlaceOfGenerated(snapshot, generated), symbol) { External = true }];
        }
        var (source, needs) = LibraryDefinition.Find(snapshot, (await caret.Model(cancel)).Compilation, symbol);
        return (source ?? Listing.Of(snapshot, symbol)) is { } place
            ? [new(place, symbol) { External = true, Listed = source is null, Needs = needs }]
            : [];
    }

    public static async Task<List<Declared>> Implementations(Snapshot snapshot, Position position, CancellationToken cancel)
    {
        var caret = await snapshot.CaretAt(position, cancel);
        var solution = caret.Document.Project.Solution;
        var symbol = await SymbolAt(caret, cancel) is { } named ? Names.Definition(named) : null;
        List<ISymbol> found = symbol switch
        {
            null => [],
            INamedTypeSymbol { TypeKind: TypeKind.Interface } face =>
                [.. await SymbolFinder.FindImplementationsAsync(face, solution, cancellationToken: cancel)],
            INamedTypeSymbol type =>
                [.. await SymbolFinder.FindDerivedClassesAsync(type, solution, cancellationToken: cancel)],
            _ => [symbol, .. await SymbolFinder.FindImplementationsAsync(symbol, solution, cancellationToken: cancel)],
        };
        foreach (var member in found.FindAll(member => member is not ITypeSymbol))
        {
            found.AddRange(await SymbolFinder.FindOverridesAsync(member, solution, cancellationToken: cancel));
        }
        return
        [
            .. found.Where(each => each is ITypeSymbol || !each.IsAbstract)
                .SelectMany(each => Written(snapshot with { Solution = solution }, each))
                .DistinctBy(each => (each.File, each.Line, each.Column))
                .OrderBy(each => each.Symbol, StringComparer.Ordinal),
        ];
    }

    private static IEnumerable<Declared> Written(Snapshot snapshot, ISymbol symbol) =>
        symbol.Locations.Where(snapshot.Declares)
            .Select(location => new Declared(snapshot.PlaceOf(location), symbol));
}
