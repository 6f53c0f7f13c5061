using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Flightdeck.Adapter.Metadata;

/// <summary>Where a module's symbols came from.</summary>
internal enum SymbolOrigin
{
    /// <summary>The symbols came with the module: beside it, inside it, or as bytes when it was loaded.</summary>
    Build,

    /// <summary>
    /// The symbols are in the module's NuGet package. A build does not copy them to the program's folder.
    /// </summary>
    Package,
    Server,
    Decompiler,
}

/// <summary>A module's portable PDB, or the PDB of one edit of the module.</summary>
internal sealed class Symbols
{
    private static readonly Guid s_sourceLink = new("CC110556-A091-4D38-9FEC-25AB9A351A6A");

    // The provider owns the memory that the reader reads.
    private readonly MetadataReaderProvider _provider;
    private readonly Document?[] _documents;
    private readonly List<Document> _addedDocuments = [];
    private readonly HashSet<MethodDefinitionHandle> _editedMethods = [];

    /// <summary>The methods of an edit's PDB, which numbers them from 1. It is null in a module's own PDB.</summary>
    private List<MethodDefinitionHandle>? _ownMethods;
    private SourceLink? _sourceLink;

    private Symbols(Module module, MetadataReaderProvider provider, SymbolOrigin origin)
    {
        Module = module;
        Origin = origin;
        _provider = provider;
        Reader = _provider.GetMetadataReader();
        _documents = new Document?[Reader.Documents.Count + 1];
    }

    public Module Module { get; }

    public SymbolOrigin Origin { get; }

    /// <summary>Whether the source of one of the documents has been found.</summary>
    public bool IsInUse { get; set; }

    public MetadataReader Reader { get; }

    public SourceLink SourceLink
    {
        get
        {
            var blob = Custom(EntityHandle.ModuleDefinition, s_sourceLink);
            return _sourceLink ??= new(blob.Length == 0 ? "" : Files.Text(blob.ReadBytes(blob.Length)));
        }
    }

    /// <summary>The Main that the user wrote, if this module has one.</summary>
    public MethodDef? EntryPoint
    {
        get
        {
            var entry = Reader.DebugMetadataHeader is { EntryPoint.IsNil: false } header
                ? Module.Method(header.EntryPoint)
                : null;
            // An async Main is called by a wrapper that waits for it.
            return entry is { Name: "<Main>" }
                && entry.Code.Find(instruction => instruction.IsCall)?.Token is { Kind: HandleKind.MethodDefinition } main
                ? Module.Method((MethodDefinitionHandle)main)
                : entry?.Written;
        }
    }

    /// <summary>
    /// Opens the PDB that lies beside a module or is embedded in it. The status says why there is none.
    /// </summary>
    public static Symbols? Open(Module module, out string status)
    {
        bool present = false;
        Stream? Read(string path)
        {
            // A module that was loaded from bytes has no folder, but its PDB may still be where the build wrote it.
            bool isBeside = !module.Cor.IsInMemory || (module.Bundle != null && File.Exists(path));
            string file = !isBeside && module.Pdb is { } pdb && !pdb.Path.StartsWith('\\') ? pdb.Path : path;
            present |= File.Exists(file);
            return File.Exists(file) ? new MemoryStream(File.ReadAllBytes(file)) : null;
        }

        try
        {
            bool opened = module.Image!.TryOpenAssociatedPortablePdb(
                module.Path == "" ? module.Name : module.Path, Read, out var provider, out _);
            status = opened ? "Symbols loaded." : present ? "The PDB file is from another build." : "No symbols.";
            return opened ? new Symbols(module, provider!, SymbolOrigin.Build) : null;
        }
        catch (Exception failure) when (failure is BadImageFormatException or IOException or UnauthorizedAccessException
            or ArgumentException)
        {
            status = "The PDB file cannot be read; only portable PDBs are supported.";
            return null;
        }
    }

    /// <summary>
    /// Returns null if the bytes are not this module's portable PDB. The decompiler's PDB has no id to go by.
    /// </summary>
    public static Symbols? FromBytes(Module module, byte[] pdb, SymbolOrigin origin)
    {
        try
        {
            var symbols = new Symbols(module, MetadataReaderProvider.FromPortablePdbStream(new MemoryStream(pdb)), origin);
            return symbols.Reader.DebugMetadataHeader is { } header
                && (origin == SymbolOrigin.Decompiler || module.Pdb == null
                    || new BlobContentId(header.Id).Guid == module.Pdb.Id) ? symbols : null;
        }
        catch (BadImageFormatException)
        {
            return null;
        }
    }

    /// <summary>Takes in the PDB of an edit. That PDB shares the documents of this one.</summary>
    public Symbols Add(byte[] pdb)
    {
        var edit = new Symbols(Module, MetadataReaderProvider.FromPortablePdbStream(new MemoryStream(pdb)), Origin);
        edit._ownMethods = edit.Reader.GetEditAndContinueMapEntries()
            .Where(handle => handle.Kind == HandleKind.MethodDebugInformation)
            .Select(handle => ((MethodDebugInformationHandle)handle).ToDefinitionHandle()).ToList();
        _editedMethods.UnionWith(edit._ownMethods);
        for (int row = 1; row < edit._documents.Length; row++)
        {
            var named = edit.Document(row);
            var known = Named(named.Name).Find(document => document.Path == named.Path);
            if (known == null)
            {
                _addedDocuments.Add(named);
            }
            edit._documents[row] = known ?? named;
            edit._documents[row]!.FollowEdit(named);
        }
        return edit;
    }

    /// <summary>The handle by which this PDB knows a method, which is nil if it does not know the method.</summary>
    public MethodDefinitionHandle RowOf(MethodDefinitionHandle method) => _ownMethods != null
        ? MetadataTokens.MethodDefinitionHandle(_ownMethods.IndexOf(method) + 1)
        : MetadataTokens.GetRowNumber(method) <= Reader.MethodDebugInformation.Count ? method : default;

    /// <summary>Rows count from 1.</summary>
    public Document Document(int row) => _documents[row] ??= new Document(this, MetadataTokens.DocumentHandle(row));

    /// <summary>The documents that have a file name, in whatever folder.</summary>
    public List<Document> Named(string name)
    {
        var found = _addedDocuments.FindAll(document => document.Name == name);
        for (int row = 1; row < _documents.Length; row++)
        {
            if (Document(row).Name == name)
            {
                found.Add(Document(row));
            }
        }
        return found;
    }

    /// <summary>The methods that may have statements in a document. Its handle is nil if an edit has added it.</summary>
    public List<MethodDef> MethodsIn(DocumentHandle document)
    {
        var methods = new List<MethodDef>();
        foreach (var handle in Reader.MethodDebugInformation)
        {
            // A method that spans documents, as a Razor view does, names no document.
            if (Reader.GetMethodDebugInformation(handle) is { SequencePointsBlob.IsNil: false } method
                && (method.Document.IsNil || method.Document == document)
                && !_editedMethods.Contains(handle.ToDefinitionHandle()))
            {
                methods.Add(Module.Method(handle.ToDefinitionHandle()));
            }
        }
        foreach (var handle in _editedMethods)
        {
            methods.Add(Module.Method(handle));
        }
        return methods;
    }

    /// <summary>Whether this is the PDB of an edit.</summary>
    public bool IsOfEdit => _ownMethods != null;

    public MethodDef? StateMachineOf(MethodDef kickoff)
    {
        if (!kickoff.Symbols.HasStatements)
        {
            foreach (var handle in _editedMethods)
            {
                if (Module.Method(handle).Symbols.Kickoff?.Handle == kickoff.Handle)
                {
                    return Module.Method(handle);
                }
            }
            foreach (var handle in Reader.MethodDebugInformation)
            {
                if (Reader.GetMethodDebugInformation(handle).GetStateMachineKickoffMethod() == kickoff.Handle)
                {
                    return Module.Method(handle.ToDefinitionHandle());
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
