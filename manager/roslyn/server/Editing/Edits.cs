using Flightdeck.Roslyn.Live;
using Flightdeck.Roslyn.Protocol;
using Flightdeck.Roslyn.Razor;

namespace Flightdeck.Roslyn.Editing;

/// <summary>Replaces a range of a file.</summary>
internal sealed class Edit(Place at, string text, string basis) : Located(at)
{
    public string Text => text;

    /// <summary>The digest of the whole text that the edit was worked out for.</summary>
    public string Basis => basis;
}

/// <summary>
/// Turns Roslyn's changes into edits that can be applied one by one. The last edit in a file comes first, and the edits
/// use the file's own line ends.
/// </summary>
internal static class Edits
{
    public static List<Edit> Of(Snapshot snapshot, string path, SourceText text, IEnumerable<TextChange> changes)
    {
        RequireEditable(snapshot, path);
        var (file, basis) = (snapshot.Display(path), Digest.Of([text.ToString()]));
        return
        [
            .. Tidy(text, changes).OrderBy(change => change.Span.Start)
                .Reverse()
                .Select(change => new Edit(Lines.PlaceOf(file, text, change.Span), change.NewText!, basis)),
        ];
    }

    /// <summary>Refuses a change to a file that is not the user's own.</summary>
    public static void RequireEditable(Snapshot snapshot, string path)
    {
        var name = Path.GetFileName(path);
        if (Packages.Of(path) is { } package)
        {
            throw new RefusalException($"this would change {name}, which belongs to the package {package}");
        }
        if (snapshot.IsBuildOutput(path))
        {
            throw new RefusalException($"this would change {name}, which the build generates: change its input instead");
        }
    }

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
                var changes = await ChangesOf(old, now, cancel);
                var page = Page.Of(before, await old.GetSyntaxTreeAsync(cancel));
                var (file, text) = (page?.File ?? old.FilePath!, page?.Text ?? await old.GetTextAsync(cancel));
                changes = page is null
                    ? changes
                    : PageEdits.Of(page, Tidy(page.Tree.GetText(cancel), changes), (await now.GetSyntaxRootAsync(cancel))!);
                files[file] = Join(files.GetValueOrDefault(file) ?? [], Of(snapshot, file, text, changes));
            }
            foreach (var added in project.GetAddedDocuments().Select(id => after.GetDocument(id)!))
            {
                var file = added.FilePath ?? Path.Combine(
                    [Path.GetDirectoryName(added.Project.FilePath) ?? snapshot.Root, .. added.Folders, added.Name]);
                if (File.Exists(file))
                {
                    throw new RefusalException($"{snapshot.Display(file)} exists already");
                }
                var content = (await added.GetTextAsync(cancel)).ToString();
                files.TryAdd(file, Of(snapshot, file, SourceText.From(""), [new(default, content)]));
            }
        }
        return [.. files.OrderBy(file => file.Key, StringComparer.Ordinal).SelectMany(file => file.Value)];
    }

    /// <summary>Joins two sets of edits to the same texts.</summary>
    public static List<Edit> Together(List<Edit> some, IEnumerable<Edit> others) =>
    [
        .. some.Concat(others).GroupBy(edit => edit.File).OrderBy(file => file.Key, StringComparer.Ordinal)
            .SelectMany(file => Join([], [.. file])),
    ];

    /// <summary>The solution as it will be once some edits are made.</summary>
    public static Solution Apply(Snapshot snapshot, List<Edit> edits)
    {
        var solution = snapshot.Solution;
        foreach (var file in edits.GroupBy(edit => snapshot.Absolute(edit.File)))
        {
            var text = snapshot.TextOf(file.Key);
            var changes = file.Reverse().Select(edit =>
                new TextChange(Lines.Span(text, new("", edit.Line, edit.Column, edit.EndLine, edit.EndColumn)), edit.Text));
            solution = DocumentEdits.Set(solution, file.Key, text.WithChanges(changes));
        }
        return solution;
    }

    public static string InLineEndsOf(SourceText text, string addition) =>
        Lines.Of(text) is [var first, _, ..]
            ? addition.ReplaceLineEndings(text.ToString(TextSpan.FromBounds(first.End, first.EndIncludingLineBreak)))
            : addition;

    /// <summary>
    /// The changes to a document. If only some tokens were replaced, as in a rename, there is one change for each, so that
    /// the changes of two frameworks agree wherever both see the code.
    /// </summary>
    private static async Task<IEnumerable<TextChange>> ChangesOf(Document old, Document now, CancellationToken cancel)
    {
        var before = (await old.GetSyntaxRootAsync(cancel))!.DescendantTokens(descendIntoTrivia: true);
        var after = (await now.GetSyntaxRootAsync(cancel))!.DescendantTokens(descendIntoTrivia: true);
        var replaced = before.Zip(after).Where(pair => pair.First.Text != pair.Second.Text)
            .Select(pair => new TextChange(pair.First.Span, pair.Second.Text))
            .OrderBy(change => change.Span)
            .ToList();
        var result = DocumentEdits.TextOf(old).WithChanges(replaced);
        return result.ToString() == DocumentEdits.TextOf(now).ToString()
            ? replaced
            : await now.GetTextChangesAsync(old, cancel);
    }

    /// <summary>
    /// Joins the edits of one file from two projects or frameworks, each of which sees its own side of an #if.
    /// </summary>
    private static List<Edit> Join(List<Edit> some, List<Edit> others)
    {
        var all = some.Concat(others.ExceptBy(some.Select(KeyOf), KeyOf))
            .OrderByDescending(edit => (edit.Line, edit.Column)).ToList();
        var overlap = all.Zip(all.Skip(1), (later, earlier) =>
            (earlier.EndLine, earlier.EndColumn).CompareTo((later.Line, later.Column)));
        return overlap.Any(order => order > 0)
            ? throw new RefusalException(
                $"{all[0].File} would have to change differently for each project or framework that has it")
            : all;

        static (int, int, int, int, string) KeyOf(Edit edit) =>
            (edit.Line, edit.Column, edit.EndLine, edit.EndColumn, edit.Text);
    }

    /// <summary>Trims each change to the part that differs, without splitting a CRLF or a surrogate pair.</summary>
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
