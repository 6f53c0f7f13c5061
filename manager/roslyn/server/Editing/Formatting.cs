using Microsoft.CodeAnalysis.Formatting;

namespace Flightdeck.Roslyn.Editing;

/// <summary>Formats code as its .editorconfig says.</summary>
internal static class Formatting
{
    public static async Task<List<Edit>> Edits(Snapshot snapshot, Place place, CancellationToken cancel)
    {
        var document = snapshot.DocumentOf(place.File);
        var text = await document.GetTextAsync(cancel);
        var formatted = await Formatter.FormatAsync(
            document, place.Line == 0 ? new TextSpan(0, text.Length) : Lines.Span(text, place), cancellationToken: cancel);
        return Editing.Edits.Of(
            snapshot, document.FilePath!, text, await formatted.GetTextChangesAsync(document, cancel));
    }
}
