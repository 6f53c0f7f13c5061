using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

namespace Flightdeck.Tracer.Weaving;

/// <summary>
/// The copy of an assembly into which a weaver puts probes. The copy keeps the original's identity and tokens, and
/// carries its own symbols.
/// </summary>
internal sealed class AssemblyCopy
{
    private const int BodyAddressColumn = 0;
    // The tags of coded indexes.
    private const int AssemblyScope = 2, TypeReferenceParent = 1, TypeSpecificationParent = 4, MemberReferenceMethod = 1;

    private readonly MetadataEditor _assembly;
    private readonly SymbolEditor? _pdb;
    private readonly ImageEditor _image;
    private readonly Dictionary<object, int> _imported = [];

    private AssemblyCopy(string path, byte[] image, PEReader file, MetadataReader? symbols)
    {
        (OriginalPath, File, Metadata, Symbols) = (path, file, file.GetMetadataReader(), symbols);
        _assembly = new MetadataEditor([.. file.GetMetadata().GetContent()]);
        _pdb = symbols == null ? null : new SymbolEditor(symbols);
        _image = new ImageEditor(image, file.PEHeaders);
    }

    public string OriginalPath { get; }

    public PEReader File { get; }

    public MetadataReader Metadata { get; }

    public MetadataReader? Symbols { get; }

    /// <summary>Writes nothing if the weaver changes no method, or if the assembly cannot be copied safely.</summary>
    public static void Make(string path, string target, Action<AssemblyCopy> weave)
    {
        try
        {
            byte[] image = System.IO.File.ReadAllBytes(path);
            using var file = new PEReader(new MemoryStream(image));
            if (file.PEHeaders.CorHeader is not { Flags: var flags, ManagedNativeHeaderDirectory.Size: 0 } || !flags.HasFlag(CorFlags.ILOnly))
            {
                return;
            }
            file.TryOpenAssociatedPortablePdb(path, pdb => Path.Exists(pdb) ? System.IO.File.OpenRead(pdb) : null, out var found, out _);
            using var symbols = found;
            var copy = new AssemblyCopy(path, image, file, symbols?.GetMetadataReader());
            weave(copy);
            if (copy._image.IsChanged)
            {
                System.IO.File.WriteAllBytes(target, copy._image.ToArray(copy._assembly.ToArray(), copy._pdb?.ToArray(), path));
            }
        }
        catch (Exception failure) when (failure is BadImageFormatException or NotSupportedException or KeyNotFoundException or IndexOutOfRangeException)
        {
            Console.Error.WriteLine($"{Path.GetFileName(path)}: {failure.Message}");
        }
    }

    /// <summary>Gives a document's path if it lies under one of the roots. Generated source lies under obj, or is in no file.</summary>
    public string? OwnFile(DocumentHandle document, string[] roots)
    {
        string path = Symbols!.GetString(Symbols.GetDocument(document).Name);
        return roots.Select(root => root.TrimEnd(Path.DirectorySeparatorChar) + Path.DirectorySeparatorChar)
            .Any(root => path.StartsWith(root, StringComparison.OrdinalIgnoreCase) && !path[root.Length..].Split(Path.DirectorySeparatorChar).Contains("obj"))
            && Path.Exists(path) ? path : null;
    }

    /// <summary>Gives null for a method that has no body.</summary>
    public BodyRewriter? BodyOf(MethodDefinitionHandle method) =>
        Metadata.GetMethodDefinition(method).RelativeVirtualAddress is not 0 and var address ? new(File.GetMethodBody(address)) : null;

    public bool IsAsync(MethodDefinitionHandle method) => _pdb?.IsAsync(method) == true;

    /// <summary>Gives the token for ldstr.</summary>
    public int Import(string text) => Once("\"" + text, () => _assembly.AddUserString(text));

    /// <summary>Gives the token by which the copy calls a method of the hook. Its signature may name only built-in types, and RuntimeTypeHandle last.</summary>
    public int Import(Type type, string name) => Once($"{type.Name}.{name}", () =>
    {
        int parent = Refer(type, type.Assembly.GetName().Name!);
        var method = type.GetMethod(name, BindingFlags.Public | BindingFlags.Static)!;
        byte[] signature = type.Module.ResolveSignature(method.MetadataToken);
        if (method.GetParameters() is [.., var last] && last.ParameterType == typeof(RuntimeTypeHandle))
        {
            var handle = new BlobBuilder();
            handle.WriteCompressedInteger(CodedIndex.TypeDefOrRefOrSpec(MetadataTokens.TypeReferenceHandle(Refer(last.ParameterType, "System.Runtime"))));
            signature = [.. signature[..(Array.IndexOf(signature, (byte)SignatureTypeKind.ValueType) + 1)], .. handle.ToArray()];
        }
        int row = _assembly.Add(TableIndex.MemberRef, (parent << 3) | TypeReferenceParent, _assembly.AddString(name), _assembly.AddBlob(signature));
        return MetadataTokens.GetToken(MetadataTokens.MemberReferenceHandle(row));
    });

    /// <summary>Gives the token of a generic method of the hook, with one type argument as it stands in a signature.</summary>
    public int Import(Type type, string name, byte[] argument) => Once($"{type.Name}.{name}<{Convert.ToHexString(argument)}>", () =>
    {
        int method = MetadataTokens.GetRowNumber(MetadataTokens.EntityHandle(Import(type, name)));
        int row = _assembly.Add(TableIndex.MethodSpec, (method << 1) | MemberReferenceMethod, _assembly.AddBlob([(byte)SignatureKind.MethodSpecification, 1, .. argument]));
        return MetadataTokens.GetToken(MetadataTokens.MethodSpecificationHandle(row));
    });

    /// <summary>Gives the token of a type as it stands in a signature.</summary>
    public int ImportType(byte[] type) => Once("type " + Convert.ToHexString(type), () =>
        MetadataTokens.GetToken(MetadataTokens.TypeSpecificationHandle(_assembly.Add(TableIndex.TypeSpec, _assembly.AddBlob(type)))));

    /// <summary>Gives the token of one of the assembly's own fields. If its type is generic, the owner is an instance of that type.</summary>
    public int Import(FieldDefinitionHandle field, byte[]? owner) => owner == null ? MetadataTokens.GetToken(field) : Once(field, () =>
    {
        var definition = Metadata.GetFieldDefinition(field);
        int parent = (MetadataTokens.GetRowNumber(MetadataTokens.EntityHandle(ImportType(owner))) << 3) | TypeSpecificationParent;
        int row = _assembly.Add(TableIndex.MemberRef, parent, MetadataTokens.GetHeapOffset(definition.Name), MetadataTokens.GetHeapOffset(definition.Signature));
        return MetadataTokens.GetToken(MetadataTokens.MemberReferenceHandle(row));
    });

    /// <summary>Gives a method a body with probes. Their locals have no name in the symbols, so no debugger shows them.</summary>
    public void Rewrite(MethodDefinitionHandle method, BodyRewriter body, IProbes probes)
    {
        var (count, types) = (0, Array.Empty<byte>());
        if (!body.Original.LocalSignature.IsNil)
        {
            var old = Metadata.GetBlobReader(Metadata.GetStandaloneSignature(body.Original.LocalSignature).Signature);
            old.ReadSignatureHeader();
            count = old.ReadCompressedInteger();
            types = old.ReadBytes(old.RemainingBytes);
        }
        var signature = new BlobBuilder();
        signature.WriteByte((byte)SignatureKind.LocalVariables);
        signature.WriteCompressedInteger(count + probes.Locals.Count);
        signature.WriteBytes(types);
        probes.Locals.ForEach(signature.WriteBytes);
        byte[] locals = signature.ToArray();
        int row = Once("locals " + Convert.ToHexString(locals), () => _assembly.Add(TableIndex.StandAloneSig, _assembly.AddBlob(locals)));
        int token = MetadataTokens.GetToken(MetadataTokens.StandaloneSignatureHandle(row));
        _assembly.Row(method)[BodyAddressColumn] = _image.Append(body.Write(probes, token, count));
        _pdb?.Move(method, row, body.Moved);
    }

    private int Refer(Type type, string assembly) => Once(type, () =>
    {
        int scope = Once("assembly " + assembly, () => _assembly.Add(TableIndex.AssemblyRef, 0, 0, 0, 0, 0, 0, _assembly.AddString(assembly), 0, 0));
        return _assembly.Add(TableIndex.TypeRef, (scope << 2) | AssemblyScope, _assembly.AddString(type.Name), _assembly.AddString(type.Namespace!));
    });

    private int Once(object key, Func<int> add) => _imported.TryGetValue(key, out int known) ? known : _imported[key] = add();
}
