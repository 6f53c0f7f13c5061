namespace Flightdeck.Adapter.Values;

/// <summary>Chooses how a value opens. A path is the C# expression that reaches a value, where there is one.</summary>
internal static class Expansion
{
    public static Node? Of(Display display, Value value, string? path, bool raw = false)
    {
        var declared = value.Type;
        path = path != null && declared.IsNullable ? path + ".Value" : path;
        value = value.Unwrapped;
        var type = value.Actual;
        if (value.IsNull || value.IsConstant || type.Kind == ElementKind.String || Scalars.IsScalar(type))
        {
            return null;
        }
        if (type.Kind == ElementKind.Pointer)
        {
            return type.Element!.Kind == ElementKind.Void || value.Slot.Referent == 0 ? null
                : new RowsNode(_ =>
                    [new("*", () => new Value(value.Thread, type.Element, () => value.Slot.Dereference()),
                        path == null ? null : $"(*{path})")]);
        }
        path = type.Declared == declared || declared.IsNullable
            ? path
            : Cast(type.Declared.Is(declared) ? type.Declared : declared, path);
        if (type.IsTuple)
        {
            return new RowsNode(_ => Tuples.Elements(value)
                .ConvertAll(element => new Row(element.Name, () => element.Value, Member(path, element.Name))));
        }
        var members = new ObjectNode(value, path);
        if (raw && !type.IsArray)
        {
            return members;
        }
        var collection = Collections.Read(display.Invoker, value);
        if (ResultsNode.IsLazy(value))
        {
            return new RowsNode(_ => [ResultsNode.For(value)!.AsHeading(), Row.Heading("Raw View", members)]);
        }
        if (ProxyNode.TypeFor(type, collection != null) is { } proxy)
        {
            return new ProxyNode(value, proxy, members, ProxyNode.CountOf(display, value, proxy));
        }
        return collection == null ? members
            : type.IsArray && collection.Count == 0 ? null
            : new CollectionNode(value, collection, path, type.IsArray || Spans.IsFixedBuffer(type) ? null : members);
    }

    public static string? Member(string? path, string name) => path == null ? null : path + "." + Identifiers.Escape(name);

    private static string? Cast(RuntimeType type, string? path) =>
        path == null || !IsSpeakable(type) ? path : $"(({type.Name}){path})";

    private static bool IsSpeakable(RuntimeType type) =>
        type.Element != null ? IsSpeakable(type.Element) : type.Definition is { } definition
            && !definition.FullName.Contains('<') && Array.TrueForAll(type.Arguments, IsSpeakable);
}
