namespace Flightdeck.Adapter.Expressions;

/// <summary>
/// Finds the member that a name means to the compiler, where there is no doubt. Otherwise it gives null.
/// </summary>
internal sealed class MemberLookup(Scope scope)
{
    /// <summary>Whether a method's result, or a part of it, was declared dynamic.</summary>
    public static bool ReturnsDynamic(BoundMethod method) => DynamicMarks.Count(method.ReturnType) > 0
        && method.Definition.Parameter(-1) is { IsNil: false } result
        && Attributes.Has(method.Definition.Module, result, "DynamicAttribute");

    /// <summary>Whether a simple name may mean a value, which would hide a type or a namespace.</summary>
    public bool MayBeValue(string name) =>
        scope.Find(name) != null || scope.EnclosingTypes().Any(type => Members.FieldOrGetter(type, name) != null);

    /// <summary>
    /// The type in which a value's members are looked up. For a type parameter, that is the constraint that has the
    /// name. If no constraint has it, the program could not have used the name, and the name means a member of the type
    /// argument.
    /// </summary>
    public RuntimeType? Searched(RuntimeType type, string name)
    {
        if (!type.IsParameter)
        {
            return type;
        }
        bool Has(RuntimeType owner) => Members.FieldOrGetter(owner, name) != null || Members.Methods(owner, name).Count > 0;
        var having = scope.ConstraintsOf(type).FindAll(Has);
        var closed = scope.Close(type);
        if (having.Count > 0)
        {
            return having is [var only] ? only : null;
        }
        // Any method could also be an extension method, or a method of object that the type argument hides.
        return Members.Methods(closed, name).Count > 0 || MayBeExtension(name) ? null : closed;
    }

    public object? FieldOrGetter(RuntimeType type, string name)
    {
        var found = Members.FieldsAndGetters(type, name);
        if (found.Count == 0 || Members.Methods(type, name).Count > 0)
        {
            return null;
        }
        if (scope.Access.Allows(found[0]))
        {
            // Interfaces can hide each other's members in any order, unless the type's own comes first.
            bool isNearest = found.Count == 1 || type.Definition is not { IsInterface: true }
                || (found[0] as BoundMethod)?.Owner == type;
            return isNearest ? found[0] : null;
        }
        // An inaccessible member is a last resort, for when the name can mean nothing else.
        return found.Exists(scope.Access.Allows) || MayBeExtension(name) ? null : found[0];
    }

    /// <summary>
    /// The only exact match in the most derived type that has the name, or else the only method of that name.
    /// </summary>
    public BoundMethod? Method(RuntimeType type, string name, List<Bound> arguments)
    {
        var named = Members.Methods(type, name).FindAll(method => !method.Definition.IsOverride);
        if (named.Count == 0 || Members.FieldOrGetter(type, name) != null)
        {
            return null;
        }
        var chosen = named.Count == 1 ? named[0] : Exact(type, named, arguments);
        bool fits = chosen is { Definition.TypeParameters: [] } && chosen.Definition.ParameterCount == arguments.Count;
        // An inaccessible method is a last resort. An extension method, even one of the framework's, would come before
        // it.
        return fits && (scope.Access.Allows(chosen!)
            || (named.Count == 1 && chosen!.Definition.IsStatic && !MayBeExtension(name)))
            ? chosen
            : null;
    }

    private static BoundMethod? Exact(RuntimeType type, List<BoundMethod> named, List<Bound> arguments)
    {
        var nearest = named.FindAll(method => method.Owner == named[0].Owner);
        bool isInDoubt = arguments.Exists(argument => argument.IsNullLiteral)
            || (type.Definition is { IsInterface: true } && named[0].Owner != type && nearest.Count < named.Count)
            || nearest.Exists(method => Attributes.Has(
                method.Definition.Module, method.Definition.Handle, "OverloadResolutionPriorityAttribute"));
        var types = arguments.ConvertAll(argument => argument.Type).ToArray();
        var exact = nearest.FindAll(method =>
            method.Definition.ParameterCount == types.Length && RuntimeType.Same(method.Parameters, types));
        return !isInDoubt && exact is [var only] ? only : null;
    }

    private bool MayBeExtension(string name)
    {
        var modules = scope.Thread.Debuggee.Modules;
        return modules.OfProgram.Exists(module => !modules.IsFramework(module.Path)
            && Declarations.Of(module).ExtensionMembers.Overlaps([name, "get_" + name]));
    }
}
