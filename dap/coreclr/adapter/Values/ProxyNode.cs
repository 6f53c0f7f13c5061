namespace Flightdeck.Adapter.Values;

/// <summary>An object through its DebuggerTypeProxy, which is constructed when the node is first opened.</summary>
internal sealed class ProxyNode(Value value, RuntimeType proxy, Node raw) : Node
{
    private Node? _view;

    /// <summary>The proxy declared on a type or its bases. The search ends at a base that the adapter reads by itself.</summary>
    public static RuntimeType? TypeFor(RuntimeType type, RuntimeType? known)
    {
        foreach (var owner in type.IsArray || type.IsRefStruct ? [] : type.Lineage)
        {
            if (owner == known)
            {
                break;
            }
            if (owner.Definition!.Attribute("DebuggerTypeProxyAttribute")?.Text() is { } name && Resolve(owner.Definition.Module, name) is { } proxy)
            {
                return proxy.TypeParameters.Length == owner.Arguments.Length ? proxy.Instantiate(owner.Arguments)
                    : proxy.TypeParameters.Length == 0 ? proxy.Instantiate()
                    : null;
            }
        }
        return null;
    }

    public override int Count(Display display) => View(display).Count(display);

    /// <summary>An item may name itself through DebuggerDisplay, as the entries of the framework's dictionaries do.</summary>
    public override Row Item(Display display, int index)
    {
        var row = View(display).Item(display, index);
        var item = row.Read!();
        return !item.IsNull && item.Actual.Definition?.Attribute("DebuggerDisplayAttribute")?.Named("Name") is { } name
            ? row with { Name = display.Fill(name, item, new Style()) }
            : row;
    }

    public override List<Row> Members(Display display) => View(display) == raw ? raw.Members(display) : [.. View(display).Members(display), Row.Heading("Raw View", raw)];

    private static TypeDef? Resolve(Module module, string name)
    {
        string[] parts = name.Split(','), nesting = parts[0].Split('+');
        var home = parts.Length > 1 ? module.Set.Named(parts[1].Trim(), module) : module;
        return nesting[1..].Aggregate(home?.Find(nesting[0]), (outer, nested) => outer?.Nested(nested));
    }

    private Node View(Display display)
    {
        try
        {
            if (_view == null)
            {
                var constructors = Metadata.Members.Methods(proxy, ".ctor").FindAll(method => method.Owner == proxy && method.Definition.ParameterCount == 1);
                var constructor = constructors.Find(method => value.Actual.Is(method.Parameters[0])) ?? constructors.FirstOrDefault();
                _view = constructor == null ? raw : new ObjectNode(display.Invoker.Construct(constructor, value), null, isProxy: true);
            }
        }
        catch (DebugException)
        {
            // The fields are better than nothing when the proxy throws, or when code cannot run.
            _view = raw;
        }
        return _view;
    }
}
