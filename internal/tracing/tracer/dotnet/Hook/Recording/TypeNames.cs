namespace Flightdeck.Tracer.Hook;

/// <summary>Names types as the debugger does.</summary>
internal static class TypeNames
{
    /// <summary>Gives the name that metadata has, without type arguments.</summary>
    public static string Key(Type type) => type.HasElementType ? ""
        : (type.DeclaringType is { } outer ? Key(outer) + "+" : type.Namespace == null ? "" : type.Namespace + ".") + type.Name;

    public static string Of(Type type)
    {
        if (type.IsArray)
        {
            string ranks = "";
            for (; type.IsArray; type = type.GetElementType()!)
            {
                ranks += "[" + new string(',', type.GetArrayRank() - 1) + "]";
            }
            return Of(type) + ranks;
        }
        return type.HasElementType ? Of(type.GetElementType()!) + "*" : Of(Key(type), Array.ConvertAll(type.GenericTypeArguments, Of));
    }

    /// <summary>Gives the C# name of a type from its key and the names of its type arguments.</summary>
    public static string Of(string key, string[] arguments)
    {
        if (Keyword(key) is { } keyword)
        {
            return keyword;
        }
        if (key == "System.Nullable`1" && arguments is [var inner])
        {
            return inner + "?";
        }
        if (key.StartsWith("System.ValueTuple`", StringComparison.Ordinal) && arguments.Length is > 1 and < 8)
        {
            return "(" + string.Join(", ", arguments) + ")";
        }
        int used = 0;
        return string.Join('.', Array.ConvertAll(key.Split('+'), part =>
        {
            if (part.Split('`') is not [var name, var arity] || !int.TryParse(arity, out int count) || used + count > arguments.Length)
            {
                return part;
            }
            used += count;
            return name + "<" + string.Join(", ", arguments, used - count, count) + ">";
        }));
    }

    private static string? Keyword(string key) => key switch
    {
        "System.Boolean" => "bool",
        "System.Char" => "char",
        "System.SByte" => "sbyte",
        "System.Byte" => "byte",
        "System.Int16" => "short",
        "System.UInt16" => "ushort",
        "System.Int32" => "int",
        "System.UInt32" => "uint",
        "System.Int64" => "long",
        "System.UInt64" => "ulong",
        "System.Single" => "float",
        "System.Double" => "double",
        "System.Decimal" => "decimal",
        "System.String" => "string",
        "System.Object" => "object",
        "System.IntPtr" => "nint",
        "System.UIntPtr" => "nuint",
        "System.Void" => "void",
        _ => null,
    };
}
