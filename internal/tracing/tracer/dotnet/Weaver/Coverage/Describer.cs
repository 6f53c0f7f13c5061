using System.Collections.Immutable;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Text;

namespace Flightdeck.Tracer.Weaving.Coverage;

/// <summary>Turns tokens and signatures into text, which stays the same when an edit elsewhere renumbers the tokens.</summary>
internal sealed class Describer(MetadataReader metadata) : ISignatureTypeProvider<string, object?>
{
    private readonly Dictionary<int, string> _known = [];

    /// <summary>Reports whether the compiler has made a type for the bodies of methods, such as a closure or a state machine.</summary>
    public static bool IsGenerated(string type) =>
        type.Contains("<>", StringComparison.Ordinal) || type.StartsWith("<Private", StringComparison.Ordinal) || IsStateMachine(type);

    public static bool IsStateMachine(string type) => type.AsSpan(type.LastIndexOf('>') + 1).StartsWith("d") && type.Contains('>');

    /// <summary>Gives a type's full name as reflection writes it, without any type arguments.</summary>
    public string NameOf(EntityHandle type)
    {
        string Full(EntityHandle outer, StringHandle space, StringHandle name) =>
            (outer.IsNil ? space.IsNil ? "" : metadata.GetString(space) + "." : NameOf(outer) + "+") + metadata.GetString(name);

        type = WithoutArguments(type);
        if (type.Kind == HandleKind.TypeReference)
        {
            var reference = metadata.GetTypeReference((TypeReferenceHandle)type);
            var scope = reference.ResolutionScope;
            return Full(scope.Kind == HandleKind.TypeReference ? scope : default, reference.Namespace, reference.Name);
        }
        if (type.Kind != HandleKind.TypeDefinition || type.IsNil)
        {
            return "";
        }
        var definition = metadata.GetTypeDefinition((TypeDefinitionHandle)type);
        return Full(definition.GetDeclaringType(), definition.Namespace, definition.Name);
    }

    /// <summary>Gives the generic type of which a type is an instance, or else the type itself.</summary>
    public EntityHandle WithoutArguments(EntityHandle type)
    {
        if (type.Kind != HandleKind.TypeSpecification)
        {
            return type;
        }
        var blob = metadata.GetBlobReader(metadata.GetTypeSpecification((TypeSpecificationHandle)type).Signature);
        return blob.ReadSignatureTypeCode() == SignatureTypeCode.GenericTypeInstance && blob.ReadSignatureTypeCode() == SignatureTypeCode.TypeHandle
            ? blob.ReadTypeHandle()
            : type;
    }

    /// <summary>Gives the parts of a field or a method, wherever it is declared.</summary>
    public Member MemberOf(EntityHandle handle)
    {
        switch (handle.Kind)
        {
            case HandleKind.MethodSpecification:
                return MemberOf(metadata.GetMethodSpecification((MethodSpecificationHandle)handle).Method);
            case HandleKind.MethodDefinition:
                var method = metadata.GetMethodDefinition((MethodDefinitionHandle)handle);
                return new(method.GetDeclaringType(), metadata.GetString(method.Name), method.Signature);
            case HandleKind.FieldDefinition:
                var field = metadata.GetFieldDefinition((FieldDefinitionHandle)handle);
                return new(field.GetDeclaringType(), metadata.GetString(field.Name), field.Signature);
            default:
                var reference = metadata.GetMemberReference((MemberReferenceHandle)handle);
                return new(reference.Parent, metadata.GetString(reference.Name), reference.Signature);
        }
    }

    /// <summary>Gives a method's return type, and then the types of its parameters.</summary>
    public List<SignatureType> TypesOf(BlobHandle signature)
    {
        var blob = metadata.GetBlobReader(signature);
        if (blob.ReadSignatureHeader().IsGeneric)
        {
            blob.ReadCompressedInteger();
        }
        List<SignatureType> types = [];
        for (int left = blob.ReadCompressedInteger(); left >= 0; left--)
        {
            var start = blob;
            string name = new SignatureDecoder<string, object?>(this, metadata, null).DecodeType(ref blob);
            types.Add(new(name, start, blob.Offset - start.Offset));
        }
        return types;
    }

    public string Of(EntityHandle handle)
    {
        int token = MetadataTokens.GetToken(handle);
        return _known.TryGetValue(token, out string? known) ? known : _known[token] = Describe(handle);
    }

    public string Of(BlobHandle signature)
    {
        var blob = metadata.GetBlobReader(signature);
        var decoder = new SignatureDecoder<string, object?>(this, metadata, null);
        return metadata.GetBlobReader(signature).ReadSignatureHeader().Kind switch
        {
            SignatureKind.Field => decoder.DecodeFieldSignature(ref blob),
            SignatureKind.LocalVariables => string.Join(",", decoder.DecodeLocalSignature(ref blob)),
            SignatureKind.MethodSpecification => string.Join(",", decoder.DecodeMethodSpecificationSignature(ref blob)),
            _ => GetFunctionPointerType(decoder.DecodeMethodSignature(ref blob)),
        };
    }

    /// <summary>Gives all that reflection tells about a method, apart from its body.</summary>
    public string DeclarationOf(MethodDefinitionHandle handle)
    {
        var method = metadata.GetMethodDefinition(handle);
        var text = new StringBuilder($"{(int)method.Attributes} {(int)method.ImplAttributes} {metadata.GetString(method.Name)} {Of(method.Signature)}");
        text.Append(Of(method.GetCustomAttributes())).Append(Of(method.GetGenericParameters()));
        foreach (var parameterHandle in method.GetParameters())
        {
            var parameter = metadata.GetParameter(parameterHandle);
            text.Append($"({parameter.SequenceNumber} {(int)parameter.Attributes} {metadata.GetString(parameter.Name)} {Of(parameter.GetDefaultValue())}")
                .Append(Hex(parameter.GetMarshallingDescriptor())).Append(Of(parameter.GetCustomAttributes()));
        }
        var import = method.GetImport();
        return import.Module.IsNil
            ? text.ToString()
            : $"{text} {(int)import.Attributes} {metadata.GetString(import.Name)} {metadata.GetString(metadata.GetModuleReference(import.Module).Name)}";
    }

    public EntityHandle TypeOf(CustomAttributeHandle attribute) => MemberOf(metadata.GetCustomAttribute(attribute).Constructor).Type;

    public string Of(CustomAttributeHandleCollection attributes)
    {
        var text = new StringBuilder();
        foreach (var handle in attributes)
        {
            // These name a generated type by its number, or a commit, and so change although the code does not.
            string type = NameOf(TypeOf(handle));
            if (!type.EndsWith("StateMachineAttribute", StringComparison.Ordinal) && type != StateUse.VersionAttribute)
            {
                var attribute = metadata.GetCustomAttribute(handle);
                text.Append($"[{Of(attribute.Constructor)} {Hex(attribute.Value)}]");
            }
        }
        return text.ToString();
    }

    public string Of(GenericParameterHandleCollection parameters)
    {
        var text = new StringBuilder();
        foreach (var handle in parameters)
        {
            var parameter = metadata.GetGenericParameter(handle);
            text.Append($"<{(int)parameter.Attributes} {metadata.GetString(parameter.Name)} {Of(parameter.GetCustomAttributes())}");
            foreach (var constraint in parameter.GetConstraints())
            {
                text.Append(Of(metadata.GetGenericParameterConstraint(constraint).Type));
            }
        }
        return text.ToString();
    }

    public string Of(ConstantHandle constant) =>
        constant.IsNil ? "" : $"={(int)metadata.GetConstant(constant).TypeCode} {Hex(metadata.GetConstant(constant).Value)}";

    public string Hex(BlobHandle blob) => Convert.ToHexString(metadata.GetBlobBytes(blob));

    public string GetPrimitiveType(PrimitiveTypeCode typeCode) => typeCode == PrimitiveTypeCode.Void ? "void" : "#" + (int)typeCode;

    public string GetTypeFromDefinition(MetadataReader reader, TypeDefinitionHandle handle, byte rawTypeKind) => Of(handle);

    public string GetTypeFromReference(MetadataReader reader, TypeReferenceHandle handle, byte rawTypeKind) => Of(handle);

    public string GetTypeFromSpecification(MetadataReader reader, object? genericContext, TypeSpecificationHandle handle, byte rawTypeKind) => Of(handle);

    public string GetSZArrayType(string elementType) => elementType + "[]";

    public string GetArrayType(string elementType, ArrayShape shape) => $"{elementType}[{shape.Rank}]";

    public string GetByReferenceType(string elementType) => elementType + "&";

    public string GetPointerType(string elementType) => elementType + "*";

    public string GetPinnedType(string elementType) => elementType + " pinned";

    public string GetModifiedType(string modifier, string unmodifiedType, bool isRequired) => $"{unmodifiedType} {modifier}";

    public string GetGenericInstantiation(string genericType, ImmutableArray<string> typeArguments) => $"{genericType}[{string.Join(",", typeArguments)}]";

    public string GetGenericMethodParameter(object? genericContext, int index) => "!!" + index;

    public string GetGenericTypeParameter(object? genericContext, int index) => "!" + index;

    public string GetFunctionPointerType(MethodSignature<string> signature) =>
        $"{signature.Header.RawValue} {signature.GenericParameterCount} {signature.ReturnType}({string.Join(",", signature.ParameterTypes)})";

    private string Describe(EntityHandle handle)
    {
        switch (handle.Kind)
        {
            case var _ when handle.IsNil:
                return "";
            case HandleKind.TypeDefinition when NameOf(handle).StartsWith("<>f__AnonymousType", StringComparison.Ordinal):
                // The type parameters of an anonymous type hold the names of its properties.
                return NameOf(handle) + Of(metadata.GetTypeDefinition((TypeDefinitionHandle)handle).GetGenericParameters());
            case HandleKind.TypeDefinition or HandleKind.TypeReference or HandleKind.ModuleReference:
                return NameOf(handle);
            case HandleKind.TypeSpecification:
                return metadata.GetTypeSpecification((TypeSpecificationHandle)handle).DecodeSignature(this, null);
            case HandleKind.StandaloneSignature:
                return Of(metadata.GetStandaloneSignature((StandaloneSignatureHandle)handle).Signature);
            case HandleKind.MethodSpecification:
                var instance = metadata.GetMethodSpecification((MethodSpecificationHandle)handle);
                return $"{Of(instance.Method)}[{Of(instance.Signature)}]";
        }
        var member = MemberOf(handle);
        // A lambda's parameters and attributes belong to the method that creates it. A web framework reads them without running the lambda.
        return handle.Kind == HandleKind.MethodDefinition && member.Name.StartsWith('<')
            ? $"{Of(member.Type)}::{DeclarationOf((MethodDefinitionHandle)handle)}"
            : $"{Of(member.Type)}::{member.Name} {Of(member.Signature)}";
    }
}

internal sealed record Member(EntityHandle Type, string Name, BlobHandle Signature);

/// <summary>A type in a signature. Blob reads it from its start.</summary>
internal sealed record SignatureType(string Name, BlobReader Blob, int Length)
{
    public bool IsVoid => Name == "void" || Name.StartsWith("void ", StringComparison.Ordinal);

    public byte[] Bytes => Blob.ReadBytes(Length);
}
