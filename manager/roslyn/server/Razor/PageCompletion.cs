using Flightdeck.Roslyn.Editing;
using Flightdeck.Roslyn.Live;
using Microsoft.CodeAnalysis.Completion;
using Microsoft.CodeAnalysis.Tags;

namespace Flightdeck.Roslyn.Razor;

/// <summary>Completes C# and markup in a Razor file.</summary>
internal static class PageCompletion
{
    public static async Task<Candidates> List(Snapshot snapshot, Position position, CancellationToken cancel)
    {
        var (file, text, word) = WordAt(snapshot, position);
        if (word.IsEmpty)
        {
            // A dot or an @ with nothing after it is markup to Razor, so a letter is put there.
            snapshot = snapshot with { Solution = DocumentEdits.Set(snapshot.Solution, file, text.Replace(word, "x")) };
        }
        var caret = await snapshot.CaretAt(position, cancel);
        var typed = text.ToString(word);
        if (MarkupCompletion.At(caret.Page!, await Binding.Quick(caret.Document, cancel), word.Start) is { } markup)
        {
            return new(caret, typed, markup, Suggestion: true); // an element of HTML may be meant
        }
        var startsLine = text.ToString(TextSpan.FromBounds(Lines.At(text, word.Start).Start, word.Start)) == "@";
        var list = caret.Page!.ToGenerated(word.End) is null ? null : await ImportCompletion.List(caret, cancel);
        var directives = startsLine ? MarkupCompletion.Directives(caret.Page) : [];
        // An expression in markup is an argument of the generator's call, whose parameters and variables are not on offer.
        var followsAt = word.Start > 0 && text[word.Start - 1] == '@';
        var items = (list?.ItemsList ?? [])
            .Where(item => !item.DisplayText.StartsWith("__", StringComparison.Ordinal) && !(followsAt && item.DisplayTextSuffix == ":"))
            .Select(item => followsAt && item.Tags.FirstOrDefault() is WellKnownTags.Local or WellKnownTags.Field or WellKnownTags.Property
                ? item.WithSortText(" " + item.SortText)
                : item);
        return new(caret, typed, [.. directives, .. items], startsLine || list?.SuggestionModeItem is not null);
    }

    public static async Task<Acceptance> Accept(
        Snapshot snapshot, Position cursor, Document listed, CompletionItem item, CancellationToken cancel)
    {
        var (file, text, word) = WordAt(snapshot, cursor);
        List<TextChange> above = [];
        var change = new TextChange(word, item.Properties.GetValueOrDefault(MarkupCompletion.Insertion) ?? item.DisplayText);
        if (Completer.Imports(item))
        {
            above.Add(PageEdits.Import(text, item.InlineDescription));
        }
        else if (item.IsComplexTextEdit)
        {
            change = await Expand(snapshot, cursor, item, cancel) ?? change;
        }
        else if (!item.Properties.ContainsKey(MarkupCompletion.Insertion))
        {
            var plain = await CompletionService.GetService(listed)!.GetChangeAsync(listed, item, cancellationToken: cancel);
            change = new(word, plain.TextChange.NewText!);
        }
        above.RemoveAll(import => import.Span.Start > change.Span.Start);
        var parts = change.NewText!.Split(MarkupCompletion.Cursor);
        var ahead = text.GetSubText(new TextSpan(0, change.Span.Start)).WithChanges(above) + parts[0];
        var place = Lines.PlaceOf(snapshot.Display(file), SourceText.From(ahead), new(ahead.Length, 0));
        return new(Edits.Of(snapshot, file, text, [.. above, new(change.Span, string.Concat(parts))]),
            new(place.File, place.Line, place.Column));
    }

    /// <summary>The change of an item that writes more than a name, such as an override.</summary>
    private static async Task<TextChange?> Expand(Snapshot snapshot, Position cursor, CompletionItem item, CancellationToken cancel)
    {
        var caret = await (await Pages.Editable(snapshot, cursor.File, cancel)).CaretAt(cursor, cancel);
        var again = (await ImportCompletion.List(caret, cancel)).ItemsList.FirstOrDefault(each => each.DisplayText == item.DisplayText);
        if (again is null)
        {
            return null;
        }
        var change = await CompletionService.GetService(caret.Document)!.GetChangeAsync(caret.Document, again, null, cancel);
        var result = caret.Text.WithChanges(change.TextChanges).ToString();
        result = change.NewPosition is { } at ? result.Insert(at, $"{MarkupCompletion.Cursor}") : result;
        var difference = EditedText.Difference(caret.Text.ToString(), result);
        // Roslyn may indent the line anew, as the generated class would have it.
        var written = result.Substring(difference.Span.Start, difference.NewLength);
        var atLineStart = string.IsNullOrWhiteSpace(
            caret.Text.ToString(TextSpan.FromBounds(Lines.At(caret.Text, difference.Span.Start).Start, difference.Span.Start)));
        return caret.Page!.ToSource(difference.Span) is { } span
            ? new(span, PageEdits.Outdent(atLineStart ? written.TrimStart(' ', '\t') : written))
            : null;
    }

    private static (string File, SourceText Text, TextSpan Word) WordAt(Snapshot snapshot, Position position)
    {
        var source = snapshot.RazorFileOf(position.File);
        var text = DocumentEdits.TextOf(source);
        var end = Lines.Offset(text, position.Line, position.Column);
        var start = end;
        while (start > 0 && SyntaxFacts.IsIdentifierPartCharacter(text[start - 1]))
        {
            start--;
        }
        return (source.FilePath!, text, TextSpan.FromBounds(start, end));
    }
}
