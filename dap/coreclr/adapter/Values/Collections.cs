namespace Flightdeck.Adapter.Values;

/// <summary>A collection's items by position, each read only when it is asked for.</summary>
internal sealed record Collection(RuntimeType Type, int Count, Func<int, Value> ItemAt)
{
    public string Label { get; init; } = "Count";

    /// <summary>Whether C# can reach an item as collection[position].</summary>
    public bool HasIndexer { get; init; }

    /// <summary>Whether the items are a dictionary's entries, with the fields key and value.</summary>
    public bool IsKeyed { get; init; }
}

/// <summary>
/// Reads the common collections straight from their fields. Their own debugger views copy every item first,
/// which would make one page of a large collection cost as much as all of it.
/// </summary>
internal static class Collections
{
    // Entries are searched for gaps this many at a time.
    private const int ScanBatch = 4096;

    public static Collection? Read(Invoker invoker, Value value)
    {
        if (value.Actual.IsArray)
        {
            return new(value.Actual, value.Target.Count, value.Element) { HasIndexer = true };
        }
        if (Spans.Inline(invoker, value) is { } inline)
        {
            return inline;
        }
        foreach (var type in value.Actual.Lineage)
        {
            if (type.Definition!.Namespace.StartsWith("System", StringComparison.Ordinal)
                && Read(invoker, value, type) is { } collection)
            {
                return collection;
            }
        }
        return null;
    }

    private static Collection? Read(Invoker invoker, Value value, RuntimeType type)
    {
        Value Field(string name) =>
            value.Field(Members.Field(type, name) ?? throw new DebugException($"{type.Name} has no field {name}."));
        switch (type.Key)
        {
            case "System.Collections.Generic.List`1" or "System.Collections.ArrayList":
                return new(type, Field("_size").Int, Field("_items").Element) { HasIndexer = true };
            case "System.Collections.Generic.Stack`1" when Field("_size").Int is var size && Field("_array") is var stack:
                return new(type, size, i => stack.Element(size - 1 - i));
            case "System.Collections.Generic.Queue`1" when Field("_head").Int is var head && Field("_array") is var ring:
                return new(type, Field("_size").Int, i => ring.Element((head + i) % ring.Target.Count));
            case "System.Collections.Generic.Dictionary`2":
                return Hashed(type, Field, "next", entry => entry) with { IsKeyed = true };
            case "System.Collections.Generic.HashSet`1":
                return Hashed(type, Field, "Next", entry => entry.Field("Value").AsResult());
            case "System.Collections.Immutable.ImmutableArray`1" when Field("array") is { IsNull: false } array:
                return new(type, array.Target.Count, array.Element) { Label = "Length", HasIndexer = true };
            case "System.ArraySegment`1" when Field("_offset").Int is var offset && Field("_array") is var whole:
                return new(type, Field("_count").Int, i => whole.Element(offset + i)) { HasIndexer = true };
            case "System.Collections.ObjectModel.Collection`1" or "System.Collections.ObjectModel.ReadOnlyCollection`1":
                return Field(type.Definition!.Name[0] == 'C'
                    ? "items"
                    : "list") is { IsNull: false, Actual.Key: "" or "System.Collections.Generic.List`1" } inner
                    ? Read(invoker, inner)! with { Type = type }
                    : null;
            case "System.Collections.Generic.LinkedList`1":
                return Linked(type, Field("count").Int, Field("head"));
            case "System.Span`1" or "System.ReadOnlySpan`1":
                return new(type, Spans.Length(value), i => Spans.Element(invoker, value, i))
                {
                    Label = "Length",
                    HasIndexer = true,
                };
            default:
                return null;
        }
    }

    private static Collection Linked(RuntimeType type, int count, Value head)
    {
        // Each node that has been reached is kept by a handle, so that it need not be found from the head again.
        var nodes = new List<Value>();
        return new(type, count, i =>
        {
            while (nodes.Count <= i)
            {
                nodes.Add((nodes.Count == 0 ? head : nodes[^1].Field("next")).Detached(head.Thread.Debuggee.Track));
            }
            return nodes[i].Field("item");
        });
    }

    private static Collection Hashed(RuntimeType type, Func<string, Value> field, string link, Func<Value, Value> item)
    {
        int used = field("_count").Int, free = field("_freeCount").Int;
        var entries = field("_entries");
        var live = new List<int>();
        int scanned = 0;
        return new(type, used - free, i =>
        {
            while (free > 0 && live.Count <= i && scanned < used)
            {
                int batch = Math.Min(ScanBatch, used - scanned);
                FindLive(entries, link, scanned, batch, live);
                scanned += batch;
            }
            return item(entries.Element(free == 0 ? i : live[i]));
        });
    }

    /// <summary>The link of an entry that has been removed is below -1.</summary>
    private static void FindLive(Value entries, string link, int start, int count, List<int> live)
    {
        var first = entries.Element(start);
        int size = first.Slot.Size, linkOffset = (int)(first.Field(link).Slot.Address - first.Slot.Address);
        byte[] bytes = entries.Thread.Debuggee.Process.Read(first.Slot.Address, size * count);
        for (int i = 0; i < count; i++)
        {
            if (BitConverter.ToInt32(bytes, (i * size) + linkOffset) >= -1)
            {
                live.Add(start + i);
            }
        }
    }
}
