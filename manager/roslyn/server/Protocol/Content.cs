using System.IO.Compression;
using System.Text;

namespace Flightdeck.Roslyn.Protocol;

/// <summary>Wraps a tool's JSON as MCP content.</summary>
internal static class Content
{
    // The client's MCP library parses a message several times, which takes 50 ms for each megabyte. So a longer answer is
    // compressed, which shrinks a map to a tenth.
    public const int MostText = 16 << 10;

    /// <summary>Gives text, or for a long answer a resource in gzip.</summary>
    public static string Of(ReadOnlyMemory<byte> json)
    {
        if (json.Length <= MostText)
        {
            return $$"""{"type":"text","text":{{Json.Quote(Encoding.UTF8.GetString(json.Span))}}}""";
        }
        var packed = new MemoryStream();
        using (var gzip = new GZipStream(packed, CompressionLevel.Fastest, leaveOpen: true))
        {
            gzip.Write(json.Span);
        }
        var blob = Convert.ToBase64String(packed.GetBuffer(), 0, (int)packed.Length);
        return $$$"""{"type":"resource","resource":{"uri":"answer:json","mimeType":"application/gzip","blob":"{{{blob}}}"}}""";
    }
}
