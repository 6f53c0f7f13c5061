using Flightdeck.Roslyn.Live;
using Flightdeck.Roslyn.Protocol;

namespace Flightdeck.Roslyn.Editing;

/// <summary>Replaces a stretch of a file.</summary>
internal sealed class Edit(Place at, string text) : Located(at)
{
    public string Text => text;
}

/// <summary>
/// Turns Roslyn's changes into edits that can be applied one by one: last first, in the line ends that the file has.
/// </summary>
internal static class Edits
{
    public static List<Edit> Of(string file, SourceText text, IEnumerable<TextChange> changes) =>
    [
        .. Tidy(text, changes).OrderBy(change => change.Span.Start)
            .Reverse()
            .Select(change => new Edit(Lines.PlaceOf(file, text, change.Span), change.NewText!)),
    ];

    public static async Task<List<Edit>> Between(
        Snapshot snapshot, Solution before, Solution after, CancellationToken cancel)
    {
        Dictionary<string, List<Edit>> files = new(Paths.Comparer);
        foreach (var project in after.GetChanges(before).GetProjectChanges())
        {
            if (project.GetRemovedDocuments().Any())
            {
                throw new RefusalException("this change would delete a file, which has to be done in the explorer");
            }
            foreach (var (old, now) in project.GetChangedDocuments(onlyGetDocumentsWithTextChanges: true)
                .Select(id => (before.GetDocument(id)!, after.GetDocument(id)!)))
            {
                files.TryAdd(
                    old.FilePath!, Of(snapshot.Display(old.FilePath!), await old.GetTextAsync(cancel),
                        await now.GetTextChangesAsync(old, cancel)));
            }
            foreach (var added in project.GetAddedDocuments().Select(id => after.GetDocument(id)!))
            {
                var file = added.FilePath ?? Path.Combine(
                    [Path.GetDirectoryName(added.Project.FilePath) ?? snapshot.Root, .. added.Folders, added.Name]);
                if (File.Exists(file))
                {
                    throw new RefusalException($"{snapshot.Display(file)} exists already");
                }
                files.TryAdd(
                    file, [new(new(snapshot.Display(file), 1, 1, 1, 1), (await added.GetTextAsync(cancel)).ToString())]);
            }
        }
        return [.. files.OrderBy(file => file.Key, StringComparer.Ordinal).SelectMany(file => file.Value)];
    }

    public static string InLineEndsOf(SourceText text, string addition) =>
        Lines.Of(text) is [var first, _, ..]
            ? addition.ReplaceLineEndings(text.ToString(TextSpan.FromBounds(first.End, first.EndIncludingLineBreak)))
            : addition;

    /// <summary>Cuts each change down to what differs, never between the halves of a line end or a character.</summary>
    private static IEnumerable<TextChange> Tidy(SourceText text, IEnumerable<TextChange> changes)
    {
        bool Splits(int at) =>
            at > 0 && at < text.Length && (char.IsLowSurrogate(text[at]) || (text[at - 1] == '\r' && text[at] == '\n'));
        foreach (var change in changes)
        {
            var (before, after) = (text.ToString(change.Span), InLineEndsOf(text, change.NewText ?? ""));
            var difference = EditedText.Difference(before, after);
            var (start, end) = (change.Span.Start + difference.Span.Start, change.Span.Start + difference.Span.End);
            if (before != after)
            {
                yield return Splits(start) || Splits(end)
                    ? new(change.Span, after)
                    : new(TextSpan.FromBounds(start, end), after.Substring(difference.Span.Start, difference.NewLength));
            }
        }
    }
}
