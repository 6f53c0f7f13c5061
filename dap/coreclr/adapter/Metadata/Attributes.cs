using System.Reflection.Metadata;

namespace Flightdeck.Adapter.Metadata;

/// <summary>Finds custom attributes by their simple names.</summary>
internal static class Attributes
{
    public static AttributeValue? Find(Module module, EntityHandle owner, string name) =>
        All(module, owner, name) is [var first, ..] ? first : null;

    public static bool Has(Module module, EntityHandle owner, string name) => All(module, owner, name).Count > 0;

    public static List<AttributeValue> All(Module module, EntityHandle owner, string name)
    {
        var reader = module.Reader;
        var found = new List<AttributeValue>();
        foreach (var handle in reader.GetCustomAttributes(owner))
        {
            var attribute = reader.GetCustomAttribute(handle);
            if (reader.StringComparer.Equals(TypeName(reader, attribute.Constructor), name))
            {
                found.Add(new AttributeValue(reader, attribute.Value));
            }
        }
        return found;
    }

    /// <summary>The names that source code gave to the elements of the tuples in a field's or parameter's type.</summary>
    public static string?[]? TupleNames(Module module, EntityHandle owner) =>
        Find(module, owner, "TupleElementNamesAttribute")?.Texts();

    private static StringHandle TypeName(MetadataReader reader, EntityHandle constructor)
    {
        if (constructor.Kind == HandleKind.MethodDefinition)
        {
            return reader.GetTypeDefinition(reader.GetMethodDefinition((MethodDefinitionHandle)constructor)
                .GetDeclaringType()).Name;
        }
        var parent = reader.GetMemberReference((MemberReferenceHandle)constructor).Parent;
        return parent.Kind == HandleKind.TypeReference
            ? reader.GetTypeReference((TypeReferenceHandle)parent).Name
            : default;
    }
}

/// <summary>The arguments of an attribute whose constructor the caller knows.</summary>
internal sealed class AttributeValue(MetadataReader reader, BlobHandle blob)
{
    private const byte StringType = 0x0E, TypeType = 0x50;

    /// <summary>Whether there is room for exactly two Boolean arguments.</summary>
    public bool HasTwoFlags => Start().RemainingBytes == 4;

    public bool Flag(int index) => reader.GetBlobBytes(blob)[2 + index] != 0;

    /// <summary>The first argument, when it is an array of Booleans. Empty if there is no argument.</summary>
    public bool[] Flags()
    {
        var arguments = Start();
        return arguments.RemainingBytes < sizeof(int) ? []
            : Array.ConvertAll(arguments.ReadBytes(arguments.ReadInt32()), flag => flag != 0);
    }

    public int Number() => Start().ReadInt32();

    /// <summary>The first argument, when it is a string or a type.</summary>
    public string? Text() => Start().ReadSerializedString();

    public string?[] Texts()
    {
        var arguments = Start();
        string?[] texts = new string?[Math.Max(arguments.ReadInt32(), 0)];
        for (int i = 0; i < texts.Length; i++)
        {
            texts[i] = arguments.ReadSerializedString();
        }
        return texts;
    }

    /// <summary>A named string or type argument that follows one positional string.</summary>
    public string? Named(string name)
    {
        var arguments = Start();
        arguments.ReadSerializedString();
        for (int count = arguments.ReadUInt16(); count > 0; count--)
        {
            arguments.ReadByte();
            if (arguments.ReadByte() is not (StringType or TypeType))
            {
                break;
            }
            string? key = arguments.ReadSerializedString(), value = arguments.ReadSerializedString();
            if (key == name)
            {
                return value;
            }
        }
        return null;
    }

    /// <summary>The value of a DecimalConstantAttribute.</summary>
    public decimal Decimal()
    {
        var arguments = Start();
        byte scale = arguments.ReadByte(), sign = arguments.ReadByte();
        int high = arguments.ReadInt32(), middle = arguments.ReadInt32();
        return new decimal(arguments.ReadInt32(), middle, high, sign != 0, scale);
    }

    private BlobReader Start()
    {
        var arguments = reader.GetBlobReader(blob);
        arguments.ReadUInt16();
        return arguments;
    }
}
