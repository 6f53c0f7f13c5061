namespace Flightdeck.Adapter.Metadata;

/// <summary>Spells types and methods for people.</summary>
internal static class TypeNames
{
    // This list is indexed by ElementKind.
    private static readonly string[] s_keywords =
        ["", "void", "bool", "char", "sbyte", "byte", "short", "ushort", "int", "uint", "long", "ulong", "float",
            "double", "string"];

    public static RuntimeType? FromKeyword(ModuleSet modules, string word) => word switch
    {
        "object" => modules[ElementKind.Object],
        "decimal" => modules.CoreType("System.Decimal"),
        _ => Array.IndexOf(s_keywords, word) is > 1 and var kind ? modules[(ElementKind)kind] : null,
    };

    public static string Display(RuntimeType type) => type switch
    {
        { Kind: <= ElementKind.String } => s_keywords[(int)type.Kind],
        { Kind: ElementKind.Object } => "object",
        { Kind: ElementKind.IntPtr } => "nint",
        { Kind: ElementKind.UIntPtr } => "nuint",
        { Kind: ElementKind.Pointer } => type.Element!.Name + "*",
        { Kind: ElementKind.ByRef } => "ref " + type.Element!.Name,
        { IsArray: true } => ArrayOf(type, new string(',', type.Rank - 1), element => element.Name),
        { IsDecimal: true } => "decimal",
        { IsNullable: true, Arguments: [var inner] } => inner.Name + "?",
        { IsTuple: true, Arguments.Length: > 1 } => "(" + Join(TupleElements(type)) + ")",
        { Definition.IsAnonymous: true } => "<Anonymous Type>",
        _ => Qualified(type.Definition!, Array.ConvertAll(type.Arguments, argument => argument.Name)),
    };

    /// <summary>C# writes an array's own brackets before those of its elements: int[3][].</summary>
    public static string ArrayOf(RuntimeType array, string inside, Func<RuntimeType, string> spell)
    {
        string brackets = "[" + inside + "]";
        var element = array.Element!;
        for (; element.IsArray; element = element.Element!)
        {
            brackets += "[" + new string(',', element.Rank - 1) + "]";
        }
        return spell(element) + brackets;
    }

    /// <summary>The elements of a tuple, with those that a long one keeps in Rest.</summary>
    public static RuntimeType[] TupleElements(RuntimeType tuple) =>
        tuple.Arguments is [.. var first, { IsTuple: true } rest] && first.Length == 7
            ? [.. first, .. TupleElements(rest)]
            : tuple.Arguments;

    public static string Qualified(TypeDef type, string[] arguments)
    {
        int inherited = Math.Min(type.Outer?.TypeParameters.Length ?? 0, arguments.Length);
        string prefix = type.Outer != null ? Qualified(type.Outer, arguments[..inherited]) : type.Namespace;
        return (prefix == "" ? "" : prefix + ".") + type.SourceName + Angled(arguments[inherited..]);
    }

    /// <summary>
    /// A method as the call stack shows it: under its source name, even if the compiler moved it. A parameter is
    /// spelled from its type and name.
    /// </summary>
    public static string Method(MethodDef method, Dictionary<string, RuntimeType>? typeArguments = null,
        Func<string, string, string>? spell = null)
    {
        RuntimeType[] Given(string[] names) => Array.ConvertAll(
            names, name => typeArguments?.GetValueOrDefault(name) ?? new RuntimeType(method.Module.Set, name));
        string[] Spelled(string[] names) => Array.ConvertAll(Given(names), type => type.Name);

        var written = method.Written;
        var owner = written.Owner.Written;
        string name = Qualified(owner, Spelled(owner.TypeParameters)) + "." + SourceName(written)
            + Angled(Spelled(written.TypeParameters));
        var signature = written.Signature(Given(written.Owner.TypeParameters), Given(written.TypeParameters));
        var parameters = new List<string>();
        for (int i = 1; i < signature.Length; i++)
        {
            if (signature[i].WithoutRef.Definition is not { IsGenerated: true })
            {
                string type = signature[i].Name, parameter = written.ParameterName(i - 1);
                parameters.Add(spell?.Invoke(type, parameter) ?? (type + " " + parameter).TrimEnd());
            }
        }
        return name + "(" + string.Join(", ", parameters) + ")";
    }

    public static string SourceName(MethodDef method) => method.Name switch
    {
        ".ctor" or ".cctor" => method.Owner.SourceName,
        "Invoke" or "MoveNext" when method.Owner.Name.Contains('@') => method.Owner.Name[..method.Owner.Name.IndexOf('@')],
        "MoveNext" when method.Owner.IsGenerated => Unmangle(method.Owner.Name),
        ['g' or 's', 'e', 't', '_', ..] when method.IsAccessorOrOperator => method.Name[4..] + "." + method.Name[..3],
        _ => Unmangle(method.Name),
    };

    /// <summary>
    /// Reads names such as &lt;Run&gt;b__0 (a lambda), &lt;Run&gt;g__Inner|0 (a local function) and &lt;Main&gt;$.
    /// </summary>
    private static string Unmangle(string name)
    {
        int close = name.LastIndexOf('>');
        if (!name.StartsWith('<') || close < 0)
        {
            return name;
        }
        string outer = Unmangle(name[1..close]), rest = name[(close + 1)..];
        return rest.StartsWith("b__", StringComparison.Ordinal) ? outer + ".AnonymousMethod"
            : rest.StartsWith("g__", StringComparison.Ordinal) ? outer + "." + rest[3..].Split('|')[0]
            : outer;
    }

    private static string Angled(string[] arguments) =>
        arguments.Length == 0 ? "" : "<" + string.Join(", ", arguments) + ">";

    private static string Join(RuntimeType[] types) => string.Join(", ", Array.ConvertAll(types, type => type.Name));
}
