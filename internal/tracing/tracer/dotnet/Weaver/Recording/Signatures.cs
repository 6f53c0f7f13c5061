using System.Collections.Immutable;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using Flightdeck.Tracer.Hook;
using Flightdeck.Tracer.Weaving.Coverage;

namespace Flightdeck.Tracer.Weaving.Recording;

/// <summary>
/// A type in a signature. Code is its element type, where every class has <see cref="Slot.Class"/>, and every type that
/// needs a token has <see cref="Slot.ValueType"/>. Bytes is how a signature writes it.
/// </summary>
internal sealed record Sig(int Code, string Name, string Key, byte[] Bytes)
{
    public const int Void = 1, ByReference = 16, TypedReference = 22;

    public static readonly Sig Object = new(Slot.Class, "object", "System.Object", [Slot.Object]);
    public static readonly Sig NativeInt = new(Slot.IntPtr, "nint", "System.IntPtr", [Slot.IntPtr]);

    /// <summary>What a reference refers to.</summary>
    public Sig? Target { get; init; }

    public ImmutableArray<Sig> Arguments { get; init; } = [];

    public EntityHandle Handle { get; init; }

    public bool IsPointer { get; init; }

    public bool IsClosure => Key.Contains("<>c__DisplayClass", StringComparison.Ordinal) || Key.Contains("_Closure$__", StringComparison.Ordinal);

    /// <summary>Whether a value may be an object that can change.</summary>
    public bool IsMutable => Code == Slot.Class && Key != "System.String";
}

/// <summary>The type arguments that stand for a signature's type parameters.</summary>
internal sealed record TypeContext(ImmutableArray<Sig> OfType, ImmutableArray<Sig> OfMethod);

/// <summary>A field or a method as one instruction uses it. Types has its type or its result, and then its parameters.</summary>
internal sealed record Use(Sig Owner, string Name, bool HasThis, Sig[] Types);

/// <summary>Reads signatures, and puts type arguments in the place of type parameters.</summary>
internal sealed class Signatures(MetadataReader metadata) : ISignatureTypeProvider<Sig, TypeContext>
{
    private readonly Describer _describer = new(metadata);

    /// <summary>Gives the context in which a method's own type parameters stand for themselves.</summary>
    public TypeContext ContextOf(MethodDefinition method)
    {
        ImmutableArray<Sig> Parameters(GenericParameterHandleCollection handles, SignatureTypeCode code) => [.. handles.Select((handle, index) =>
            new Sig(Slot.ValueType, metadata.GetString(metadata.GetGenericParameter(handle).Name), "", [(byte)code, .. Compressed(index)]))];

        return new(Parameters(metadata.GetTypeDefinition(method.GetDeclaringType()).GetGenericParameters(), SignatureTypeCode.GenericTypeParameter),
            Parameters(method.GetGenericParameters(), SignatureTypeCode.GenericMethodParameter));
    }

    /// <summary>Gives the type that declares a method, as the method's own code sees it.</summary>
    public Sig OwnerOf(MethodDefinition method, TypeContext context)
    {
        var type = method.GetDeclaringType();
        bool isStruct = _describer.NameOf(metadata.GetTypeDefinition(type).BaseType) == "System.ValueType";
        var open = Named(type, isStruct ? Slot.ValueType : Slot.Class);
        return context.OfType.IsEmpty ? open : GetGenericInstantiation(open, context.OfType);
    }

    public Use UseOf(EntityHandle handle, TypeContext context)
    {
        var ofMethod = handle.Kind == HandleKind.MethodSpecification
            ? metadata.GetMethodSpecification((MethodSpecificationHandle)handle).DecodeSignature(this, context) : [];
        var member = _describer.MemberOf(handle);
        var owner = member.Type.Kind switch
        {
            HandleKind.TypeSpecification => metadata.GetTypeSpecification((TypeSpecificationHandle)member.Type).DecodeSignature(this, context),
            HandleKind.TypeDefinition or HandleKind.TypeReference => Named(member.Type, Slot.Class),
            _ => Sig.Object,
        };
        var blob = metadata.GetBlobReader(member.Signature);
        var decoder = new SignatureDecoder<Sig, TypeContext>(this, metadata, owner.Key == "" ? context : new(owner.Arguments, ofMethod));
        if (metadata.GetBlobReader(member.Signature).ReadSignatureHeader().Kind == SignatureKind.Field)
        {
            return new(owner, member.Name, false, [decoder.DecodeFieldSignature(ref blob)]);
        }
        var signature = decoder.DecodeMethodSignature(ref blob);
        return new(owner, member.Name, signature.Header.IsInstance, [signature.ReturnType, .. signature.ParameterTypes]);
    }

    public Sig GetPrimitiveType(PrimitiveTypeCode code) => new(
        code is PrimitiveTypeCode.String or PrimitiveTypeCode.Object ? Slot.Class : (int)code, TypeNames.Of("System." + code, []), "System." + code, [(byte)code]);

    public Sig GetTypeFromDefinition(MetadataReader reader, TypeDefinitionHandle handle, byte kind) => Named(handle, kind);

    public Sig GetTypeFromReference(MetadataReader reader, TypeReferenceHandle handle, byte kind) => Named(handle, kind);

    public Sig GetTypeFromSpecification(MetadataReader reader, TypeContext context, TypeSpecificationHandle handle, byte kind) =>
        reader.GetTypeSpecification(handle).DecodeSignature(this, context);

    public Sig GetGenericInstantiation(Sig open, ImmutableArray<Sig> arguments) => open with
    {
        Name = TypeNames.Of(open.Key, [.. arguments.Select(argument => argument.Name)]),
        Bytes = [(byte)SignatureTypeCode.GenericTypeInstance, .. open.Bytes, .. Compressed(arguments.Length), .. arguments.SelectMany(argument => argument.Bytes)],
        Arguments = arguments,
    };

    public Sig GetSZArrayType(Sig item) => new(Slot.Class, ArrayName(item, 1), "", [(byte)SignatureTypeCode.SZArray, .. item.Bytes]);

    public Sig GetArrayType(Sig item, ArrayShape shape) =>
        new(Slot.Class, ArrayName(item, shape.Rank), "", [(byte)SignatureTypeCode.Array, .. item.Bytes, .. Compressed(shape.Rank), 0, 0]);

    public Sig GetByReferenceType(Sig target) => new(Sig.ByReference, target.Name, target.Key, [Sig.ByReference, .. target.Bytes]) { Target = target };

    public Sig GetPointerType(Sig target) => new(Slot.IntPtr, target.Name + "*", "", [Slot.Pointer, .. target.Bytes]) { IsPointer = true };

    public Sig GetFunctionPointerType(MethodSignature<Sig> signature) => Sig.NativeInt with
    {
        Name = "delegate*",
        Bytes = [(byte)SignatureTypeCode.FunctionPointer, signature.Header.RawValue, .. Compressed(signature.ParameterTypes.Length),
            .. signature.ReturnType.Bytes, .. signature.ParameterTypes.SelectMany(parameter => parameter.Bytes)],
    };

    public Sig GetGenericTypeParameter(TypeContext context, int index) => context.OfType[index];

    public Sig GetGenericMethodParameter(TypeContext context, int index) => context.OfMethod[index];

    public Sig GetModifiedType(Sig modifier, Sig type, bool isRequired) => type;

    public Sig GetPinnedType(Sig type) => type with { IsPointer = true };

    private static string ArrayName(Sig item, int rank)
    {
        int at = item.Name.Length;
        while (at > 0 && item.Name[at - 1] is '[' or ']' or ',')
        {
            at--;
        }
        return item.Name.Insert(at, "[" + new string(',', rank - 1) + "]");
    }

    private static byte[] Compressed(int number)
    {
        var blob = new BlobBuilder(sizeof(int));
        blob.WriteCompressedInteger(number);
        return blob.ToArray();
    }

    private Sig Named(EntityHandle handle, int kind)
    {
        string key = _describer.NameOf(handle);
        return new(kind, TypeNames.Of(key, []), key, [(byte)kind, .. Compressed(CodedIndex.TypeDefOrRefOrSpec(handle))]) { Handle = handle };
    }
}
