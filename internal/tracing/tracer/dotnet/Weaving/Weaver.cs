using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using Flightdeck.Tracer.Hook;

namespace Flightdeck.Tracer.Weaving;

/// <summary>Copies an assembly and its symbols with probes in the methods whose source lies under some roots. New bodies and metadata go after the last section's data.</summary>
internal sealed class Weaver
{
    private const int SectionHeaderSize = 40, ImageSizeAt = 56, CoffHeaderSize = 20, MetadataDirectoryAt = 8;

    private readonly PEReader _file;
    private readonly MetadataReader _metadata, _symbols;
    private readonly MetadataEditor _assembly;
    private readonly SymbolEditor _pdb;
    private readonly BlobBuilder _added = new();
    private readonly ProbeTokens _probes;

    private Weaver(PEReader file, MetadataReader symbols)
    {
        (_file, _metadata, _symbols) = (file, file.GetMetadataReader(), symbols);
        _assembly = new MetadataEditor([.. file.GetMetadata().GetContent()]);
        _pdb = new SymbolEditor(symbols);
        _probes = ProbeTokens.Import(_assembly);
    }

    private SectionHeader LastSection => _file.PEHeaders.SectionHeaders[^1];

    /// <summary>Writes nothing for an assembly that has no such methods, or that cannot be copied safely.</summary>
    public static void Weave(string path, string[] roots, string folder)
    {
        try
        {
            byte[] image = File.ReadAllBytes(path);
            using var file = new PEReader(new MemoryStream(image));
            if (file.PEHeaders.CorHeader is not { } header || !header.Flags.HasFlag(CorFlags.ILOnly) || header.ManagedNativeHeaderDirectory.Size > 0
                || !file.TryOpenAssociatedPortablePdb(path, pdb => File.Exists(pdb) ? File.OpenRead(pdb) : null, out var symbols, out _))
            {
                return;
            }
            using (symbols)
            {
                var weaver = new Weaver(file, symbols!.GetMetadataReader());
                if (weaver.WeaveMethods(roots))
                {
                    string target = Path.Combine(folder, Path.GetFileName(path));
                    File.WriteAllBytes(Path.ChangeExtension(target, ".pdb"), weaver._pdb.ToArray());
                    File.WriteAllBytes(target, weaver.Extend(image));
                }
            }
        }
        catch (Exception failure) when (failure is BadImageFormatException or NotSupportedException or KeyNotFoundException or IndexOutOfRangeException)
        {
            Console.Error.WriteLine($"{Path.GetFileName(path)}: {failure.Message}");
        }
    }

    private bool WeaveMethods(string[] roots)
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
            // A debugger reads a plain property without running it, and nobody wants it in the tree.
            if (body.HasTailCall || _metadata.GetString(method.Name) == ".cctor" || (method.Attributes.HasFlag(MethodAttributes.SpecialName) && statements.Count <= 3 && !body.HasCall))
            {
                continue;
            }
            var kickoff = information.GetStateMachineKickoffMethod();
            string spans = string.Concat(statements.Select(point => $"{point.StartLine},{point.StartColumn},{point.EndLine},{point.EndColumn} "));
            int site = _assembly.AddUserString($"{Names.Of(_metadata, kickoff.IsNil ? handle : kickoff)}\t{source}\t{statements[0].StartLine}\t{spans}");
            var (signature, firstLocal) = WithProbeLocals(body.Locals);
            _added.Align(sizeof(int));
            _assembly.Row(handle)[0] = LastSection.VirtualAddress + LastSection.SizeOfRawData + _added.Count;
            body.Write(_added, new Probing(_probes, site, signature, firstLocal, _pdb.IsAsync(handle), [.. statements.Select(point => point.Offset)]));
            _pdb.Move(handle, body.Moved);
        }
        return _added.Count > 0;
    }

    /// <summary>What a build generates lies under obj, or nowhere.</summary>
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

    private byte[] Extend(byte[] image)
    {
        var (headers, last) = (_file.PEHeaders, LastSection);
        _added.Align(sizeof(long));
        int metadataAt = last.VirtualAddress + last.SizeOfRawData + _added.Count;
        byte[] metadata = _assembly.ToArray();
        _added.WriteBytes(metadata);
        _added.Align(headers.PEHeader!.FileAlignment);
        byte[] extended = [.. image.AsSpan(0, last.PointerToRawData + last.SizeOfRawData), .. _added.ToArray()];
        void Set(int at, int value) => BitConverter.TryWriteBytes(extended.AsSpan(at), value);

        int size = last.SizeOfRawData + _added.Count, alignment = headers.PEHeader.SectionAlignment;
        int section = headers.CoffHeaderStartOffset + CoffHeaderSize + headers.CoffHeader.SizeOfOptionalHeader + (SectionHeaderSize * (headers.SectionHeaders.Length - 1));
        Set(section + 8, size);
        Set(section + 16, size);
        Set(section + 36, (int)(last.SectionCharacteristics & ~SectionCharacteristics.MemDiscardable));
        Set(headers.PEHeaderStartOffset + ImageSizeAt, (last.VirtualAddress + size + alignment - 1) & -alignment);
        Set(headers.CorHeaderStartOffset + MetadataDirectoryAt, metadataAt);
        Set(headers.CorHeaderStartOffset + MetadataDirectoryAt + sizeof(int), metadata.Length);
        return extended;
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
