namespace Flightdeck.Adapter.Values;

/// <summary>An object through its DebuggerTypeProxy, which is constructed when the node is first opened.</summary>
internal sealed class ProxyNode(Value value, RuntimeType proxy, Node raw, int? count) : Node
{
    private Node? _view;

    public override int? KnownCount => count;

    public override bool HasNamedItems => true;

    /// <summary>
    /// Finds the proxy for a type or its bases. The framework's proxies are not used for a collection that the adapter
    /// reads itself.
    /// </summary>
    public static RuntimeType? TypeFor(RuntimeType type, bool isKnownCollection)
    {
        foreach (var owner in type.IsArray || type.IsRefStruct ? [] : type.Lineage)
        {
            if (DebuggerAttributes.Find(owner.Definition!, "DebuggerTypeProxyAttribute") is not { } found)
            {
                continue;
            }
            if (isKnownCollection && type.Modules.IsFramework(found.Module.Path))
            {
                return null;
            }
            if (found.Value.Text() is { } name && DebuggerAttributes.Resolve(found.Module, name) is { } proxy)
            {
                return proxy.TypeParameters.Length == owner.Arguments.Length ? proxy.Instantiate(owner.Arguments)
                    : proxy.TypeParameters.Length == 0 ? proxy.Instantiate()
                    : null;
            }
        }
        return null;
    }

    /// <summary>
    /// The framework's proxies list exactly a collection's items, so their number is known before one is made.
    /// </summary>
    public static int? CountOf(Display display, Value value, RuntimeType proxy)
    {
        var type = value.Actual;
        if (!type.Modules.IsFramework(proxy.Definition!.Module.Path)
            || Metadata.Members.FieldOrGetter(type, "Count") is not BoundMethod getter
            || !type.Interfaces.Exists(other => other.Key == "System.Collections.IEnumerable")
            || !(type.Modules.IsFramework(getter.Definition.Module.Path) && proxy.Definition.Properties.Count == 1))
        {
            return null;
        }
        try
        {
            return display.Invoker.Refusal == null ? display.Invoker.Call(getter, value).Scalar as int? : null;
        }
        catch (DebugException)
        {
            return null;
        }
    }

    public override int Count(Display display) => View(display).Count(display);

    public override Row Item(Display display, int index) => AsCopy(View(display).Item(display, index));

    public override List<Row> Members(Display display) => View(display) is var view && view == raw ? raw.Members(display)
        : [.. view.Members(display).Select(AsCopy), Row.Heading("Raw View", raw)];

    /// <summary>What a proxy shows is a copy, so a change to it would not reach the object.</summary>
    private static Row AsCopy(Row row) => row.Read is not { } read || row.Path != null
        ? row
        : row with { Read = () => read().AsResult(), IsReadOnly = true };

    private Node View(Display display)
    {
        try
        {
            if (_view == null)
            {
                var constructors = Metadata.Members.Methods(proxy, ".ctor")
                    .FindAll(method => method.Owner == proxy && method.Definition.ParameterCount == 1);
                var constructor = constructors.Find(method => value.Actual.Is(method.Parameters[0]))
                    ?? constructors.FirstOrDefault();
                _view = constructor == null
                    ? raw
                    : new ObjectNode(Construct(display.Invoker, constructor), null, isProxy: true);
            }
            return _view;
        }
        catch (DebugException failure)
        {
            // The fields are better than nothing when the proxy throws, or when code cannot run.
            // A client that was promised items is told why there are none.
            return count == null ? raw : new RowsNode(_ => [new("Items", () => throw failure, null)]);
        }
    }

    private Value Construct(Invoker invoker, BoundMethod constructor)
    {
        if (Invoker.CanCall(constructor))
        {
            return invoker.Construct(constructor, value);
        }
        var scope = new Scope(value.Thread) { Type = proxy, TypeParameters = new() { ["Proxy"] = proxy } };
        scope.Declare("value", value.As(value.Actual));
        return Expressions.Evaluator.Compile(invoker, scope, "new Proxy(value)");
    }
}
