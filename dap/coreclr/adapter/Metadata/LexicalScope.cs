using System.Reflection.Metadata;
using System.Text;

namespace Flightdeck.Adapter.Metadata;

internal sealed record LocalSlot(string Name, int Slot, string?[]? TupleNames, bool[]? DynamicFlags);

internal sealed record NamedConstant(string Name, RuntimeType Type, object? Value);

/// <summary>A using directive: of a namespace, or of a type's static members, or an alias for either.</summary>
internal sealed record Import(string? Alias, string? Namespace, RuntimeType? Type)
{
    /// <summary>How many namespace declarations are around the directive.</summary>
    public int Depth { get; init; }

    /// <summary>The assembly that the namespace is taken from, when the directive starts with an extern alias.</summary>
    public string? Assembly { get; init; }
}

/// <summary>The names that the PDB says are visible at one IL offset.</summary>
internal sealed class LexicalScope
{
    private static readonly Guid s_hoistedScopes = new("6DA9A61E-F8C7-4874-BE62-68BC5630DF71");
    private static readonly Guid s_dynamic = new("83C563C4-B4F3-47D5-B824-BA5441477EA8");
    private static readonly Guid s_tupleNames = new("ED9FDF71-8879-4747-8ED3-FE5EDE3CE710");

    private readonly MethodDef _method;
    private readonly int _offset;
    private ImportScopeHandle _importScope;
    private List<Import>? _imports;

    public LexicalScope(MethodDef method, int offset)
    {
        _method = method;
        _offset = offset;
        if (method.Symbols is not { Pdb: { } symbols, Row.IsNil: false })
        {
            return;
        }
        foreach (var handle in symbols.Reader.GetLocalScopes(method.Symbols.Row))
        {
            var scope = symbols.Reader.GetLocalScope(handle);
            _importScope = _importScope.IsNil ? scope.ImportScope : _importScope;
            if (scope.StartOffset <= offset && offset < scope.EndOffset)
            {
                Read(symbols, scope);
            }
        }
    }

    /// <summary>The locals, with those of the outermost scope first.</summary>
    public List<LocalSlot> Locals { get; } = [];

    public List<NamedConstant> Constants { get; } = [];

    /// <summary>The using directives, from the innermost to the project's global usings.</summary>
    public List<Import> Imports => _imports ??= ReadImports();

    /// <summary>Whether a state machine's hoisted local, numbered from 1 in its field's name, is in scope.</summary>
    public bool HasHoisted(int number)
    {
        const int EntrySize = 2 * sizeof(int);
        var blob = _method.Symbols.Pdb?.Custom(_method.Symbols.Row, s_hoistedScopes) ?? default;
        if (number < 1 || number * EntrySize > blob.Length)
        {
            return true;
        }
        blob.Offset = (number - 1) * EntrySize;
        int start = blob.ReadInt32();
        return start <= _offset && _offset < start + blob.ReadInt32();
    }

    private static bool[]? Bits(BlobReader blob) => blob.Length == 0 ? null
        : [.. new System.Collections.BitArray(blob.ReadBytes(blob.Length)).Cast<bool>()];

    private void Read(Symbols symbols, LocalScope scope)
    {
        var reader = symbols.Reader;
        foreach (var handle in scope.GetLocalVariables())
        {
            if (reader.GetLocalVariable(handle) is { Attributes: LocalVariableAttributes.None } local)
            {
                var blob = symbols.Custom(handle, s_tupleNames);
                string[]? names = blob.Length == 0 ? null : blob.ReadUTF8(blob.Length - 1).Split('\0');
                Locals.Add(new(reader.GetString(local.Name), local.Index, names, Bits(symbols.Custom(handle, s_dynamic))));
            }
        }
        foreach (var handle in scope.GetLocalConstants())
        {
            var constant = reader.GetLocalConstant(handle);
            Constants.Add(ReadConstant(reader.GetString(constant.Name), reader.GetBlobReader(constant.Signature)));
        }
    }

    private NamedConstant ReadConstant(string name, BlobReader blob)
    {
        const byte NullString = 0xFF;
        var signatures = new Signatures(_method.Module, [], []);
        var modules = _method.Module.Set;
        switch ((ElementKind)blob.ReadByte())
        {
            case ElementKind.String:
                bool isNull = blob.RemainingBytes == 1 && blob.ReadByte() == NullString;
                return new(name, modules[ElementKind.String], isNull ? null : blob.ReadUTF16(blob.RemainingBytes));
            case >= ElementKind.Boolean and <= ElementKind.Double and var kind:
                object? value = blob.ReadConstant((ConstantTypeCode)kind);
                return new(name, blob.RemainingBytes > 0 ? signatures.Type(blob.ReadTypeHandle()) : modules[kind], value);
            case ElementKind.Struct when signatures.Type(blob.ReadTypeHandle()) is { IsDecimal: true } type:
                return new(name, type, blob.ReadDecimal());
            default:
                return new(name, modules[ElementKind.Object], null);
        }
    }

    private List<Import> ReadImports()
    {
        var scopes = new List<ImportScope>();
        for (var handle = _importScope; !handle.IsNil; handle = scopes[^1].Parent)
        {
            scopes.Add(_method.Symbols.Pdb!.Reader.GetImportScope(handle));
        }
        // The last scope is the module's, and the one before it is the file's.
        return scopes.SelectMany((scope, i) => scope.GetImports().Select(ReadImport).OfType<Import>()
            .Select(import => import with { Depth = Math.Max(scopes.Count - 2 - i, 0) })).ToList();
    }

    private Import? ReadImport(ImportDefinition import)
    {
        var module = _method.Module;
        string Text(BlobHandle blob) => Encoding.UTF8.GetString(_method.Symbols.Pdb!.Reader.GetBlobBytes(blob));
        string? alias = import.Alias.IsNil ? null : Text(import.Alias);
        return import.Kind switch
        {
            ImportDefinitionKind.ImportType or ImportDefinitionKind.AliasType =>
                new(alias, null, new Signatures(module, [], []).Type(import.TargetType)),
            ImportDefinitionKind.ImportNamespace or ImportDefinitionKind.AliasNamespace =>
                new(alias, Text(import.TargetNamespace), null),
            ImportDefinitionKind.ImportAssemblyNamespace or ImportDefinitionKind.AliasAssemblyNamespace =>
                new(alias, Text(import.TargetNamespace), null)
                {
                    Assembly = module.Reader.GetString(module.Reader.GetAssemblyReference(import.TargetAssembly).Name),
                },
            _ => null,
        };
    }
}
