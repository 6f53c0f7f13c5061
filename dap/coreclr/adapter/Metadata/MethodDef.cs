using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Flightdeck.Adapter.Metadata;

/// <summary>One version of a method. An edit makes a new one, and frames that run the old code keep the old one.</summary>
internal sealed class MethodDef
{
    private readonly MethodBodyBlock? _editedBody;
    private readonly Symbols? _editedSymbols;
    private Dictionary<int, int>? _successors;
    private MethodBodyBlock? _originalBody;
    private bool _isRetired;
    private MethodSymbols? _symbols;
    private List<Instruction>? _code;
    private CorFunction? _cor;
    private string? _mark;

    public MethodDef(Module module, MethodDefinitionHandle handle)
    {
        Module = module;
        Handle = handle;
        Name = module.Reader.GetString(Row.Name);
    }

    /// <summary>Makes the version that an edit has given a method. A new method has no previous version.</summary>
    public MethodDef(Module module, MethodDefinitionHandle handle, MethodDef? previous, MethodBodyBlock? body, Symbols symbols)
        : this(module, handle)
    {
        (Version, Previous, _editedBody, _editedSymbols) = (module.Version, previous, body, symbols);
        if (previous != null)
        {
            previous.Next = this;
        }
    }

    public Module Module { get; }

    /// <summary>The version of the module that brought this code.</summary>
    public int Version { get; } = 1;

    public MethodDef? Previous { get; }

    public MethodDef? Next { get; private set; }

    /// <summary>For the offsets of the statements that were running when an edit came, their offsets in <see cref="Next"/>.</summary>
    public Dictionary<int, int> Successors => _successors ??= [];

    /// <summary>Whether an edit has deleted the method. The runtime keeps it, with a body that only throws.</summary>
    public bool IsDeleted => Previous != null && !Symbols.HasStatements && Code is [.., { Code: ILOpCode.Throw }];

    public MethodDefinitionHandle Handle { get; }

    public string Name { get; }

    public TypeDef Owner => Module.Type(Row.GetDeclaringType());

    public bool IsStatic => Has(MethodAttributes.Static);

    public bool IsVirtual => Has(MethodAttributes.Virtual);

    public bool IsOverridable => Has(MethodAttributes.Virtual) && !Has(MethodAttributes.Final);

    public bool IsOverride => Has(MethodAttributes.Virtual) && !Has(MethodAttributes.NewSlot);

    public bool IsPublic => (Row.Attributes & MethodAttributes.MemberAccessMask) == MethodAttributes.Public;

    public bool IsPrivate => (Row.Attributes & MethodAttributes.MemberAccessMask) == MethodAttributes.Private;

    public bool IsNative =>
        (Row.ImplAttributes & MethodImplAttributes.InternalCall) != 0 || Has(MethodAttributes.PinvokeImpl);

    public bool IsAccessorOrOperator => Has(MethodAttributes.SpecialName) && !Has(MethodAttributes.RTSpecialName);

    public string[] TypeParameters => TypeDef.ParameterNames(Module.Reader, Row.GetGenericParameters());

    public int ParameterCount => Signatures.CountParameters(Module, Row.Signature);

    public CorFunction Cor => _cor ??= ComObject.Keep(Module.Cor.Function(MetadataTokens.GetToken(Handle)));

    /// <summary>
    /// The method's symbols, which are empty when the module has none. A library's symbols may arrive, or be replaced,
    /// while the program runs.
    /// </summary>
    public MethodSymbols Symbols => SymbolsFrom(Module.Symbols);

    /// <summary>The strongest of the <see cref="DebuggerMarks"/> that apply to the method, or "" if none does.</summary>
    public string Mark => _mark ??= DebuggerMarks.Of(this) ?? "";

    /// <summary>
    /// Whether a mark keeps steps out of the method. DebuggerNonUserCode counts only under Just My Code.
    /// </summary>
    public bool IsSteppedThrough => Mark != "" && (Module.Set.JustMyCode || Mark != DebuggerMarks.NonUserCode);

    /// <summary>
    /// Whether a mark keeps breakpoints and the call stack out of the method. Without Just My Code, only DebuggerHidden
    /// does.
    /// </summary>
    public bool IsHidden => Mark != "" && (Module.Set.JustMyCode || Mark == DebuggerMarks.Hidden);

    /// <summary>Whether the method is the user's own, which decides whether an exception is user-unhandled.</summary>
    public bool IsUserCode => Module.IsUserCode && Symbols.HasStatements && !IsSteppedThrough;

    /// <summary>Whether a step may end in the method.</summary>
    public bool IsSteppable => Module.IsSteppable && Symbols.HasStatements && !IsSteppedThrough;

    /// <summary>The MoveNext of an async method, or else null. It is found without symbols.</summary>
    public MethodDef? AsyncBody => DebuggerMarks.AsyncBodyOf(this);

    /// <summary>The async method or iterator whose body this is, or else the method itself.</summary>
    public MethodDef Written => Symbols.Kickoff ?? this;

    /// <summary>Where the statements are: the state machine's MoveNext, or else the method itself.</summary>
    public MethodDef Implementation => Module.Symbols?.StateMachineOf(this) ?? this;

    public MethodBodyBlock? Body => Version > 1 ? _editedBody
        : _isRetired ? _originalBody
        : Row.RelativeVirtualAddress == 0 ? null : Module.Image!.GetMethodBody(Row.RelativeVirtualAddress);

    public List<Instruction> Code => _code ??= Body is { } body ? Instruction.Decode(body.GetILReader()) : [];

    private MethodDefinition Row => Module.Reader.GetMethodDefinition(Handle);

    /// <summary>The return type, then the parameters' types.</summary>
    public RuntimeType[] Signature(RuntimeType[] typeArguments, RuntimeType[] methodArguments) =>
        new Signatures(Module, typeArguments, methodArguments).Method(Row.Signature);

    /// <summary>The parameter's row, or a nil handle for one that the compiler added without a name.</summary>
    public ParameterHandle Parameter(int index)
    {
        foreach (var handle in Row.GetParameters())
        {
            if (Module.Reader.GetParameter(handle).SequenceNumber == index + 1)
            {
                return handle;
            }
        }
        return default;
    }

    public string ParameterName(int index) =>
        Parameter(index) is { IsNil: false } handle ? Module.Reader.GetString(Module.Reader.GetParameter(handle).Name) : "";

    public MethodSymbols SymbolsFrom(Symbols? pdb)
    {
        pdb = _editedSymbols ?? pdb;
        bool isCurrent = _symbols != null && _symbols.Pdb == pdb && (_isRetired || _symbols.ModuleVersion == Module.Version);
        return _symbols = isCurrent ? _symbols! : new(this, pdb);
    }

    /// <summary>Keeps all that frames may still need of this version, just before an edit replaces it.</summary>
    public void Retire()
    {
        _ = (Cor, Symbols);
        (_originalBody, _isRetired) = (Body, true);
    }

    private bool Has(MethodAttributes flag) => (Row.Attributes & flag) != 0;
}
