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
    private bool? _isUserCode;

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

    public bool IsOverridable => Has(MethodAttributes.Virtual) && !Has(MethodAttributes.Final);

    public bool IsOverride => Has(MethodAttributes.Virtual) && !Has(MethodAttributes.NewSlot);

    public bool IsPublic => (_row.Attributes & MethodAttributes.MemberAccessMask) == MethodAttributes.Public;

    public bool IsPrivate => (_row.Attributes & MethodAttributes.MemberAccessMask) == MethodAttributes.Private;

    public bool IsNative => (_row.ImplAttributes & MethodImplAttributes.InternalCall) != 0 || Has(MethodAttributes.PinvokeImpl);

    public bool IsAccessorOrOperator => Has(MethodAttributes.SpecialName) && !Has(MethodAttributes.RTSpecialName);

    public string[] TypeParameters => TypeDef.ParameterNames(Module.Reader, _row.GetGenericParameters());

    public int ParameterCount => Signatures.CountParameters(Module, _row.Signature);

    public CorFunction Cor => _cor ??= ComObject.Keep(Module.Cor.Function(MetadataTokens.GetToken(Handle)));

    /// <summary>Empty when the module has no symbols.</summary>
    public MethodSymbols Symbols => _symbols ??= new MethodSymbols(this);

    /// <summary>Whether Just My Code steps through and stops in this method.</summary>
    public bool IsUserCode => _isUserCode ??= Module.IsUserCode && Symbols.HasStatements && !IsMarkedExternal();

    /// <summary>The async method or iterator whose body this is, or else the method itself.</summary>
    public MethodDef Written => Symbols.Kickoff ?? this;

    /// <summary>Where the statements are: the state machine's MoveNext, or else the method itself.</summary>
    public MethodDef Implementation => Module.Symbols?.StateMachineOf(this) ?? this;

    public MethodBodyBlock? Body => _row.RelativeVirtualAddress == 0 ? null : Module.Image!.GetMethodBody(_row.RelativeVirtualAddress);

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

    private bool Has(MethodAttributes flag) => (_row.Attributes & flag) != 0;

    private bool IsMarkedExternal()
    {
        // The compiler itself marks every async method StepThrough, so only the state machine's marks count there.
        bool marked = IsMarked(Handle) || (Written != this && Attributes.Has(Module, Written.Handle, "DebuggerNonUserCodeAttribute"));
        for (var type = Owner; type != null && !marked; type = type.Outer)
        {
            marked = IsMarked(type.Handle);
        }
        return marked;
    }

    private bool IsMarked(EntityHandle owner) =>
        Module.Reader.GetCustomAttributes(owner).Count > 0
        && (Attributes.Has(Module, owner, "DebuggerNonUserCodeAttribute")
            || Attributes.Has(Module, owner, "DebuggerStepThroughAttribute")
            || Attributes.Has(Module, owner, "DebuggerHiddenAttribute"));
}
