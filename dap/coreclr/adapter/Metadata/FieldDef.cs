using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Flightdeck.Adapter.Metadata;

internal sealed class FieldDef
{
    public FieldDef(TypeDef owner, FieldDefinitionHandle handle)
    {
        Owner = owner;
        Handle = handle;
        Name = owner.Module.Reader.GetString(Row.Name);
    }

    public TypeDef Owner { get; }

    public FieldDefinitionHandle Handle { get; }

    public string Name { get; }

    public int Token => MetadataTokens.GetToken(Handle);

    public bool IsStatic => (Row.Attributes & FieldAttributes.Static) != 0;

    public bool IsLiteral => (Row.Attributes & FieldAttributes.Literal) != 0;

    public bool IsPublic => (Row.Attributes & FieldAttributes.FieldAccessMask) == FieldAttributes.Public;

    public bool IsReadOnly => (Row.Attributes & FieldAttributes.InitOnly) != 0;

    /// <summary>Fields and methods encode who may use them in the same way.</summary>
    public MethodAttributes Visibility => (MethodAttributes)(Row.Attributes & FieldAttributes.FieldAccessMask);

    /// <summary>The name in source code. It differs for a captured parameter of a primary constructor.</summary>
    public string SourceName => Name.StartsWith('<') && Name.EndsWith(">P", StringComparison.Ordinal) ? Name[1..^2] : Name;

    public object? Constant
    {
        get
        {
            var constant = Owner.Module.Reader.GetConstant(Row.GetDefaultValue());
            return Owner.Module.Reader.GetBlobReader(constant.Value).ReadConstant(constant.TypeCode);
        }
    }

    private FieldDefinition Row => Owner.Module.Reader.GetFieldDefinition(Handle);

    public RuntimeType TypeIn(RuntimeType owner) => new Signatures(Owner.Module, owner.Arguments, []).Field(Row.Signature);
}
