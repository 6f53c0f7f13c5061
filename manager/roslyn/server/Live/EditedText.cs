using System.Text;

namespace Flightdeck.Roslyn.Live;

/// <summary>
/// A text that knows how it differs from the one before. Unlike the result of SourceText.WithChanges it stays one string,
/// which can be searched without copying, however many edits it has been through.
/// </summary>
internal sealed class EditedText : SourceText
{
    private readonly string content;
    private readonly WeakReference<SourceText> previous;
    private readonly TextChangeRange change;

    public EditedText(SourceText before, string content)
    {
        this.content = content;
        previous = new(before);
        change = Difference(before.ToString(), content);
    }

    public override Encoding Encoding => Encoding.UTF8;

    public override int Length => content.Length;

    public override char this[int position] => content[position];

    /// <summary>The one range of a text that must be replaced to make another.</summary>
    public static TextChangeRange Difference(string before, string after)
    {
        var start = before.AsSpan().CommonPrefixLength(after);
        var (oldEnd, newEnd) = (before.Length, after.Length);
        while (oldEnd > start && newEnd > start && before[oldEnd - 1] == after[newEnd - 1])
        {
            (oldEnd, newEnd) = (oldEnd - 1, newEnd - 1);
        }
        return new(TextSpan.FromBounds(start, oldEnd), newEnd - start);
    }

    public override void CopyTo(int sourceIndex, char[] destination, int destinationIndex, int count) =>
        content.CopyTo(sourceIndex, destination, destinationIndex, count);

    public override string ToString(TextSpan span) => content.Substring(span.Start, span.Length);

    public override IReadOnlyList<TextChangeRange> GetChangeRanges(SourceText oldText) =>
        previous.TryGetTarget(out var before) && before == oldText ? [change] : base.GetChangeRanges(oldText);
}
