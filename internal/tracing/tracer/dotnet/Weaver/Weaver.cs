using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using Flightdeck.Tracer.Hook;

namespace Flightdeck.Tracer.Weaving;

/// <summary>
/// Copies an assembly and puts probes into the methods whose source lies under some roots. The copy keeps the
/// original's identity and tokens, and carries its own symbols.
/// </summary>
internal sealed class Weaver
{
    private const int BodyAddressColumn = 0;

    private readonly PEReader _file;
    private readonly MetadataReader _metadata, _symbols;
    private readonly MetadataEditor _assembly;
    private readonly SymbolEditor _pdb;
    private readonly ImageEditor _image;
    private readonly ProbeTokens _probes;

    private Weaver(byte[] image, PEReader file, MetadataReader symbols)
    {
        (_file, _metadata, _symbols) = (file, file.GetMetadataReader(), symbols);
        _assembly = new MetadataEditor([.. file.GetMetadata().GetContent()]);
        _pdb = new SymbolEditor(symbols);
        _image = new ImageEditor(image, file.PEHeaders);
        _probes = ProbeTokens.Import(_assembly);
    }

    /// <summary>Writes nothing for an assembly that has no such methods, or that cannot be copied safely.</summary>
    public static void Weave(string path, string copy, string[] roots)
    {
        try
        {
            byte[] image = File.ReadAllBytes(path);
            using var file = new PEReader(new MemoryStream(image));
            if (file.PEHeaders.CorHeader is not { Flags: var flags, ManagedNativeHeaderDirectory.Size: 0 } || !flags.HasFlag(CorFlags.ILOnly))
            {
                return;
            }
            using var symbols = OpenSymbols(file, path);
            if (symbols == null)
            {
                return;
            }
            var weaver = new Weaver(image, file, symbols.GetMetadataReader());
            weaver.WeaveMethods(roots);
            if (weaver._image.IsChanged)
            {
                File.WriteAllBytes(copy, weaver._image.ToArray(weaver._assembly.ToArray(), weaver._pdb.ToArray(), path));
            }
        }
        catch (Exception failure) when (failure is BadImageFormatException or NotSupportedException or KeyNotFoundException or IndexOutOfRangeException)
        {
            Console.Error.WriteLine($"{Path.GetFileName(path)}: {failure.Message}");
        }
    }

    private static MetadataReaderProvider? OpenSymbols(PEReader file, string path)
    {
        file.TryOpenAssociatedPortablePdb(path, pdb => File.Exists(pdb) ? File.OpenRead(pdb) : null, out var symbols, out _);
        return symbols;
    }

    private void WeaveMethods(string[] roots)
    {
        var files = _symbols.Documents.ToDictionary(handle => handle, handle => OwnFile(_symbols.GetString(_symbols.GetDocument(handle).Name), roots));
        foreach (var handle in _metadata.MethodDefinitions)
        {
            var method = _metadata.GetMethodDefinition(handle);
            var information = _symbols.GetMethodDebugInformation(handle);
            var statements = information.GetSequencePoints().Where(point => !point.IsHidden).ToList();
            if (method.RelativeVirtualAddress == 0 || statements.Count == 0 || files[statements[0].Document] is not { } source)
            {
                continue;
            }
            statements = [.. statements.Where(point => point.Document == statements[0].Document).Take(Probe.MaxStatements)];
            var body = new BodyRewriter(_file.GetMethodBody(method.RelativeVirtualAddress));
            // A debugger reads a plain property without running it, and nobody wants such a property in the tree.
            bool isPlainProperty = method.Attributes.HasFlag(MethodAttributes.SpecialName) && statements.Count <= 3 && !body.HasCall;
            if (isPlainProperty || body.HasTailCall || _metadata.GetString(method.Name) == ".cctor")
            {
                continue;
            }
            var kickoff = information.GetStateMachineKickoffMethod();
            string spans = string.Concat(statements.Select(point => $"{point.StartLine},{point.StartColumn},{point.EndLine},{point.EndColumn} "));
            int site = _assembly.AddUserString($"{Names.Of(_metadata, kickoff.IsNil ? handle : kickoff)}\t{source}\t{statements[0].StartLine}\t{spans}");
            var (signature, firstLocal) = WithProbeLocals(body.Locals);
            var code = new BlobBuilder();
            body.Write(code, new Probing(_probes, site, signature, firstLocal, _pdb.IsAsync(handle), [.. statements.Select(point => point.Offset)]));
            _assembly.Row(handle)[BodyAddressColumn] = _image.Append(code.ToArray());
            _pdb.Move(handle, MetadataTokens.GetRowNumber(MetadataTokens.EntityHandle(signature)), body.Moved);
        }
    }

    /// <summary>Gives null for generated source, which lies under obj or is in no file.</summary>
    private static string? OwnFile(string path, string[] roots) =>
        roots.Select(root => root.TrimEnd(Path.DirectorySeparatorChar) + Path.DirectorySeparatorChar)
            .Any(root => path.StartsWith(root, StringComparison.OrdinalIgnoreCase) && !path[root.Length..].Split(Path.DirectorySeparatorChar).Contains("obj"))
        && File.Exists(path) ? path : null;

    /// <summary>Adds an object and an array of integers. They have no name in the symbols, so no debugger shows them.</summary>
    private (int Token, int First) WithProbeLocals(StandaloneSignatureHandle locals)
    {
        var old = locals.IsNil ? default : _metadata.GetBlobReader(_metadata.GetStandaloneSignature(locals).Signature);
        int count = 0;
        if (!locals.IsNil)
        {
            old.ReadSignatureHeader();
            count = old.ReadCompressedInteger();
        }
        var signature = new BlobBuilder();
        signature.WriteByte((byte)SignatureKind.LocalVariables);
        signature.WriteCompressedInteger(count + 2);
        signature.WriteBytes(locals.IsNil ? [] : old.ReadBytes(old.RemainingBytes));
        signature.WriteBytes(new[] { (byte)SignatureTypeCode.Object, (byte)SignatureTypeCode.SZArray, (byte)SignatureTypeCode.Int32 });
        int row = _assembly.Add(TableIndex.StandAloneSig, _assembly.AddBlob(signature.ToArray()));
        return (MetadataTokens.GetToken(MetadataTokens.StandaloneSignatureHandle(row)), count);
    }
}

/// <summary>The tokens by which an assembly calls <see cref="Probe"/>.</summary>
internal sealed record ProbeTokens(int Enter, int Resume, int Exit)
{
    private const int AssemblyScope = 2, TypeReferenceParent = 1;

    public static ProbeTokens Import(MetadataEditor editor)
    {
        int assembly = editor.Add(TableIndex.AssemblyRef, 0, 0, 0, 0, 0, 0, editor.AddString(typeof(Probe).Assembly.GetName().Name!), 0, 0);
        int type = editor.Add(TableIndex.TypeRef, (assembly << 2) | AssemblyScope, editor.AddString(nameof(Probe)), editor.AddString(typeof(Probe).Namespace!));
        int Method(string name)
        {
            byte[] signature = typeof(Probe).Module.ResolveSignature(typeof(Probe).GetMethod(name)!.MetadataToken);
            int row = editor.Add(TableIndex.MemberRef, (type << 3) | TypeReferenceParent, editor.AddString(name), editor.AddBlob(signature));
            return MetadataTokens.GetToken(MetadataTokens.MemberReferenceHandle(row));
        }
        return new(Method(nameof(Probe.Enter)), Method(nameof(Probe.Resume)), Method(nameof(Probe.Exit)));
    }
}
