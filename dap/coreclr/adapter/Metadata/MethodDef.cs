using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Flightdeck.Adapter.Metadata;

internal sealed class MethodDef
{
    private readonly MethodDefinition _row;
    private MethodSymbols? _symbols;
    private List<Instruction>? _code;
    private CorFunction? _cor;
    private string? _mark;

    public MethodDef(Module module, MethodDefinitionHandle handle)
    {
        Module = module;
        Handle = handle;
        _row = module.Reader.GetMethodDefinition(handle);
        Name = module.Reader.GetString(_row.Name);
    }

    public Module Module { get; }

    public MethodDefinitionHandle Handle { get; }

    public string Name { get; }

    public TypeDef Owner => Module.Type(_row.GetDeclaringType());

    public bool IsStatic => Has(MethodAttributes.Static);

    public bool IsVirtual => Has(MethodAttributes.Virtual);

    public bool IsOverridable => Has(MethodAttributes.Virtual) && !Has(MethodAttributes.Final);

    public bool IsOverride => Has(MethodAttributes.Virtual) && !Has(MethodAttributes.NewSlot);

    public bool IsPublic => (_row.Attributes & MethodAttributes.MemberAccessMask) == MethodAttributes.Public;

    public bool IsPrivate => (_row.Attributes & MethodAttributes.MemberAccessMask) == MethodAttributes.Private;

    public bool IsNative =>
        (_row.ImplAttributes & MethodImplAttributes.InternalCall) != 0 || Has(MethodAttributes.PinvokeImpl);

    public bool IsAccessorOrOperator => Has(MethodAttributes.SpecialName) && !Has(MethodAttributes.RTSpecialName);

    public string[] TypeParameters => TypeDef.ParameterNames(Module.Reader, _row.GetGenericParameters());

    public int ParameterCount => Signatures.CountParameters(Module, _row.Signature);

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

    public MethodBodyBlock? Body =>
        _row.RelativeVirtualAddress == 0 ? null : Module.Image!.GetMethodBody(_row.RelativeVirtualAddress);

    public List<Instruction> Code => _code ??= Body is { } body ? Instruction.Decode(body.GetILReader()) : [];

    /// <summary>The return type, then the parameters' types.</summary>
    public RuntimeType[] Signature(RuntimeType[] typeArguments, RuntimeType[] methodArguments) =>
        new Signatures(Module, typeArguments, methodArguments).Method(_row.Signature);

    /// <summary>The parameter's row, or a nil handle for one that the compiler added without a name.</summary>
    public ParameterHandle Parameter(int index)
    {
        foreach (var handle in _row.GetParameters())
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

    public MethodSymbols SymbolsFrom(Symbols? pdb) =>
        _symbols = _symbols != null && _symbols.Pdb == pdb ? _symbols : new(this, pdb);

    private bool Has(MethodAttributes flag) => (_row.Attributes & flag) != 0;
}
