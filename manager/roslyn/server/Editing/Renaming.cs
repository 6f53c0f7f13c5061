using Flightdeck.Roslyn.Navigation;
using Flightdeck.Roslyn.Protocol;
using Microsoft.CodeAnalysis.Rename;

namespace Flightdeck.Roslyn.Editing;

/// <summary>Renames a symbol throughout the solution, unless that would break it.</summary>
internal static class Renaming
{
    public static async Task<List<Edit>> Edits(Snapshot snapshot, Position position, string? name, CancellationToken cancel)
    {
        name = name?.Trim() ?? "";
        if (!SyntaxFacts.IsValidIdentifier(name.StartsWith('@') ? name[1..] : name)
            || SyntaxFacts.GetKeywordKind(name) != SyntaxKind.None)
        {
            throw new RefusalException($"\"{name}\" is not a valid C# name");
        }
        var caret = await snapshot.CaretAt(position, cancel);
        var found = await Definitions.SymbolAt(caret, cancel)
            ?? throw new RefusalException("there is nothing to rename at the cursor");
        var symbol = found is IAliasSymbol
            ? found
            : Names.Definition(found is IMethodSymbol { MethodKind: MethodKind.Constructor } ? found.ContainingType : found);
        var before = caret.Document.Project.Solution;
        if ((snapshot with { Solution = before }).DeclarationOf(symbol) is null && symbol is not IAliasSymbol)
        {
            throw new RefusalException($"{symbol.Name} is not declared in this solution, so it cannot be renamed");
        }
        foreach (var tree in symbol.Locations.Select(location => location.SourceTree).Where(snapshot.IsWritten))
        {
            Editing.Edits.RequireEditable(snapshot, tree!.FilePath);
        }
        var after = await Renamer.RenameSymbolAsync(before, symbol, new SymbolRenameOptions(), name, cancel);
        foreach (var id in after.GetChanges(before).GetProjectChanges().SelectMany(project => project.GetChangedDocuments()))
        {
            var old = (await Errors(before.GetDocument(id)!, cancel)).ToLookup(error => error.Id);
            if ((await Errors(after.GetDocument(id)!, cancel))
                .GroupBy(error => error.Id)
                .FirstOrDefault(same => same.Count() > old[same.Key].Count()) is { } added)
            {
                var at = snapshot.PlaceOf(added.First().Location);
                throw new RefusalException(
                    $"renaming {symbol.Name} to {name} would break {at.File}:{at.Line}: {added.First().GetMessage()}");
            }
        }
        return await Editing.Edits.Between(snapshot, before, after, cancel);
    }

    private static async Task<IEnumerable<Diagnostic>> Errors(Document document, CancellationToken cancel) =>
        (await document.GetSemanticModelAsync(cancel))!
            .GetDiagnostics(null, cancel)
            .Where(diagnostic => diagnostic.DefaultSeverity == DiagnosticSeverity.Error);
}
