using System.Reflection.Metadata;

namespace Flightdeck.Adapter.Metadata;

/// <summary>A method with all its type arguments.</summary>
internal sealed record BoundMethod(RuntimeType Owner, MethodDef Definition, RuntimeType[] TypeArguments)
{
    private RuntimeType[]? _signature;

    public RuntimeType ReturnType => Signature[0];

    public RuntimeType[] Parameters => Signature[1..];

    private RuntimeType[] Signature => _signature ??= Definition.Signature(Owner.Arguments, TypeArguments);
}

/// <summary>A field with the type arguments of its owner.</summary>
internal sealed record BoundField(RuntimeType Owner, FieldDef Definition)
{
    public RuntimeType Type => Definition.TypeIn(Owner);
}

/// <summary>Decodes a module's signatures and tokens, given the type arguments in force.</summary>
internal sealed class Signatures(Module module, RuntimeType[] typeArguments, RuntimeType[] methodArguments)
{
    private readonly MetadataReader _reader = module.Reader;

    /// <summary>The full name of a type definition or reference, without resolving it.</summary>
    public static string NameOf(Module module, EntityHandle handle) => handle.IsNil ? "" : handle.Kind switch
    {
        HandleKind.TypeDefinition when module.Reader.GetTypeDefinition((TypeDefinitionHandle)handle) is var type =>
            module.FullName(type.Namespace, type.Name),
        HandleKind.TypeReference when module.Reader.GetTypeReference((TypeReferenceHandle)handle) is var type =>
            module.FullName(type.Namespace, type.Name),
        _ => "",
    };

    public static int CountParameters(Module module, BlobHandle signature)
    {
        var blob = module.Reader.GetBlobReader(signature);
        return ReadParameterCount(ref blob);
    }

    public RuntimeType Field(BlobHandle signature)
    {
        var blob = _reader.GetBlobReader(signature);
        blob.ReadByte();
        return Read(ref blob);
    }

    /// <summary>The return type, then the parameters' types.</summary>
    public RuntimeType[] Method(BlobHandle signature)
    {
        var blob = _reader.GetBlobReader(signature);
        return Read(ref blob, ReadParameterCount(ref blob) + 1);
    }

    public RuntimeType[] Locals(MethodDef method) =>
        method.Body is { LocalSignature: { IsNil: false } locals }
            ? List(_reader.GetStandaloneSignature(locals).Signature)
            : [];

    public RuntimeType Type(EntityHandle handle)
    {
        if (handle.Kind != HandleKind.TypeSpecification)
        {
            return Instantiate(handle, []);
        }
        var blob = _reader.GetBlobReader(_reader.GetTypeSpecification((TypeSpecificationHandle)handle).Signature);
        return Read(ref blob);
    }

    /// <summary>Resolves the operand of a call. Returns null if the method's assembly is not loaded.</summary>
    public BoundMethod? Callee(EntityHandle handle)
    {
        switch (handle.Kind)
        {
            case HandleKind.MethodDefinition:
                var method = module.Method((MethodDefinitionHandle)handle);
                return new(method.Owner.Instantiate(), method, []);
            case HandleKind.MethodSpecification:
                var generic = _reader.GetMethodSpecification((MethodSpecificationHandle)handle);
                return Callee(generic.Method) is { } open
                    ? new(open.Owner, open.Definition, List(generic.Signature))
                    : null;
            case HandleKind.MemberReference:
                return Callee(_reader.GetMemberReference((MemberReferenceHandle)handle));
            default:
                return null;
        }
    }

    /// <summary>
    /// Resolves the operand of a field instruction. Returns null if the field's assembly is not loaded.
    /// </summary>
    public BoundField? FieldOf(EntityHandle handle)
    {
        if (handle.Kind == HandleKind.FieldDefinition)
        {
            var owner = module.Type(_reader.GetFieldDefinition((FieldDefinitionHandle)handle).GetDeclaringType());
            return new(owner.Instantiate(), owner.Fields.Find(field => field.Handle == (FieldDefinitionHandle)handle)!);
        }
        var reference = _reader.GetMemberReference((MemberReferenceHandle)handle);
        return Members.Field(Type(reference.Parent), _reader.GetString(reference.Name));
    }

    private static int ReadParameterCount(ref BlobReader blob)
    {
        if (blob.ReadSignatureHeader().IsGeneric)
        {
            blob.ReadCompressedInteger();
        }
        return blob.ReadCompressedInteger();
    }

    private BoundMethod? Callee(MemberReference reference)
    {
        if (reference.Parent.Kind is not (HandleKind.TypeDefinition or HandleKind.TypeReference
            or HandleKind.TypeSpecification))
        {
            return null;
        }
        var owner = Type(reference.Parent);
        var wanted = new Signatures(module, owner.Arguments, []).Method(reference.Signature);
        return Members.Methods(owner, _reader.GetString(reference.Name)).Find(method =>
            method.Definition.ParameterCount == wanted.Length - 1
            && method.Definition.Signature(method.Owner.Arguments, []).Zip(wanted)
                .All(pair => pair.First.Name == pair.Second.Name));
    }

    private RuntimeType[] List(BlobHandle signature)
    {
        var blob = _reader.GetBlobReader(signature);
        blob.ReadByte();
        return Read(ref blob, blob.ReadCompressedInteger());
    }

    private RuntimeType[] Read(ref BlobReader blob, int count)
    {
        var types = new RuntimeType[count];
        for (int i = 0; i < count; i++)
        {
            types[i] = Read(ref blob);
        }
        return types;
    }

    private RuntimeType Read(ref BlobReader blob)
    {
        var kind = (ElementKind)blob.ReadByte();
        switch (kind)
        {
            case ElementKind.Class or ElementKind.Struct:
                return Type(blob.ReadTypeHandle());
            case ElementKind.Generic:
                blob.ReadByte();
                return Instantiate(blob.ReadTypeHandle(), Read(ref blob, blob.ReadCompressedInteger()));
            case ElementKind.Vector or ElementKind.Pointer or ElementKind.ByRef:
                return Read(ref blob).Derive(kind);
            case ElementKind.Array:
                return ReadArray(ref blob);
            case ElementKind.TypeParameter:
                return Argument(typeArguments, blob.ReadCompressedInteger(), "T");
            case ElementKind.MethodParameter:
                return Argument(methodArguments, blob.ReadCompressedInteger(), "M");
            case ElementKind.RequiredModifier or ElementKind.OptionalModifier:
                blob.ReadTypeHandle();
                return Read(ref blob);
            case ElementKind.FunctionPointer:
                Read(ref blob, ReadParameterCount(ref blob) + 1);
                return module.Set[ElementKind.IntPtr];
            case > ElementKind.OptionalModifier:
                return Read(ref blob);
            default:
                return module.Set[kind];
        }
    }

    private RuntimeType ReadArray(ref BlobReader blob)
    {
        var array = Read(ref blob).Derive(ElementKind.Array, blob.ReadCompressedInteger());
        for (int list = 0; list < 2; list++)
        {
            // The sizes and then the lower bounds are skipped, because C# leaves them to each instance.
            for (int count = blob.ReadCompressedInteger(); count > 0; count--)
            {
                blob.ReadCompressedInteger();
            }
        }
        return array;
    }

    private RuntimeType Argument(RuntimeType[] arguments, int index, string prefix) =>
        index < arguments.Length ? arguments[index] : new RuntimeType(module.Set, prefix + index.ToString());

    private RuntimeType Instantiate(EntityHandle handle, RuntimeType[] arguments) =>
        Resolve(handle)?.Instantiate(arguments) ?? new RuntimeType(module.Set, NameOf(module, handle).Split('`')[0]);

    private TypeDef? Resolve(EntityHandle handle)
    {
        if (handle.Kind == HandleKind.TypeDefinition)
        {
            return module.Type((TypeDefinitionHandle)handle);
        }
        var reference = _reader.GetTypeReference((TypeReferenceHandle)handle);
        var scope = reference.ResolutionScope;
        if (scope.Kind == HandleKind.TypeReference)
        {
            return Resolve(scope)?.Nested(_reader.GetString(reference.Name));
        }
        var home = scope.Kind == HandleKind.AssemblyReference
            ? module.Set.Named(_reader.GetString(_reader.GetAssemblyReference((AssemblyReferenceHandle)scope).Name), module)
            : module;
        // Precompiled code can use a type without ever loading the facade that its reference names.
        string name = NameOf(module, handle);
        return home?.Find(name) ?? module.Set.Core.Find(name);
    }
}
