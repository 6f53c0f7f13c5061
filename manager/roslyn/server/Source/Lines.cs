using System.Runtime.CompilerServices;

namespace Flightdeck.Roslyn.Source;

/// <summary>Converts between offsets and the lines that an editor shows.</summary>
internal static class Lines
{
    // C# also ends a line at these, and editors do not.
    private static readonly char[] ForeignBreaks = ['\u0085', '\u2028', '\u2029'];
    private static readonly ConditionalWeakTable<SourceText, TextLineCollection> Cache = [];

    public static TextLineCollection Of(SourceText text) => Cache.GetValue(text, static source =>
        source.ToString() is var content && content.IndexOfAny(ForeignBreaks) < 0
            ? source.Lines
            : SourceText.From(string.Join(' ', content.Split(ForeignBreaks))).Lines);

    /// <summary>The offset of a position, or the nearest that the text has.</summary>
    public static int Offset(SourceText text, int line, int column)
    {
        var lines = Of(text);
        var row = lines[Math.Clamp(line, 1, lines.Count) - 1];
        return line > lines.Count ? text.Length : row.Start + Math.Clamp(column - 1, 0, row.Span.Length);
    }

    public static TextSpan Span(SourceText text, Place place)
    {
        var start = Offset(text, place.Line, place.Column);
        return TextSpan.FromBounds(start, Math.Max(start, Offset(text, place.EndLine, place.EndColumn)));
    }

    public static Place PlaceOf(string file, SourceText text, TextSpan span)
    {
        var (start, end) = (Of(text).GetLinePosition(span.Start), Of(text).GetLinePosition(span.End));
        return new(file, start.Line + 1, start.Character + 1, end.Line + 1, end.Character + 1);
    }

    public static TextLine At(SourceText text, int offset) => Of(text).GetLineFromPosition(offset);
}
