namespace Flightdeck.Adapter.Compilation;

/// <summary>Spells a type for the compiler, so that no using or namesake can change its meaning.</summary>
internal sealed class TypeSpeller
{
    private readonly Queue<string?> _tupleNames;
    private readonly Queue<bool> _dynamicMarks;
    private readonly bool _asTuple;

    private TypeSpeller(string?[]? tupleNames, bool[]? dynamicMarks, bool asTuple)
    {
        _tupleNames = new(tupleNames ?? []);
        _dynamicMarks = new(dynamicMarks ?? []);
        _asTuple = asTuple;
    }

    /// <summary>
    /// A type that cannot be named, such as an iterator's, is spelled as the nearest base type that can be named.
    /// </summary>
    public static string Spell(
        RuntimeType type, string?[]? tupleNames = null, bool[]? dynamicMarks = null, bool asTuple = true)
    {
        var nameable = CanSpell(type) ? type
            : type.Interfaces.Find(other => other.Key == "System.Collections.Generic.IEnumerable`1" && CanSpell(other))
            ?? type.Lineage.Find(CanSpell) ?? type.Modules[ElementKind.Object];
        return new TypeSpeller(tupleNames, dynamicMarks, asTuple).Type(nameable);
    }

    /// <summary>Spells a generic definition as typeof takes it, with empty type arguments.</summary>
    public static string Open(TypeDef type) => Named(type, Array.ConvertAll(type.TypeParameters, _ => ""));

    public static bool CanSpell(RuntimeType type) => type switch
    {
        { IsParameter: true } => true,
        { Element: { } element } => CanSpell(element),
        { Definition: { } definition } => CanSpell(definition) && type.Arguments.Length == definition.TypeParameters.Length
            && Array.TrueForAll(type.Arguments, argument => !argument.IsEmitted && CanSpell(argument)),
        _ => false,
    };

    public static string Namespace(string space) => string.Join(".", space.Split('.').Select(Identifiers.Escape));

    /// <summary>The name by which the compiler knows a type, without its type parameters.</summary>
    public static string SimpleName(TypeDef type) => Identifiers.Escape(MetadataView.Speakable(type.Name).Split('`')[0]);

    private static bool CanSpell(TypeDef type) => !type.Module.IsExpression
        && (type.IsClosure || type.IsAnonymous || type.IsFileLocal || Identifiers.IsValid(type.Name.Split('`')[0]))
        && (type.Outer != null
            ? CanSpell(type.Outer)
            : type.Namespace == "" || type.Namespace.Split('.').All(Identifiers.IsValid));

    private static string Named(TypeDef type, string[] arguments)
    {
        int inherited = type.Outer?.TypeParameters.Length ?? 0;
        string prefix = type.Outer != null ? Named(type.Outer, arguments[..inherited]) + "."
            : FrameCompilation.Alias(type.Module.AssemblyName) + "::"
                + (type.Namespace == "" ? "" : Namespace(type.Namespace) + ".");
        return prefix + SimpleName(type)
            + (arguments.Length > inherited ? "<" + string.Join(", ", arguments[inherited..]) + ">" : "");
    }

    private string Type(RuntimeType type) => type switch
    {
        { IsParameter: true } => "@" + type.Name,
        { Kind: ElementKind.Void } => "void",
        { Kind: ElementKind.Object } => _dynamicMarks.TryDequeue(out bool isDynamic) && isDynamic ? "dynamic" : "object",
        { Kind: ElementKind.Pointer } => Type(type.Element!) + "*",
        { IsArray: true } => TypeNames.ArrayOf(type, new string(',', type.Rank - 1), Type),
        { IsTuple: true, Arguments.Length: > 1 } when _asTuple => Tuple(TypeNames.TupleElements(type)),
        _ => Named(type.Definition!, Array.ConvertAll(type.Arguments, Type)),
    };

    /// <summary>
    /// The names of all the tuples in a type are recorded in one list. A tuple's own names come before the names of the
    /// tuples inside it.
    /// </summary>
    private string Tuple(RuntimeType[] elements)
    {
        string?[] names = Array.ConvertAll(elements, _ => _tupleNames.TryDequeue(out string? name) ? name : null);
        var spelled = elements.Select((element, i) =>
            Type(element) + (string.IsNullOrEmpty(names[i]) ? "" : " @" + names[i]));
        return "(" + string.Join(", ", spelled) + ")";
    }
}
