using System.Text.Encodings.Web;
using System.Text.Json;
using System.Text.Json.Serialization;

namespace Flightdeck.Roslyn.Protocol;

/// <summary>The JSON dialect of the tools: snake_case names, and no nulls.</summary>
internal static class Json
{
    private static readonly JsonSerializerOptions Options = new()
    {
        PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower,
        DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
        Encoder = JavaScriptEncoder.UnsafeRelaxedJsonEscaping,
    };

    public static string Write(object value) => JsonSerializer.Serialize(value, Options);

    /// <summary>Like Write, but without the pooled buffers, which would stay as large as the largest answer for ever.</summary>
    public static ReadOnlyMemory<byte> Utf8(object value)
    {
        var bytes = new MemoryStream();
        JsonSerializer.Serialize(bytes, value, Options);
        return bytes.GetBuffer().AsMemory(0, (int)bytes.Length);
    }

    public static T Read<T>(JsonElement value) =>
        (value.ValueKind == JsonValueKind.Object
            ? value.Deserialize<T>(Options)
            : JsonSerializer.Deserialize<T>("{}", Options))!;

    public static string Quote(string text) => $"\"{JavaScriptEncoder.UnsafeRelaxedJsonEscaping.Encode(text)}\"";
}
