using Flightdeck.Roslyn.Diagnostics;
using Flightdeck.Roslyn.Navigation;
using Flightdeck.Roslyn.Razor;

namespace Flightdeck.Roslyn.Editing;

/// <summary>What the editor marks for a caret: where its file names the same symbol, and whether its line has fixes.</summary>
internal sealed record CaretMarks(List<Place> Uses, bool HasFixes)
{
    public static async Task<CaretMarks> At(Snapshot snapshot, FileAnalyses analyses, Position position, CancellationToken cancel)
    {
        var caret = await snapshot.CaretAt(position, cancel);
        if (caret.Text.Length > Binding.MaxLength)
        {
            return new([], false);
        }
        var onName = caret.Page is not null || new[] { caret.Offset, Math.Max(0, caret.Offset - 1) }.Any(at =>
            caret.Root.FindToken(at) is var token && token.IsKind(SyntaxKind.IdentifierToken) && token.Span.IntersectsWith(caret.Offset));
        var symbol = onName ? await Definitions.SymbolAt(caret, cancel) : null;
        return new(
            symbol is null ? [] : UsesOf(snapshot, caret, await caret.Model(cancel), Target(symbol), cancel),
            await QuickFixes.AreAt(snapshot, analyses, caret, cancel));
    }

    private static ISymbol Target(ISymbol symbol) =>
        Names.Definition(symbol is IMethodSymbol { MethodKind: MethodKind.Constructor } ? symbol.ContainingType : symbol);

    private static List<Place> UsesOf(Snapshot snapshot, Caret caret, SemanticModel model, ISymbol symbol, CancellationToken cancel)
    {
        bool Means(ISymbol? other) => other is not null && SymbolEqualityComparer.Default.Equals(Target(other), symbol);
        var inCode =
            from token in caret.Root.DescendantTokens()
            where token.ValueText == symbol.Name && (caret.Page is null || snapshot.IsWritten(token.GetLocation()))
            where Means(token.Parent is SimpleNameSyntax name ? Binding.OfName(model, name, cancel).Symbol : model.GetDeclaredSymbol(token.Parent!, cancel))
            select snapshot.PlaceOf(token.GetLocation());
        var inMarkup = (caret.Page is null ? [] : new Markup(caret.Page, model).Uses()).Where(use => Means(use.Symbol))
            .Select(use => Lines.PlaceOf(snapshot.Display(use.Page.File), use.Page.Text, use.Span));
        return [.. inCode.Union(inMarkup).OrderBy(place => (place.Line, place.Column))];
    }
}
