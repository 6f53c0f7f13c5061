using Flightdeck.Roslyn.Flow;
using Flightdeck.Roslyn.Razor;
using Microsoft.CodeAnalysis.FindSymbols;

namespace Flightdeck.Roslyn.Navigation;

/// <summary>One use of a symbol, from the member or type that holds it.</summary>
internal sealed class Reference(Place at, string text, string from, string to) : Located(at)
{
    public string Text => text;

    public string From => from;

    public string To => to;

    public bool Declaration { get; private init; }

    /// <summary>Whether a use can be shown. Razor's generator repeats what is written, and those copies are left out.</summary>
    public static bool IsShown(Snapshot snapshot, Location location) =>
        location.IsInSource && (snapshot.PageOf(location.SourceTree) is null || snapshot.IsWritten(location));

    public static Reference At(Snapshot snapshot, Location location, string from, string to, bool declaration = false)
    {
        var page = snapshot.PageOf(location.SourceTree);
        var place = page is not null || snapshot.IsWritten(location)
            ? snapshot.PlaceOf(location)
            : LibraryCache.PlaceOfGenerated(snapshot, location);
        return new(place, LineOf(page?.Text ?? location.SourceTree!.GetText(), place), from, to) { Declaration = declaration };
    }

    public static Reference At(Snapshot snapshot, string file, SourceText text, TextSpan span, string from, string to)
    {
        var place = Lines.PlaceOf(snapshot.Display(file), text, span);
        return new(place, LineOf(text, place), from, to);
    }

    public Place Place() => new(File, Line, Column, EndLine, EndColumn);

    private static string LineOf(SourceText text, Place place) =>
        Names.Excerpt(Lines.Of(text)[place.Line - 1].ToString(), Names.DetailLength);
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
            var uses = found.Locations.Select(use => use.Location).Where(use => Reference.IsShown(snapshot, use));
            foreach (var location in declared.Where(snapshot.Declares).Concat(uses))
            {
                var holder = (await Calls.HolderOf(snapshot, location, cancel)).Caller;
                references.Add(
                    Reference.At(snapshot, location, holder, Names.Full(found.Definition), declared.Contains(location)));
            }
        }
        return Sorted([.. references, .. await InMarkup(snapshot, symbol, cancel)]);
    }

    public static async Task<List<Reference>> Callers(Snapshot snapshot, Position position, CancellationToken cancel)
    {
        var caret = await snapshot.CaretAt(position, cancel);
        var symbol = await Definitions.SymbolAt(caret, cancel) is (IMethodSymbol or IPropertySymbol or IEventSymbol)
            and var named
            ? named
            : Scope.At(caret, await caret.Model(cancel))?.Symbol;
        snapshot = snapshot with { Solution = caret.Document.Project.Solution };
        var calls = symbol is null ? [] : await Calls.Of(snapshot, symbol, cancel);
        var inMarkup = symbol is null ? [] : await InMarkup(snapshot, symbol, cancel);
        return Sorted([.. calls.Select(call => Reference.At(snapshot, call.At, call.Caller, Names.Full(symbol!))), .. inMarkup]);
    }

    private static async Task<IEnumerable<Reference>> InMarkup(Snapshot snapshot, ISymbol symbol, CancellationToken cancel) =>
        from use in await Markup.UsesOf(snapshot, symbol, cancel)
        let holder = use.Page.Class!
        let space = holder.Parent is BaseNamespaceDeclarationSyntax declared ? $"{declared.Name}." : ""
        select Reference.At(snapshot, use.Page.File, use.Page.Text, use.Span, space + holder.Identifier, Names.Full(symbol));

    private static List<Reference> Sorted(IEnumerable<Reference> references) =>
        [.. references.DistinctBy(r => (r.File, r.Line, r.Column))
            .OrderBy(r => r.File, StringComparer.Ordinal)
            .ThenBy(r => r.Line)
            .ThenBy(r => r.Column)];
}
