using Microsoft.CodeAnalysis.QuickInfo;

namespace Flightdeck.Roslyn.Editing;

/// <summary>The signature and documentation of a symbol. The signature is empty if there is no symbol.</summary>
internal sealed record Hover(string Signature, string Documentation)
{
    public static async Task<Hover> At(Snapshot snapshot, Position position, CancellationToken cancel)
    {
        var caret = await snapshot.CaretAt(position, cancel);
        if (await caret.InMarkup(cancel) is { } named)
        {
            return new(Names.Signature(named), Navigation.Documentation.Of(named).Summary);
        }
        if (await QuickInfoService.GetService(caret.Document)!
            .GetQuickInfoAsync(caret.Document, caret.Offset, cancel) is not { Sections: [var first, .. var rest] })
        {
            return new("", "");
        }
        var documentation = string.Join(
            "\n\n", rest.Select(section => section.Text.Trim().ReplaceLineEndings("\n")).Where(text => text != ""));
        return new(first.Text, documentation);
    }
}
