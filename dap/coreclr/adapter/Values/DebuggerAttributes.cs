namespace Flightdeck.Adapter.Values;

/// <summary>An attribute, and the module in which the names that it mentions are looked up.</summary>
internal sealed record FoundAttribute(Module Module, AttributeValue Value);

/// <summary>
/// Finds a type's DebuggerDisplay or DebuggerTypeProxy: on the type, or on a user's assembly with the type as its
/// target.
/// </summary>
internal static class DebuggerAttributes
{
    public static FoundAttribute? Find(TypeDef type, string name)
    {
        foreach (var module in type.Module.Set.OfProgram)
        {
            foreach (var attribute in module.IsUserCode && module.Reader.IsAssembly
                ? Declarations.Of(module).AssemblyAttributes(name)
                : [])
            {
                if ((attribute.Named("Target") ?? attribute.Named("TargetTypeName"))?.Split(',')[0] == type.FullName)
                {
                    return new(module, attribute);
                }
            }
        }
        return type.Attribute(name) is { } own ? new(type.Module, own) : null;
    }

    /// <summary>The nearest DebuggerDisplay of a type or its bases.</summary>
    public static AttributeValue? DisplayOf(RuntimeType type)
    {
        foreach (var owner in type.Lineage)
        {
            // An AggregateException's display is only a count, and its message says more.
            if (owner.Key != "System.AggregateException"
                && Find(owner.Definition!, "DebuggerDisplayAttribute") is { } found)
            {
                return found.Value;
            }
        }
        return null;
    }

    /// <summary>A type by the name that an attribute's argument has for it.</summary>
    public static TypeDef? Resolve(Module module, string name)
    {
        string[] parts = name.Split(','), nesting = parts[0].Split('+');
        var home = parts.Length > 1 ? module.Set.Named(parts[1].Trim(), module) : module;
        return nesting[1..].Aggregate(home?.Find(nesting[0]), (outer, nested) => outer?.Nested(nested));
    }
}
