using Flightdeck.Roslyn.Flow;
using Microsoft.CodeAnalysis.FindSymbols;

namespace Flightdeck.Roslyn.Navigation;

/// <summary>One use of a symbol, from the member or type that holds it.</summary>
internal sealed class Reference(Place at, string text, string from, string to) : Located(at)
{
    public string Text => text;

    public string From => from;

    public string To => to;

    public bool Declaration { get; private init; }

    public static Reference At(Snapshot snapshot, Location location, string from, string to, bool declaration = false) =>
        new(snapshot.PlaceOf(location), LineAt(location), from, to) { Declaration = declaration };

    public static string LineAt(Location location) =>
        Names.Excerpt(Lines.At(location.SourceTree!.GetText(), location.SourceSpan.Start).ToString(), Names.DetailLength);
}

/// <summary>Finds the uses of a symbol throughout the solution.</summary>
internal static class References
{
    public static async Task<List<Reference>> Find(Snapshot snapshot, Position position, CancellationToken cancel)
    {
        var caret = await snapshot.CaretAt(position, cancel);
        if (await Definitions.SymbolAt(caret, cancel) is not { } symbol)
        {
            return [];
        }
        snapshot = snapshot with { Solution = caret.Document.Project.Solution };
        List<Reference> references = [];
        foreach (var found in await SymbolFinder.FindReferencesAsync(symbol, snapshot.Solution, cancel))
        {
            var declared = found.Definition is { IsImplicitlyDeclared: true } or IMethodSymbol { AssociatedSymbol: not null }
                ? []
                : found.Definition.Locations;
            foreach (var location in declared.Concat(found.Locations.Select(use => use.Location))
                .Where(location => snapshot.IsWritten(location.SourceTree)))
            {
                var holder = (await Calls.HolderOf(snapshot, location, cancel)).Caller;
                references.Add(
                    Reference.At(snapshot, location, holder, Names.Full(found.Definition), declared.Contains(location)));
            }
        }
        return Sorted(references);
    }

    public static async Task<List<Reference>> Callers(Snapshot snapshot, Position position, CancellationToken cancel)
    {
        var caret = await snapshot.CaretAt(position, cancel);
        var symbol = await Definitions.SymbolAt(caret, cancel) is (IMethodSymbol or IPropertySymbol or IEventSymbol)
            and var named
            ? named
            : Scope.At(caret, await caret.Model(cancel))?.Symbol;
        var calls = symbol is null
            ? []
            : await Calls.Of(snapshot with { Solution = caret.Document.Project.Solution }, symbol, cancel);
        return Sorted(calls.Select(call => Reference.At(snapshot, call.At, call.Caller, Names.Full(symbol!))));
    }

    private static List<Reference> Sorted(IEnumerable<Reference> references) =>
        [.. references.DistinctBy(r => (r.File, r.Line, r.Column))
            .OrderBy(r => r.File, StringComparer.Ordinal)
            .ThenBy(r => r.Line)
            .ThenBy(r => r.Column)];
}
