namespace Flightdeck.Adapter.Values;

/// <summary>One line of a variables view: a value, or a heading such as Raw View that only has children.</summary>
internal sealed record Row(string Name, Func<Value>? Read, string? Path)
{
    public Node? Children { get; init; }

    /// <summary>What a heading shows in place of a value.</summary>
    public string Remark { get; init; } = "";

    /// <summary>The protocol's presentation kind.</summary>
    public string? Kind { get; init; }

    public bool IsReadOnly { get; init; }

    public static Row Heading(string name, Node children, string remark = "") =>
        new(name, null, null) { Children = children, Remark = remark, Kind = "virtual" };
}

/// <summary>The children of a row: numbered items, which can be paged, then named members.</summary>
internal abstract class Node
{
    /// <summary>How many items there are, if that is known without opening the node.</summary>
    public virtual int? KnownCount => null;

    /// <summary>Whether an item's DebuggerDisplay may give it a name in place of its position.</summary>
    public virtual bool HasNamedItems => false;

    public virtual int Count(Display display) => KnownCount ?? 0;

    public virtual Row Item(Display display, int index) => throw new DebugException($"There is no item {index}.");

    public abstract List<Row> Members(Display display);
}

/// <summary>A list of rows that is made when it is opened.</summary>
internal sealed class RowsNode(Func<Display, List<Row>> rows) : Node
{
    public override List<Row> Members(Display display) => rows(display);
}

/// <summary>The items of another node from some position on.</summary>
internal sealed class RestNode(Node whole, int start, int count) : Node
{
    public override int? KnownCount => count;

    public override bool HasNamedItems => whole.HasNamedItems;

    public override Row Item(Display display, int index) => whole.Item(display, start + index);

    public override List<Row> Members(Display display) => [];
}
