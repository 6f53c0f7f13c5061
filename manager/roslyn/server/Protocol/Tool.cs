using System.Text.Json;

namespace Flightdeck.Roslyn.Protocol;

/// <summary>An MCP tool, whose arguments are the properties of a record.</summary>
internal sealed record Tool(
    string Name, string Description, Type Arguments, Func<JsonElement, CancellationToken, Task<object>> Run)
{
    /// <summary>Whether calls must take effect in the order in which they were sent.</summary>
    public bool InOrder { get; init; }

    public static Tool Of<T>(string name, string description, Func<T, CancellationToken, Task<object>> run) =>
        new(name, description, typeof(T), (arguments, cancel) => run(Json.Read<T>(arguments), cancel));

    public Dictionary<string, object> Describe() => new()
    {
        ["name"] = Name,
        ["description"] = Description,
        ["inputSchema"] = new
        {
            Type = "object",
            Properties = Arguments.GetProperties().ToDictionary(
                property => JsonNamingPolicy.SnakeCaseLower.ConvertName(property.Name),
                property => new { Type = SchemaType(property.PropertyType) }),
        },
    };

    private static string SchemaType(Type type) => (Nullable.GetUnderlyingType(type) ?? type) switch
    {
        var plain when plain == typeof(int) => "integer",
        var plain when plain == typeof(bool) => "boolean",
        var plain when plain == typeof(string) => "string",
        var plain => plain.IsAssignableTo(typeof(System.Collections.IEnumerable)) ? "array" : "object",
    };
}
