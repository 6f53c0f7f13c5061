namespace Flightdeck.Tracer.Hook;

/// <summary>The ids in a W3C traceparent header.</summary>
internal readonly record struct TraceParent(string Trace, string Span)
{
    /// <summary>Gives null for a header that is missing or malformed.</summary>
    public static TraceParent? Parse(string? header) =>
        header?.Split('-') is [_, { Length: 32 } trace, { Length: 16 } span, _, ..] && IsId(trace) && IsId(span)
            ? new(trace, span)
            : null;

    private static bool IsId(string text) => text.AsSpan().Trim("0123456789abcdef").IsEmpty && !text.AsSpan().Trim('0').IsEmpty;
}
