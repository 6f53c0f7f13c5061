using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Metadata;

/// <summary>
/// A loaded module. Its metadata is read when first needed, because most modules are never looked into.
/// </summary>
internal sealed class Module
{
    // DebuggableAttribute's DisableOptimizations mode.
    private const int NotOptimised = 0x100;

    private TypeDef?[]? _types;
    private MethodDef?[]? _methods;
    private Dictionary<string, object>? _typesByName;
    private PEReader? _image;
    private MetadataReader? _reader;
    private PdbIdentity? _pdb;
    private bool? _isBuiltForDebugging;
    private bool _opened;

    public Module(ModuleSet set, CorModule cor, int id)
    {
        Set = set;
        Cor = ComObject.Keep(cor);
        Id = id;
        string name = cor.Name;
        Bundle = Bundle.Holding(cor, name);
        Path = Bundle?.PathOf(name) ?? name;
        Name = System.IO.Path.GetFileName(Path);
    }

    public ModuleSet Set { get; }

    public CorModule Cor { get; }

    public int Id { get; }

    public string Path { get; private set; }

    public string Name { get; private set; }

    /// <summary>The single-file program that holds the module, if one does.</summary>
    public Bundle? Bundle { get; }

    public Symbols? Symbols { get; private set; }

    public string SymbolStatus { get; private set; } = "No symbols.";

    /// <summary>Whether the code that runs is optimised, so that breakpoints and locals are unreliable.</summary>
    public bool IsOptimised { get; private set; } = true;

    /// <summary>Whether the module came with symbols and, under Just My Code, was built for debugging.</summary>
    public bool IsUserCode { get; private set; }

    /// <summary>
    /// Whether the user has set a breakpoint in the library's source, which opens the library to Just My Code.
    /// </summary>
    public bool IsOpenedByBreakpoint { get; set; }

    /// <summary>Whether steps may end in the module.</summary>
    public bool IsSteppable => IsUserCode || (Symbols != null && (IsOpenedByBreakpoint || !Set.JustMyCode));

    /// <summary>Whether the runtime has agreed to let the module be edited.</summary>
    public bool IsEditable { get; set; }

    /// <summary>Starts at 1 and rises with each edit, as the runtime's own count does.</summary>
    public int Version { get; private set; } = 1;

    /// <summary>The key for what is cached about the module's metadata. Each edit changes it.</summary>
    public object Edition => Version == 1 ? this : Reader;

    /// <summary>The id of the module's build, which edits keep.</summary>
    public Guid VersionId => Reader.GetGuid(Reader.GetModuleDefinition().Mvid);

    public bool IsFramework => Set.IsFramework(Path);

    public bool IsBuiltForDebugging => _isBuiltForDebugging ??= HasDebuggableAttribute();

    public PdbIdentity? Pdb => _pdb ??= Image == null ? null : PdbIdentity.Of(Image);

    /// <summary>Whether the adapter loaded this module itself, to evaluate an expression.</summary>
    public bool IsExpression => Name.StartsWith(ModuleSet.ExpressionPrefix, StringComparison.Ordinal);

    /// <summary>
    /// The module's image. It is null for a module that is generated at run time, or whose file has gone.
    /// </summary>
    public PEReader? Image => _opened ? _image : Open();

    public MetadataReader Reader =>
        _reader ??= (Image ?? throw new DebugException($"The metadata of {Name} cannot be read.")).GetMetadataReader();

    public string AssemblyName => Reader.IsAssembly ? Reader.GetString(Reader.GetAssemblyDefinition().Name) : Name;

    /// <summary>
    /// The top-level types by their full names. Each value is a boxed row number, or the name of the assembly that the
    /// type has moved to.
    /// </summary>
    public Dictionary<string, object> TypesByName => _typesByName ??= IndexTypes();

    /// <summary>Reads the symbols that came with the module.</summary>
    public void LoadSymbols()
    {
        if (Image == null || IsExpression)
        {
            return;
        }
        IsOptimised = !IsBuiltForDebugging;
        if (Symbols.Open(this, out string status) is { } symbols)
        {
            Use(symbols);
        }
        SymbolStatus = status;
    }

    /// <summary>
    /// Has the runtime compile the module without optimisation. This works only as it loads, and not for precompiled
    /// code.
    /// </summary>
    public void DisableOptimisation()
    {
        if (IsOptimised && Image != null && !IsExpression && !IsFramework)
        {
            bool disabled = Cor.TryDisableOptimisation();
            IsOptimised = !disabled || Image.PEHeaders.CorHeader!.ManagedNativeHeaderDirectory.Size > 0;
        }
    }

    public void Use(Symbols symbols)
    {
        Symbols = symbols;
        IsUserCode = symbols.Origin == SymbolOrigin.Build && (IsBuiltForDebugging || !Set.JustMyCode);
        SymbolStatus = symbols.Origin switch
        {
            SymbolOrigin.Package => "Symbols loaded from the package.",
            SymbolOrigin.Server => "Symbols loaded from a symbol server.",
            SymbolOrigin.Decompiler => "Symbols made by the decompiler.",
            _ => "Symbols loaded.",
        };
    }

    /// <summary>Takes the metadata of the module's next version.</summary>
    public void Advance(MetadataReader merged)
    {
        (_reader, _typesByName) = (merged, null);
        Version++;
        Set.EditCount++;
        Array.Resize(ref _types, merged.GetTableRowCount(TableIndex.TypeDef) + 1);
        Array.Resize(ref _methods, merged.GetTableRowCount(TableIndex.MethodDef) + 1);
        Array.ForEach(_types, type => type?.ForgetMembers());
    }

    /// <summary>Gives a method the code of the module's present version.</summary>
    public void Replace(MethodDefinitionHandle method, MethodBodyBlock? body, Symbols symbols)
    {
        int row = MetadataTokens.GetRowNumber(method);
        _methods![row] = new MethodDef(this, method, _methods[row], body, symbols);
    }

    public TypeDef Type(int token)
    {
        _types ??= new TypeDef?[Reader.GetTableRowCount(TableIndex.TypeDef) + 1];
        return _types[Row(token)] ??= new TypeDef(this, MetadataTokens.TypeDefinitionHandle(Row(token)));
    }

    public TypeDef Type(TypeDefinitionHandle handle) => Type(MetadataTokens.GetToken(handle));

    public MethodDef Method(int token)
    {
        _methods ??= new MethodDef?[Reader.GetTableRowCount(TableIndex.MethodDef) + 1];
        return Row(token) >= _methods.Length
            ? throw new DebugException($"{Name} has changed since it was loaded.")
            : _methods[Row(token)] ??= new MethodDef(this, MetadataTokens.MethodDefinitionHandle(Row(token)));
    }

    public MethodDef Method(MethodDefinitionHandle handle) => Method(MetadataTokens.GetToken(handle));

    /// <summary>Finds a top-level type by its metadata name, following type forwarders.</summary>
    public TypeDef? Find(string fullName) => TypesByName.GetValueOrDefault(fullName) switch
    {
        int row => Type(row),
        string assembly => Set.Named(assembly, this)?.Find(fullName),
        _ => null,
    };

    public string FullName(StringHandle space, StringHandle name) =>
        space.IsNil ? Reader.GetString(name) : Reader.GetString(space) + "." + Reader.GetString(name);

    private static int Row(int token) => token & 0xFFFFFF;

    private bool HasDebuggableAttribute()
    {
        if (!Reader.IsAssembly
            || Attributes.Find(this, EntityHandle.AssemblyDefinition, "DebuggableAttribute") is not { } debuggable)
        {
            return false;
        }
        return debuggable.HasTwoFlags ? debuggable.Flag(1) : (debuggable.Number() & NotOptimised) != 0;
    }

    private PEReader? Open()
    {
        _opened = true;
        try
        {
            if (Bundle != null)
            {
                _image = FromBytes(Bundle.Read(Path));
            }
            else if (File.Exists(Path) && !Cor.IsInMemory)
            {
                // A rebuild rewrites the file in place, so the user's modules are copied into memory. Packages are too
                // many to copy.
                _image = new PEReader(File.OpenRead(Path));
                if (!Set.IsFramework(Path)
                    && (File.Exists(System.IO.Path.ChangeExtension(Path, ".pdb"))
                        || (_image.HasMetadata && IsBuiltForDebugging)))
                {
                    _image.Dispose();
                    _reader = null;
                    _image = FromBytes(File.ReadAllBytes(Path));
                }
                (_image, Path) = Set.IsFramework(Path) ? (_image, Path) : WovenCopy.Resolve(Cor, _image, Path);
            }
            else if (!Cor.IsDynamic)
            {
                _image = FromBytes(Cor.Process.Read(Cor.BaseAddress, Cor.Size));
                Name = _image.GetMetadataReader() is var reader
                    ? reader.GetString(reader.GetModuleDefinition().Name)
                    : Name;
            }
            return _image = _image is { HasMetadata: true } ? _image : null;
        }
        catch (Exception failure) when (failure is IOException or BadImageFormatException or UnauthorizedAccessException
            or DebugException)
        {
            return _image = null;
        }
    }

    private static PEReader FromBytes(byte[] bytes) => new(ImmutableCollectionsMarshal.AsImmutableArray(bytes));

    private Dictionary<string, object> IndexTypes()
    {
        var index = new Dictionary<string, object>();
        if (Image == null)
        {
            return index;
        }
        foreach (var handle in Reader.TypeDefinitions)
        {
            if (Reader.GetTypeDefinition(handle) is { IsNested: false } type)
            {
                index[FullName(type.Namespace, type.Name)] = MetadataTokens.GetRowNumber(handle);
            }
        }
        foreach (var handle in Reader.ExportedTypes)
        {
            if (Reader.GetExportedType(handle) is { Implementation.Kind: HandleKind.AssemblyReference } moved)
            {
                index[FullName(moved.Namespace, moved.Name)] =
                    Reader.GetString(Reader.GetAssemblyReference((AssemblyReferenceHandle)moved.Implementation).Name);
            }
        }
        return index;
    }
}
