namespace Flightdeck.Adapter.Values;

/// <summary>A collection by its items, with its fields under Raw View.</summary>
internal sealed class CollectionNode(Value value, Collection collection, string? path, Node? raw) : Node
{
    public override int? KnownCount => collection.Count;

    public override Row Item(Display display, int index)
    {
        if (collection.IsKeyed)
        {
            return Entry(display, collection.ItemAt(index), index);
        }
        string name = "[" + (value.Actual.Kind == ElementKind.Array ? Coordinates(index) : index.ToString()) + "]";
        string? itemPath = path == null ? null
            : collection.HasIndexer ? path + name
            : $"System.Linq.Enumerable.ElementAt({path}, {index})";
        return new(name, () => collection.ItemAt(index), itemPath);
    }

    public override List<Row> Members(Display display) => raw == null ? [] : [Row.Heading("Raw View", raw)];

    private Row Entry(Display display, Value entry, int index)
    {
        var key = entry.Field("key").AsResult();
        var type = key.Unwrapped.Actual;
        string name = "[" + display.Text(key, new Style().Nested) + "]";
        string? literal = type.IsEnum && !name.Contains('|') && !char.IsDigit(name[1]) ? $"[{type.Name}.{name[1..]}"
            : type.Kind is ElementKind.String or ElementKind.Int32 or ElementKind.Int64 && key.Type == type
                && name.Length < Style.DefaultLimit ? name
            : null;
        string? pair = path == null ? null : $"System.Linq.Enumerable.ElementAt({path}, {index})";
        if (type.Kind == ElementKind.String || Scalars.IsScalar(type) || type.Key is "System.Guid" or "System.DateTime")
        {
            return new(name, () => entry.Field("value"),
                path != null && literal != null ? path + literal : Expansion.Member(pair, "Value"));
        }
        // A key with parts of its own must be open to inspection too.
        return new(name, () => entry.Field("value"), Expansion.Member(pair, "Value"))
        {
            Children = new RowsNode(_ =>
                [new("Key", () => key, Expansion.Member(pair, "Key")),
                    new("Value", () => entry.Field("value"), Expansion.Member(pair, "Value"))]),
        };
    }

    private string Coordinates(int position)
    {
        int[] sizes = value.Target.Dimensions, coordinates = value.Target.LowerBounds;
        for (int dimension = sizes.Length - 1; dimension >= 0; dimension--)
        {
            coordinates[dimension] += position % sizes[dimension];
            position /= sizes[dimension];
        }
        return string.Join(", ", coordinates);
    }
}
