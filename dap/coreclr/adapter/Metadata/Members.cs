namespace Flightdeck.Adapter.Metadata;

/// <summary>Looks members up by name, most derived first.</summary>
internal static class Members
{
    /// <summary>
    /// The types whose members a value of this type has. For an interface, they include the interfaces that it extends.
    /// </summary>
    public static List<RuntimeType> Owners(RuntimeType type) =>
        type.Definition is { IsInterface: true }
            ? [type, .. type.Interfaces, type.Modules[ElementKind.Object]]
            : type.Lineage;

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
    public static object? FieldOrGetter(RuntimeType type, string name) => FieldsAndGetters(type, name).FirstOrDefault();

    /// <summary>Every field and property of that name, including those that a derived type hides.</summary>
    public static List<object> FieldsAndGetters(RuntimeType type, string name)
    {
        var members = new List<object>();
        foreach (var owner in Owners(type))
        {
            var definition = owner.Definition!;
            if (definition.Properties.Find(property => property.Name == name) is { Getter.ParameterCount: 0 } found)
            {
                members.Add(new BoundMethod(owner, found.Getter, []));
            }
            else if (definition.Fields.Find(field => field.SourceName == name) is { } field)
            {
                members.Add(new BoundField(owner, field));
            }
        }
        return members;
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
        Methods(type, name).Find(method => method.Definition.ParameterCount == parameters.Length
            && method.Parameters.Select(p => p.Name).SequenceEqual(parameters))
        ?? throw new DebugException($"{type.Name} has no method {name}.");

    /// <summary>The method that a virtual call reaches, or null where only the runtime can be sure.</summary>
    public static BoundMethod? Override(BoundMethod method, RuntimeType receiver)
    {
        if (!method.Definition.IsOverridable)
        {
            return method;
        }
        var declared = method.Definition;
        if (method.TypeArguments.Length > 0 || receiver.IsEmitted
            || receiver.Lineage.Exists(owner => owner.Definition!.Reimplements(declared.Name)))
        {
            return null;
        }
        var namesakes = Methods(receiver, declared.Name).FindAll(other =>
            other.Definition.ParameterCount == declared.ParameterCount
                && RuntimeType.Same(other.Parameters, method.Parameters));
        // Exactly one method must start the chain of overrides. If there are two, one of them hides the other.
        if (namesakes.FindAll(other => !other.Definition.IsOverride) is not [var first])
        {
            return null;
        }
        // A public method implements an interface only if its class, or a derived one, lists that interface.
        bool isReached = method.Owner.Definition!.IsInterface
            ? first.Definition is { IsPublic: true, IsStatic: false, TypeParameters: [] }
                && first.Owner.OwnInterfaces.Contains(method.Owner) && first.ReturnType == method.ReturnType
            : first.Definition == declared || declared.IsOverride;
        return isReached ? namesakes[0] : null;
    }
}
