using System.Reflection.Metadata;

namespace Flightdeck.Tracer.Weaving;

/// <summary>Names a method as it was written, not as it was compiled.</summary>
internal static class Names
{
    public static string Of(MetadataReader metadata, MethodDefinitionHandle handle)
    {
        var method = metadata.GetMethodDefinition(handle);
        string name = Written(metadata.GetString(method.Name));
        for (var type = metadata.GetTypeDefinition(method.GetDeclaringType()); ; type = metadata.GetTypeDefinition(type.GetDeclaringType()))
        {
            string own = metadata.GetString(type.Name).Split('`')[0];
            name = own.StartsWith('<') ? name : $"{own}.{name}";
            if (!type.IsNested)
            {
                return type.Namespace.IsNil ? name : $"{metadata.GetString(type.Namespace)}.{name}";
            }
        }
    }

    // <Total>b__1_0 is a lambda in Total, <Total>g__Round|1_0 a local function, and <Main>$ holds top-level statements.
    private static string Written(string name)
    {
        int end = name.LastIndexOf('>');
        if (!name.StartsWith('<') || end < 0)
        {
            return name == ".ctor" ? "new" : name is ['g' or 's', 'e', 't', '_', .. var property] ? property : name;
        }
        string outer = Written(name[1..end]), rest = name[(end + 1)..];
        return rest.StartsWith("g__", StringComparison.Ordinal) ? $"{outer}.{rest[3..].Split('|')[0]}"
            : rest.StartsWith("b__", StringComparison.Ordinal) ? $"{outer}.lambda" : outer;
    }
}
