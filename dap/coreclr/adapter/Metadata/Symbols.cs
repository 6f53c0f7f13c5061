using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Flightdeck.Adapter.Metadata;

/// <summary>A module's portable PDB, from beside the module or embedded in it.</summary>
internal sealed class Symbols
{
    private readonly Module _module;
    private readonly MetadataReaderProvider _provider;
    private readonly Document?[] _documents;

    private Symbols(Module module, MetadataReaderProvider provider)
    {
        _module = module;
        _provider = provider;
        Reader = _provider.GetMetadataReader();
        _documents = new Document?[Reader.Documents.Count + 1];
    }

    public MetadataReader Reader { get; }

    public int DocumentCount => _documents.Length - 1;

    /// <summary>The Main that the user wrote, if this module has one.</summary>
    public MethodDef? EntryPoint
    {
        get
        {
            var entry = Reader.DebugMetadataHeader is { EntryPoint.IsNil: false } header ? _module.Method(header.EntryPoint) : null;
            // An async Main is called by a wrapper that waits for it.
            return entry is { Name: "<Main>" } && entry.Code.Find(instruction => instruction.IsCall)?.Token is { Kind: HandleKind.MethodDefinition } main
                ? _module.Method((MethodDefinitionHandle)main)
                : entry?.Written;
        }
    }

    public static Symbols? Open(Module module, out string status)
    {
        bool present = false;
        try
        {
            Stream? Read(string path) => File.Exists(path) && (present = true) ? new MemoryStream(File.ReadAllBytes(path)) : null;
            if (module.Image!.TryOpenAssociatedPortablePdb(module.Path == "" ? module.Name : module.Path, Read, out var provider, out _))
            {
                status = "Symbols loaded.";
                return new Symbols(module, provider!);
            }
            status = present ? "The PDB file is from another build." : "No symbols.";
        }
        catch (Exception failure) when (failure is BadImageFormatException or IOException or UnauthorizedAccessException or ArgumentException)
        {
            status = "The PDB file cannot be read; only portable PDBs are supported.";
        }
        return null;
    }

    /// <summary>Rows count from 1.</summary>
    public Document Document(int row) => _documents[row] ??= new Document(_module, MetadataTokens.DocumentHandle(row));

    /// <summary>The methods that may have statements in a document.</summary>
    public List<MethodDef> MethodsIn(DocumentHandle document)
    {
        var methods = new List<MethodDef>();
        foreach (var handle in Reader.MethodDebugInformation)
        {
            // A method that spans documents, as a Razor view does, names none.
            if (Reader.GetMethodDebugInformation(handle) is { SequencePointsBlob.IsNil: false } method && (method.Document.IsNil || method.Document == document))
            {
                methods.Add(_module.Method(handle.ToDefinitionHandle()));
            }
        }
        return methods;
    }

    public MethodDef? StateMachineOf(MethodDef kickoff)
    {
        if (!kickoff.Symbols.HasStatements)
        {
            foreach (var handle in Reader.MethodDebugInformation)
            {
                if (Reader.GetMethodDebugInformation(handle).GetStateMachineKickoffMethod() == kickoff.Handle)
                {
                    return _module.Method(handle.ToDefinitionHandle());
                }
            }
        }
        return null;
    }

    /// <summary>The custom debug information of one kind, or an empty reader.</summary>
    public BlobReader Custom(EntityHandle owner, Guid kind)
    {
        foreach (var handle in Reader.GetCustomDebugInformation(owner))
        {
            if (Reader.GetCustomDebugInformation(handle) is var custom && Reader.GetGuid(custom.Kind) == kind)
            {
                return Reader.GetBlobReader(custom.Value);
            }
        }
        return default;
    }
}
