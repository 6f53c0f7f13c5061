namespace Flightdeck.Adapter.Values;

/// <summary>The items of a lazy sequence. Enumerating may have effects, so it waits until the user opens the node.</summary>
internal sealed class ResultsNode(Value sequence, RuntimeType? element) : Node
{
    private Node? _items;

    public static ResultsNode? For(Value value)
    {
        var interfaces = value.Actual.Interfaces;
        return value.Actual.IsRefStruct || !interfaces.Exists(type => type.Key == "System.Collections.IEnumerable")
            ? null
            : new(value, interfaces.Find(type => type.Key == "System.Collections.Generic.IEnumerable`1"));
    }

    public override int Count(Display display) => Items(display).Count(display);

    public override Row Item(Display display, int index) => Items(display).Item(display, index);

    public override List<Row> Members(Display display) => [];

    private Node Items(Display display)
    {
        if (_items == null)
        {
            var invoker = new Invoker(sequence.Thread, sequence.Thread.Debuggee.Options.Timeout);
            var list = element == null || sequence.Actual.IsValueType ? Compiled(invoker)
                : invoker.Construct(Metadata.Members.Method(invoker.Modules.CoreType("System.Collections.Generic.List`1", element.Arguments), ".ctor", element.Name), sequence);
            _items = new CollectionNode(list, Collections.Read(invoker, list)!, null, null);
        }
        return _items;
    }

    private Value Compiled(Invoker invoker)
    {
        var scope = new Scope(sequence.Thread);
        scope.Declare("items", sequence.As(sequence.Actual));
        return Expressions.Evaluator.Compile(invoker, scope, "System.Linq.Enumerable.ToList(System.Linq.Enumerable.Cast<object>(items))");
    }
}
