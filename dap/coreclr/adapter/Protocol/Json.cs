namespace Flightdeck.Adapter.Protocol;

/// <summary>
/// A JSON object. Members are null, bool, numbers, strings, lists or more objects.
/// System.Text.Json is not used because its first call costs a large share of the launch time.
/// </summary>
internal sealed class Json : Dictionary<string, object?>
{
    public Json()
    {
    }

    public Json(Json original)
        : base(original)
    {
    }

    public string? Text(string name) => Member(name) switch
    {
        null => null,
        string text => text,
        _ => throw Mistyped(name, "a string"),
    };

    public string RequiredText(string name) => Text(name) ?? throw Missing(name);

    /// <summary>Accepts digits in a string too, which is how editors pass a picked process id.</summary>
    public int? Number(string name) => Member(name) switch
    {
        null => null,
        double number when number is >= int.MinValue and <= int.MaxValue => (int)number,
        string text when int.TryParse(text, out int number) => number,
        _ => throw Mistyped(name, "a whole number"),
    };

    public int RequiredNumber(string name) => Number(name) ?? throw Missing(name);

    public bool Flag(string name, bool otherwise = false) => Member(name) switch
    {
        null => otherwise,
        bool flag => flag,
        _ => throw Mistyped(name, "true or false"),
    };

    /// <summary>Accepts an empty list too, since a client written in Lua or PHP cannot tell the two apart.</summary>
    public Json Object(string name) => Member(name) switch
    {
        null or List<object?> { Count: 0 } => [],
        Json json => json,
        _ => throw Mistyped(name, "an object"),
    };

    public List<T> List<T>(string name)
        where T : class
    {
        var items = new List<T>();
        if (Member(name) is null or Json { Count: 0 })
        {
            return items;
        }
        foreach (object? item in Member(name) as List<object?> ?? throw Mistyped(name, "a list"))
        {
            items.Add(item as T
                ?? throw Mistyped(name, typeof(T) == typeof(string) ? "a list of strings" : "a list of objects"));
        }
        return items;
    }

    public object? Member(string name) => TryGetValue(name, out object? member) ? member : null;

    private static DebugException Missing(string name) => new($"\"{name}\" is missing.");

    private static DebugException Mistyped(string name, string wanted) => new($"\"{name}\" must be {wanted}.");
}
