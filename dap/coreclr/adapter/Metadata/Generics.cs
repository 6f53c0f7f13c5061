using System.Reflection;
using System.Reflection.Metadata;
using System.Runtime.CompilerServices;

namespace Flightdeck.Adapter.Metadata;

/// <summary>A type parameter with its constraints.</summary>
internal sealed record TypeParameter(
    RuntimeType Type, GenericParameterAttributes Flags, bool IsUnmanaged, List<RuntimeType> Constraints);

/// <summary>
/// The type parameters that a method's code was written against: its type's, and then its own. The compiler binds
/// code to these open types, whatever they stand for in one call, so an expression has to be bound to them too.
/// </summary>
internal sealed class Generics
{
    private static readonly ConditionalWeakTable<MethodDef, Generics> s_all = [];

    private Generics(MethodDef method)
    {
        var reader = method.Module.Reader;
        GenericParameterHandle[] handles =
        [
            .. reader.GetTypeDefinition(method.Owner.Handle).GetGenericParameters(),
            .. reader.GetMethodDefinition(method.Handle).GetGenericParameters(),
        ];
        string[] names = [.. method.Owner.TypeParameters, .. method.TypeParameters];
        var types = new RuntimeType[names.Length];
        for (int i = 0; i < names.Length; i++)
        {
            bool isUsable = Array.LastIndexOf(names, names[i]) == i && Identifiers.IsValid(names[i]);
            types[i] = new RuntimeType(method.Module.Set, isUsable ? names[i] : $"__hidden{i}") { IsParameter = true };
        }
        Owner = method.Owner.Instantiate(types[..method.Owner.TypeParameters.Length]);
        MethodArguments = types[Owner.Arguments.Length..];
        Signatures = new(method.Module, Owner.Arguments, MethodArguments);
        for (int i = 0; i < handles.Length; i++)
        {
            var row = reader.GetGenericParameter(handles[i]);
            var constraints = row.GetConstraints()
                .Select(handle => Signatures.Type(reader.GetGenericParameterConstraint(handle).Type))
                .Where(type => type.Key is not ("System.ValueType" or "System.Object"));
            bool isUnmanaged = Attributes.Has(method.Module, handles[i], "IsUnmanagedAttribute");
            Parameters.Add(new(types[i], row.Attributes, isUnmanaged, constraints.ToList()));
        }
    }

    public List<TypeParameter> Parameters { get; } = [];

    /// <summary>The method's owner, over its own type parameters.</summary>
    public RuntimeType Owner { get; }

    public RuntimeType[] MethodArguments { get; }

    public Signatures Signatures { get; }

    public static Generics Of(MethodDef method) => s_all.GetValue(method, _ => new(method));

    /// <summary>The types that a parameter is constrained to, with those of any parameter among them.</summary>
    public List<RuntimeType> ConstraintsOf(RuntimeType parameter) =>
        Parameters.Find(known => known.Type == parameter)?.Constraints
            .SelectMany(type => type.IsParameter ? ConstraintsOf(type) : [type]).ToList() ?? [];

    /// <summary>Puts the type arguments of one call in the place of the parameters.</summary>
    public RuntimeType Close(RuntimeType type, RuntimeType[] arguments) => type switch
    {
        { IsParameter: true } => arguments[Parameters.FindIndex(known => known.Type == type)],
        { Element: { } element } => Close(element, arguments).Derive(type.Kind, type.Rank),
        { Arguments.Length: > 0, IsEmitted: false } =>
            type.Definition!.Instantiate(Array.ConvertAll(type.Arguments, argument => Close(argument, arguments))),
        _ => type,
    };
}
