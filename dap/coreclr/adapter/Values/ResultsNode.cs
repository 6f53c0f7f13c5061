namespace Flightdeck.Adapter.Values;

/// <summary>
/// The items of a lazy sequence. Enumerating may have effects, so it waits until the user asks for them.
/// </summary>
internal sealed class ResultsNode(Value sequence, RuntimeType? element) : Node
{
    // A sequence may be endless, and its items take the program's memory.
    private const int MaxItems = 100_000;

    private Collection? _items;

    public override int? KnownCount => _items == null ? null : Math.Min(_items.Count, Limit);

    public bool IsCut => _items?.Count > Limit;

    /// <summary>A collection that knows its size has an end, and already holds its items.</summary>
    private bool IsSized => element != null && !sequence.Actual.IsValueType
        && sequence.Actual.Interfaces.Exists(type =>
            type.Key is "System.Collections.Generic.ICollection`1" or "System.Collections.Generic.IReadOnlyCollection`1");

    private int Limit => IsSized ? int.MaxValue : MaxItems;

    public static ResultsNode? For(Value value)
    {
        if (value.IsConstant || value.IsNull || value.Actual.IsRefStruct)
        {
            return null;
        }
        // Only the declared type shows the interfaces that an emitted class adds.
        List<RuntimeType> interfaces = [value.Type, .. value.Type.Interfaces, .. value.Actual.Interfaces];
        return !interfaces.Exists(type => type.Key == "System.Collections.IEnumerable") ? null
            : new(value, interfaces.FindLast(type => type.Key == "System.Collections.Generic.IEnumerable`1"));
    }

    /// <summary>
    /// Whether a value is what a LINQ operator or an iterator returns, whose fields mean nothing to the user.
    /// </summary>
    public static bool IsLazy(Value value)
    {
        var type = value.Actual;
        return type.Definition is { } definition
            && (definition.IsGenerated || (definition.Namespace == "System.Linq" && !definition.IsPublic))
            && type.Interfaces.Exists(other => other.Key == "System.Collections.IEnumerable")
            && !type.Interfaces.Exists(other => other.Key is "System.Linq.IQueryable" or "System.Linq.IGrouping`2");
    }

    public Row AsHeading() =>
        Row.Heading("Results View", this, "Expanding the Results View will enumerate the IEnumerable");

    public override int Count(Display display)
    {
        if (_items == null)
        {
            var invoker = display.Asked;
            _items = Collections.Read(invoker, Enumerate(invoker))!;
        }
        return KnownCount!.Value;
    }

    public override Row Item(Display display, int index) =>
        new($"[{index}]", () => _items!.ItemAt(index).AsResult(), null) { IsReadOnly = true };

    public override List<Row> Members(Display display) => !IsCut ? []
        : [new("[Cut]", null,
            null) { Kind = "virtual", Remark = $"The sequence goes on after {MaxItems} items. Use Skip to see more." }];

    private Value Enumerate(Invoker invoker)
    {
        if (IsSized)
        {
            var list = invoker.Modules.CoreType("System.Collections.Generic.List`1", element!.Arguments);
            return invoker.Construct(Metadata.Members.Method(list, ".ctor", element.Name), sequence);
        }
        const string Linq = "global::System.Linq.Enumerable";
        var scope = new Scope(sequence.Thread);
        scope.Declare("items", sequence.As(sequence.Actual.IsValueType
            ? sequence.Actual
            : invoker.Modules.CoreType("System.Collections.IEnumerable")));
        return Expressions.Evaluator.Compile(
            invoker, scope, $"{Linq}.ToList({Linq}.Take({Linq}.Cast<object>(items), {MaxItems + 1}))");
    }
}
