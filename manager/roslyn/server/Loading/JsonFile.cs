using System.Text.Json;

namespace Flightdeck.Roslyn.Loading;

/// <summary>Reads the JSON files of other tools. Whatever is missing or damaged reads as empty.</summary>
internal static class JsonFile
{
    public static JsonElement Read(string file)
    {
        try
        {
            var options = new JsonDocumentOptions { CommentHandling = JsonCommentHandling.Skip, AllowTrailingCommas = true };
            return JsonDocument.Parse(File.ReadAllText(file), options).RootElement;
        }
        catch (Exception e) when (e is JsonException or IOException or UnauthorizedAccessException)
        {
            return default;
        }
    }

    public static JsonElement? Member(this JsonElement parent, string name) =>
        parent.ValueKind == JsonValueKind.Object && parent.TryGetProperty(name, out var member) ? member : null;

    public static string Text(this JsonElement parent, string name) => parent.Member(name)?.ToString() ?? "";

    public static IEnumerable<JsonElement> Items(this JsonElement parent, string name) =>
        parent.Member(name) is { ValueKind: JsonValueKind.Array } array ? array.EnumerateArray() : [];

    public static IEnumerable<string> Keys(this JsonElement parent, string name) =>
        parent.Member(name) is { ValueKind: JsonValueKind.Object } table
            ? table.EnumerateObject().Select(entry => entry.Name)
            : [];
}
