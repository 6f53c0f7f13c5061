using System.Reflection;
using System.Reflection.Metadata;

namespace Flightdeck.Tracer.Weaving.Recording;

/// <summary>Describes a type's members, so that its recorded fields can be shown as the debugger shows the object.</summary>
internal static class TypeMapper
{
    public static TypeMap Map(RecordingWeaver module, TypeDefinition type, string baseType)
    {
        var metadata = module.Metadata;
        var methods = type.GetMethods().Select(metadata.GetMethodDefinition).ToList();
        bool? IsGenerated(string name, int parameters) => methods.FindAll(method => metadata.GetString(method.Name) == name && module.ParameterNames(method).Length == parameters)
            is [var found, ..] ? module.Has(found.GetCustomAttributes(), "CompilerGeneratedAttribute") : null;

        bool isRecord = IsGenerated("ToString", 0) == true && IsGenerated("PrintMembers", 1) == true;
        var map = new TypeMap(baseType, DisplayOf(module, type), isRecord, IsGenerated("op_Equality", 2) != null, [], []);
        foreach (var property in type.GetProperties().Select(metadata.GetPropertyDefinition).Where(property => !property.GetAccessors().Getter.IsNil))
        {
            var getter = metadata.GetMethodDefinition(property.GetAccessors().Getter);
            var signature = getter.DecodeSignature(module.Signatures, module.Signatures.ContextOf(getter));
            if (signature.Header.IsInstance && signature.ParameterTypes.IsEmpty && metadata.GetString(property.Name) is not "EqualityContract" and var name)
            {
                bool isPublic = (getter.Attributes & MethodAttributes.MemberAccessMask) == MethodAttributes.Public;
                map.Members.Add(new(name, FieldOf(module, getter), signature.ReturnType.Name, isPublic));
            }
        }
        var context = new TypeContext([.. type.GetGenericParameters().Select(handle => Sig.Object with { Name = metadata.GetString(metadata.GetGenericParameter(handle).Name) })], []);
        foreach (var field in type.GetFields().Select(metadata.GetFieldDefinition))
        {
            string name = metadata.GetString(field.Name);
            var fieldType = field.DecodeSignature(module.Signatures, context);
            // The parameter of a primary constructor is kept in the field <name>P.
            string shown = name is ['<', .. var parameter, '>', 'P'] ? parameter : name;
            if (field.Attributes.HasFlag(FieldAttributes.Literal) && LiteralOf(metadata, field, fieldType) is { } literal)
            {
                map.Constants[name] = literal;
            }
            else if (!field.Attributes.HasFlag(FieldAttributes.Static) && !shown.Contains('<'))
            {
                map.Members.Add(new(shown, name, fieldType.Name, (field.Attributes & FieldAttributes.FieldAccessMask) == FieldAttributes.Public));
            }
        }
        return map;
    }

    /// <summary>Gives the field that a getter returns, if it does nothing else.</summary>
    public static string? FieldOf(RecordingWeaver module, MethodDefinition getter)
    {
        if (!getter.Attributes.HasFlag(MethodAttributes.SpecialName) || getter.RelativeVirtualAddress == 0)
        {
            return null;
        }
        var code = Instruction.Decode(module.Copy.File.GetMethodBody(getter.RelativeVirtualAddress).GetILBytes()!)
            .FindAll(instruction => instruction.Code is not (ILOpCode.Nop or ILOpCode.Stloc_0 or ILOpCode.Ldloc_0 or ILOpCode.Br_s));
        return code is [{ Code: ILOpCode.Ldarg_0 }, { Code: ILOpCode.Ldfld } load, { Code: ILOpCode.Ret }] && !getter.Attributes.HasFlag(MethodAttributes.Static)
            ? module.Signatures.UseOf(load.Entity, module.Signatures.ContextOf(getter)).Name : null;
    }

    private static string? DisplayOf(RecordingWeaver module, TypeDefinition type)
    {
        if (module.Find(type.GetCustomAttributes(), "DebuggerDisplayAttribute") is not { IsNil: false } attribute)
        {
            return null;
        }
        var blob = module.Metadata.GetBlobReader(module.Metadata.GetCustomAttribute(attribute).Value);
        blob.ReadUInt16();
        return blob.ReadSerializedString();
    }

    /// <summary>Writes a constant as a C# literal. An enum's members have none.</summary>
    private static string? LiteralOf(MetadataReader metadata, FieldDefinition field, Sig type)
    {
        var constant = metadata.GetConstant(field.GetDefaultValue());
        return !type.Handle.IsNil ? null : Constants.Literal(metadata.GetBlobReader(constant.Value).ReadConstant(constant.TypeCode));
    }
}
