namespace Flightdeck.Adapter.Metadata;

/// <summary>Looks members up by name, most derived first.</summary>
internal static class Members
{
    /// <summary>The types whose members a value of this type has. For an interface, those that it extends.</summary>
    public static List<RuntimeType> Owners(RuntimeType type) =>
        type.Definition is { IsInterface: true } ? [type, .. type.Interfaces, type.Modules[ElementKind.Object]] : type.Lineage;

    public static BoundField? Field(RuntimeType type, string name)
    {
        foreach (var owner in type.Lineage)
        {
            foreach (var field in owner.Definition!.Fields)
            {
                if (field.Name == name)
                {
                    return new(owner, field);
                }
            }
        }
        return null;
    }

    /// <summary>A <see cref="BoundField"/>, a property's getter as a <see cref="BoundMethod"/>, or null.</summary>
    public static object? FieldOrGetter(RuntimeType type, string name)
    {
        foreach (var owner in Owners(type))
        {
            if (owner.Definition!.Properties.Find(property => property.Name == name) is { Getter.ParameterCount: 0 } found)
            {
                return new BoundMethod(owner, found.Getter, []);
            }
            if (owner.Definition.Fields.Find(field => field.SourceName == name) is { } field)
            {
                return new BoundField(owner, field);
            }
        }
        return null;
    }

    public static List<BoundMethod> Methods(RuntimeType type, string name)
    {
        var methods = new List<BoundMethod>();
        foreach (var owner in Owners(type))
        {
            foreach (var method in owner.Definition!.Methods)
            {
                if (method.Name == name)
                {
                    methods.Add(new(owner, method, []));
                }
            }
        }
        return methods;
    }

    /// <summary>A method that the adapter itself needs, chosen by its parameters' type names.</summary>
    public static BoundMethod Method(RuntimeType type, string name, params string[] parameters) =>
        Methods(type, name).Find(method => method.Definition.ParameterCount == parameters.Length && method.Parameters.Select(p => p.Name).SequenceEqual(parameters))
        ?? throw new DebugException($"{type.Name} has no method {name}.");

    /// <summary>The method that a virtual call reaches, or null where only the runtime can be sure.</summary>
    public static BoundMethod? Override(BoundMethod method, RuntimeType receiver)
    {
        if (!method.Definition.IsOverridable)
        {
            return method;
        }
        if (method.TypeArguments.Length > 0)
        {
            return null;
        }
        bool viaInterface = method.Owner.Definition!.IsInterface;
        foreach (var owner in receiver.Lineage)
        {
            var namesakes = owner.Definition!.Methods.FindAll(other => other.Name == method.Definition.Name && other.ParameterCount == method.Definition.ParameterCount);
            if (owner == method.Owner)
            {
                return method;
            }
            if (viaInterface && owner.Definition.Methods.Exists(other => other.Name.EndsWith("." + method.Definition.Name, StringComparison.Ordinal)))
            {
                return null;
            }
            if (namesakes is [var only] && new BoundMethod(owner, only, []) is var candidate && RuntimeType.Same(candidate.Parameters, method.Parameters))
            {
                // A base class might hide the method or be the one that implements the interface.
                bool alone = Methods(receiver, only.Name).Count(other => !other.Definition.IsOverride && other.Definition.ParameterCount == only.ParameterCount) == 1;
                return alone && !only.IsStatic && (viaInterface ? only.IsPublic : only.IsOverride) ? candidate : null;
            }
            if (namesakes.Count > 0)
            {
                return null;
            }
        }
        return null;
    }
}
