using System.Collections.Concurrent;
using Flightdeck.Roslyn.Protocol;
using Flightdeck.Roslyn.Razor;
using Microsoft.CodeAnalysis.Completion;
using Microsoft.CodeAnalysis.Tags;

namespace Flightdeck.Roslyn.Editing;

/// <summary>One entry of a completion list.</summary>
internal sealed record Completion(string Id, string Label, string Filter, string Kind, string Detail);

/// <summary>The entries that fit the word so far, best first.</summary>
internal sealed record Completions(List<Completion> Items, bool Incomplete, bool Suggestion);

/// <summary>What choosing an entry does.</summary>
internal sealed record Acceptance(List<Edit> Edits, Position Cursor);

/// <summary>Everything that can stand at a caret, before it is matched with what has been typed of the word.</summary>
internal sealed record Candidates(Caret Caret, string Typed, IReadOnlyList<CompletionItem> Items, bool Suggestion);

/// <summary>Lists completions, and remembers the latest lists so that an entry can be described and accepted.</summary>
internal sealed class Completer
{
    // Nobody scrolls further than this. People type another letter instead, which asks for a new list.
    private const int MaxItems = 200;

    // The person may accept an entry from an older list while newer lists are still being computed.
    private const int ListsKept = 4;

    private readonly ConcurrentDictionary<int, (Document Document, int Offset, List<CompletionItem> Items)> lists = new();
    private int serial;

    public async Task<Completions> List(Snapshot snapshot, Position position, CancellationToken cancel)
    {
        var (caret, typed, all, suggestion) = await (Paths.IsRazor(position.File ?? "")
            ? PageCompletion.List(snapshot, position, cancel)
            : InCSharp(snapshot, position, cancel));
        var fitting = Rank(all, typed).Take(MaxItems + 1).ToList();

        var number = Interlocked.Increment(ref serial);
        var items = (lists[number] = (caret.Document, caret.Offset, [.. fitting.Take(MaxItems)])).Items;
        lists.TryRemove(number - ListsKept, out _);
        return new(
            [.. items.Select((item, index) => Entry($"{number}:{index}", item))],
            Incomplete: fitting.Count > MaxItems || (typed == "" && all.Any(Imports)), suggestion);
    }

    public async Task<Hover> Describe(string id, CancellationToken cancel)
    {
        var (document, _, item) = Find(id);
        var lines = (item.Properties.GetValueOrDefault(MarkupCompletion.Description)
                ?? (await ServiceOf(document).GetDescriptionAsync(document, item, cancel))?.Text ?? "")
            .ReplaceLineEndings("\n")
            .Split('\n', 2);
        return new(lines[0], lines is [_, var rest] ? rest.Trim() : "");
    }

    /// <summary>
    /// Gives the edits for an entry. They are computed for the text that the list was made from, and then adjusted for
    /// the letters that have been typed since.
    /// </summary>
    public async Task<Acceptance> Accept(Snapshot snapshot, Position cursor, string id, CancellationToken cancel)
    {
        var (document, offset, item) = Find(id);
        if (Paths.IsRazor(cursor.File))
        {
            return await PageCompletion.Accept(snapshot, cursor, document, item, cancel);
        }
        var caret = await snapshot.CaretAt(cursor, cancel);
        var (listed, now) = (await document.GetTextAsync(cancel), caret.Text.ToString());
        var start = Math.Min(item.Span.Start, offset);
        if (caret.Document.FilePath != document.FilePath
            || caret.Offset < start
            || !now.StartsWith(listed.ToString(new(0, start)), StringComparison.Ordinal))
        {
            throw new RefusalException("the text has changed since the completions were listed");
        }
        var change = await ServiceOf(document).GetChangeAsync(document, item, cancellationToken: cancel);
        var result = listed.WithChanges(change.TextChanges);

        // Changes above the word, such as a using directive, are kept as they are. The others are merged into one change,
        // which replaces the word.
        var above = change.TextChanges.Where(part => part.Span.End < start).ToList();
        var around = change.TextChanges.Except(above)
            .Select(part => part.Span)
            .Append(item.Span)
            .Append(new(offset, 0))
            .ToList();
        var (from, to) = (around.Min(span => span.Start), around.Max(span => span.End));
        var written = TextSpan.FromBounds(
            from + above.Sum(part => part.NewText!.Length - part.Span.Length), result.Length - (listed.Length - to));
        var text = result.ToString(written);
        var end = caret.Offset + Swallowed(listed.ToString(TextSpan.FromBounds(offset, to)), now.AsSpan(caret.Offset), text);

        var file = snapshot.Display(document.FilePath!);
        var ahead = SourceText.From(Edits.InLineEndsOf(listed, result.ToString(new(0, change.NewPosition ?? written.End))));
        var place = Lines.PlaceOf(file, ahead, new(ahead.Length, 0));
        var edits = Edits.Of(snapshot, document.FilePath!, caret.Text, [.. above, new(TextSpan.FromBounds(from, end), text)]);
        return new(edits, new(file, place.Line, place.Column));
    }

    /// <summary>Whether an item needs a using directive. Such an item shows its namespace beside it.</summary>
    public static bool Imports(CompletionItem item) => item.InlineDescription != "" && item.IsComplexTextEdit;

    private static async Task<Candidates> InCSharp(Snapshot snapshot, Position position, CancellationToken cancel)
    {
        var caret = await snapshot.CaretAt(position, cancel);
        var list = await ImportCompletion.List(caret, cancel);
        var start = list.ItemsList.Count > 0 ? Math.Min(list.Span.Start, caret.Offset) : caret.Offset;
        var typed = caret.Text.ToString(TextSpan.FromBounds(start, caret.Offset));
        return new(caret, typed, list.ItemsList, list.SuggestionModeItem is not null || IsNewName(caret, start));
    }

    /// <summary>Whether the word at an offset names what is being declared.</summary>
    private static bool IsNewName(Caret caret, int start) =>
        caret.Root.FindToken(start) is var token && token.SpanStart == start && token.IsKind(SyntaxKind.IdentifierToken)
        && token.Parent is not SimpleNameSyntax;

    /// <summary>
    /// How many characters after the cursor may be replaced. Of those that Roslyn would replace, only white space or the
    /// end of the inserted word itself is allowed.
    /// </summary>
    private static int Swallowed(string replaced, ReadOnlySpan<char> following, string inserted) =>
        following.StartsWith(replaced)
            && (string.IsNullOrWhiteSpace(replaced) || inserted.EndsWith(replaced, StringComparison.Ordinal))
            ? replaced.Length
            : 0;

    private (Document, int, CompletionItem) Find(string? id) =>
        id?.Split(':') is [var first, var second]
        && int.TryParse(first, out var number) && lists.TryGetValue(number, out var list)
        && int.TryParse(second, out var index) && list.Items.ElementAtOrDefault(index) is { } item
            ? (list.Document, list.Offset, item)
            : throw new RefusalException("that completion is no longer on offer");

    /// <summary>Among the items that begin with the word, those in scope come before those that need a using directive.</summary>
    private static IEnumerable<CompletionItem> Rank(IEnumerable<CompletionItem> items, string typed) =>
        items.Select(item => (Item: item, Fit: Match.Of(typed, item.FilterText)))
            .Where(each => each.Fit is not null && IsOffered(each.Item, typed))
            .OrderBy(each => (
                each.Fit > Match.Fit.PrefixInAnyCase,
                each.Fit != Match.Fit.Exact && Imports(each.Item),
                (int)each.Fit!,
                Imports(each.Item),
                -(long)each.Item.Rules.MatchPriority,
                typed != "" && !IsNear(each.Item)))
            .ThenBy(each => each.Item.SortText, StringComparer.OrdinalIgnoreCase)
            .Select(each => each.Item);

    // Roslyn offers an unknown type's name as it was typed, as an item of no kind.
    private static bool IsOffered(CompletionItem item, string typed) =>
        !item.Tags.Contains(WellKnownTags.Snippet) && (typed != "" || !Imports(item))
        && (item.FilterText != typed || KindOf(item) != "text");

    private static Completion Entry(string id, CompletionItem item)
    {
        var label = item.DisplayTextPrefix + item.DisplayText + item.DisplayTextSuffix;
        return new(id, label, item.FilterText, KindOf(item), item.InlineDescription);
    }

    private static CompletionService ServiceOf(Document document) => CompletionService.GetService(document)!;

    private static bool IsNear(CompletionItem item) =>
        item.Tags.Contains(WellKnownTags.Local) || item.Tags.Contains(WellKnownTags.Parameter);

    private static string KindOf(CompletionItem item) => item.Tags.FirstOrDefault() switch
    {
        WellKnownTags.Structure => "struct",
        WellKnownTags.ExtensionMethod or WellKnownTags.Operator => "method",
        WellKnownTags.EnumMember => "constant",
        WellKnownTags.RangeVariable => "local",
        WellKnownTags.TypeParameter => "class",
        WellKnownTags.Intrinsic => "keyword",
        (WellKnownTags.Class or WellKnownTags.Interface or WellKnownTags.Enum or WellKnownTags.Delegate
            or WellKnownTags.Namespace or WellKnownTags.Method or WellKnownTags.Property or WellKnownTags.Field
            or WellKnownTags.Constant or WellKnownTags.Event or WellKnownTags.Local or WellKnownTags.Parameter
            or WellKnownTags.Keyword) and var tag => tag.ToLowerInvariant(),
        _ => "text",
    };
}
