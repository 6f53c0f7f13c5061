namespace Flightdeck.Adapter.Compilation;

/// <summary>Spells a type for the compiler, so that no using or namesake can change its meaning.</summary>
internal sealed class TypeSpeller
{
    private readonly Queue<string?> _tupleNames;

    private TypeSpeller(string?[]? tupleNames) => _tupleNames = new(tupleNames ?? []);

    /// <summary>A type that cannot be named, such as an iterator's, is spelled as the nearest that can.</summary>
    public static string Spell(RuntimeType type, string?[]? tupleNames = null) => new TypeSpeller(tupleNames).Type(
        CanSpell(type) ? type : type.Interfaces.Find(other => other.Key == "System.Collections.Generic.IEnumerable`1" && CanSpell(other))
            ?? type.Lineage.Find(CanSpell) ?? type.Modules[ElementKind.Object]);

    public static bool CanSpell(RuntimeType type) => type.Element != null ? CanSpell(type.Element)
        : type.Definition is { } definition && CanSpell(definition) && type.Arguments.Length == definition.TypeParameters.Length && Array.TrueForAll(type.Arguments, CanSpell);

    public static string Namespace(string space) => string.Join(".", space.Split('.').Select(Identifiers.Escape));

    private static bool CanSpell(TypeDef type) => !type.Module.IsExpression && (type.Outer == null
        ? Identifiers.IsValid(ReferenceSet.Speakable(type.Name).Split('`')[0]) && (type.Namespace == "" || type.Namespace.Split('.').All(Identifiers.IsValid))
        : (type.IsClosure || Identifiers.IsValid(type.SourceName)) && CanSpell(type.Outer));

    private static string Named(TypeDef type, string[] arguments)
    {
        int inherited = type.Outer?.TypeParameters.Length ?? 0;
        string prefix = type.Outer != null ? Named(type.Outer, arguments[..inherited]) + "."
            : ReferenceSet.Alias(type.Module) + "::" + (type.Namespace == "" ? "" : Namespace(type.Namespace) + ".");
        string name = Identifiers.Escape(ReferenceSet.Speakable(type.Name).Split('`')[0]);
        return prefix + name + (arguments.Length > inherited ? "<" + string.Join(", ", arguments[inherited..]) + ">" : "");
    }

    private string Type(RuntimeType type) => type switch
    {
        { Kind: ElementKind.Void } => "void",
        { Kind: ElementKind.Pointer } => Type(type.Element!) + "*",
        { IsArray: true } => TypeNames.ArrayOf(type, new string(',', type.Rank - 1), Type),
        { IsTuple: true, Arguments.Length: > 1 } => Tuple(TypeNames.TupleElements(type)),
        _ => Named(type.Definition!, Array.ConvertAll(type.Arguments, Type)),
    };

    /// <summary>The names of all the tuples in a type are recorded in one list, each tuple's before those inside it.</summary>
    private string Tuple(RuntimeType[] elements)
    {
        string?[] names = Array.ConvertAll(elements, _ => _tupleNames.TryDequeue(out string? name) ? name : null);
        return "(" + string.Join(", ", elements.Select((element, i) => Type(element) + (string.IsNullOrEmpty(names[i]) ? "" : " @" + names[i]))) + ")";
    }
}
