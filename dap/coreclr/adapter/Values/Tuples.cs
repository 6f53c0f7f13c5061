namespace Flightdeck.Adapter.Values;

internal static class Tuples
{
    private const int InlineElements = 7;

    /// <summary>
    /// A tuple's elements under their source names, where those are known, with a long tuple flattened.
    /// </summary>
    public static List<Variable> Elements(Value tuple)
    {
        var elements = new List<Variable>();
        string?[] names = tuple.Type.IsTuple ? tuple.TupleNames ?? [] : [];
        for (Value? part = tuple; part != null; part = part.FieldOrNull("Rest"))
        {
            for (int i = 1; i <= Math.Min(part.Actual.Arguments.Length, InlineElements); i++)
            {
                string? name = elements.Count < names.Length ? names[elements.Count] : null;
                elements.Add(new(string.IsNullOrEmpty(name) ? "Item" + (elements.Count + 1).ToString() : name,
                    part.Field("Item" + i.ToString())));
            }
        }
        return elements;
    }
}
