using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Flightdeck.Adapter.Expressions;

/// <summary>
/// Interprets methods that only read and compute, which most getters do. That is far quicker than running them,
/// and works on threads where nothing can run. At the first instruction that might do more, it gives up, and
/// since nothing has changed, the method can then be run for real.
/// On the stack, numbers are int, long, float or double; everything else is a <see cref="Value"/>.
/// </summary>
internal sealed class IlInterpreter
{
    // Beyond these limits, running the method is quicker than interpreting it.
    private const int MaxInstructions = 2000;
    private const int MaxDepth = 40;

    private static readonly object s_void = new();

    private readonly DebugThread _thread;
    private readonly BoundMethod _method;
    private readonly Signatures _tokens;
    private readonly object[] _arguments;
    private readonly IlInterpreter _root;
    private readonly IlInterpreter? _caller;
    private readonly int _depth;
    private readonly List<object> _stack = [];
    private readonly List<object?> _locals = [];
    private int _executed, _next;

    private IlInterpreter(DebugThread thread, BoundMethod method, object[] arguments, IlInterpreter? caller)
    {
        _thread = thread;
        _method = method;
        _tokens = new(method.Definition.Module, method.Owner.Arguments, method.TypeArguments);
        _arguments = arguments;
        _caller = caller;
        _root = caller?._root ?? this;
        _depth = (caller?._depth ?? 0) + 1;
    }

    /// <summary>The method's result, or null if it has to be run.</summary>
    public static Value? TryCall(DebugThread thread, BoundMethod method, Value[] arguments)
    {
        try
        {
            object[] loaded = Array.ConvertAll(arguments, IlOperations.Load);
            object? result = Call(thread, method, loaded, isVirtual: true, null);
            return result == null || result == s_void ? null : IlOperations.Store(thread, result, method.ReturnType);
        }
        catch (DebugException failure) when (failure is not EndlessRecursionException)
        {
            return null;
        }
    }

    private static object? Call(
        DebugThread thread, BoundMethod? method, object[] arguments, bool isVirtual, IlInterpreter? caller)
    {
        if (method != null && IlOperations.Intrinsic(thread, method, arguments) is { } known)
        {
            return known;
        }
        if (method is { Definition.IsStatic: false })
        {
            method = arguments[0] is not Value { IsNull: false, IsConstant: false } receiver
                ? null
                : isVirtual ? Members.Override(method, receiver.Actual) : method;
        }
        // The IL of the framework's intrinsics is not the code that really runs.
        if (method == null || method.Definition.Code.Count == 0 || method.ReturnType.Kind == ElementKind.ByRef
            || (method.Definition.Module == method.Owner.Modules.Core
                && Attributes.Has(method.Definition.Module, method.Definition.Handle, "IntrinsicAttribute")))
        {
            return null;
        }
        var interpreter = new IlInterpreter(thread, method, arguments, caller);
        for (var outer = caller; outer != null; outer = outer._caller)
        {
            // Nothing has changed since that call began, so this one would come back to the same place again.
            if (outer._method.Definition == method.Definition && outer._method.Owner == method.Owner
                && method.TypeArguments.Length == 0
                && outer._arguments.Zip(arguments, IlOperations.AreSame).All(same => same))
            {
                throw new EndlessRecursionException(method.Definition);
            }
        }
        return interpreter._depth > MaxDepth ? null : interpreter.Run();
    }

    private object? Run()
    {
        var code = _method.Definition.Code;
        for (int at = 0; _root._executed++ < MaxInstructions;)
        {
            var instruction = code[at];
            if (instruction.Code == ILOpCode.Ret)
            {
                return _stack.Count > 0 ? Pop() : s_void;
            }
            _next = instruction.Next;
            if (!Execute(instruction))
            {
                return null;
            }
            at = _next == instruction.Next ? at + 1 : code.FindIndex(target => target.Offset == _next);
        }
        return null;
    }

    private bool Execute(Instruction instruction)
    {
        int operand = (int)instruction.Operand;
        var modules = _thread.Debuggee.Modules;
        return instruction.Code switch
        {
            ILOpCode.Nop or ILOpCode.Volatile or ILOpCode.Readonly => true,
            ILOpCode.Ldarg => Push(_arguments[operand]),
            ILOpCode.Ldloc => Push(_locals.ElementAtOrDefault(operand)),
            ILOpCode.Ldarga => Push(_arguments[operand] as Value),
            ILOpCode.Ldloca => Push(_locals.ElementAtOrDefault(operand) as Value),
            ILOpCode.Stloc => StoreLocal(operand),
            ILOpCode.Ldnull => Push(Value.Constant(_thread, modules[ElementKind.Object], null)),
            ILOpCode.Ldc_i4 => Push(operand),
            ILOpCode.Ldc_i8 => Push(instruction.Operand),
            ILOpCode.Ldc_r4 => Push(BitConverter.Int32BitsToSingle(operand)),
            ILOpCode.Ldc_r8 => Push(BitConverter.Int64BitsToDouble(instruction.Operand)),
            ILOpCode.Dup => Push(_stack[^1]),
            ILOpCode.Pop => Pop() != null,
            ILOpCode.Br => Branch(operand, true),
            ILOpCode.Brtrue or ILOpCode.Brfalse =>
                Branch(operand, IlOperations.IsTrue(Pop()) == (instruction.Code == ILOpCode.Brtrue)),
            >= ILOpCode.Beq and <= ILOpCode.Blt_un => Binary(instruction.Code) is int holds && Branch(operand, holds != 0),
            (>= ILOpCode.Add and <= ILOpCode.Shr_un) or (>= ILOpCode.Ceq and <= ILOpCode.Clt_un) =>
                Push(Binary(instruction.Code)),
            ILOpCode.Ldfld or ILOpCode.Ldflda => Push(Field(instruction)),
            ILOpCode.Ldsfld => _tokens.FieldOf(instruction.Token) is { } field
                && Statics.Peek(_thread, field) is { } shared && Push(IlOperations.Load(shared)),
            ILOpCode.Ldlen => Pop() is Value { IsNull: false } array && Push(array.Target.Count),
            (>= ILOpCode.Ldelem_i1 and <= ILOpCode.Ldelem_ref) or ILOpCode.Ldelem => Push(Element()),
            ILOpCode.Ldstr => Push(Value.Constant(_thread, modules[ElementKind.String],
                _method.Definition.Module.Reader.GetUserString(MetadataTokens.UserStringHandle(operand)))),
            ILOpCode.Call or ILOpCode.Callvirt or ILOpCode.Newobj => Invoke(instruction),
            _ => _stack.Count > 0 && Push(IlOperations.Unary(instruction.Code, Pop())),
        };
    }

    private bool Push(object? item)
    {
        _stack.Add(item!);
        return item != null;
    }

    private object Pop()
    {
        object top = _stack[^1];
        _stack.RemoveAt(_stack.Count - 1);
        return top;
    }

    private bool StoreLocal(int slot)
    {
        while (_locals.Count <= slot)
        {
            _locals.Add(null);
        }
        _locals[slot] = Pop();
        return true;
    }

    private bool Branch(int target, bool taken)
    {
        _next = taken ? target : _next;
        return true;
    }

    private object? Binary(ILOpCode code)
    {
        object right = Pop();
        return IlOperations.Binary(code, Pop(), right);
    }

    private object? Field(Instruction instruction)
    {
        if (Pop() is not Value { IsNull: false, IsConstant: false } owner
            || _tokens.FieldOf(instruction.Token) is not { } field || field.Type.Kind == ElementKind.ByRef)
        {
            return null;
        }
        // The interpreter only reads through an address, so a struct can stand for its own address. The address of
        // anything else is taken in order to write there.
        return instruction.Code == ILOpCode.Ldfld ? IlOperations.Load(owner.Field(field))
            : field.Type.Kind == ElementKind.Struct && !field.Type.IsEnum ? owner.Field(field)
            : null;
    }

    private object? Element() =>
        Pop() is int index && Pop() is Value { IsNull: false } array && (uint)index < (uint)array.Target.Count
            ? IlOperations.Load(array.Element(index))
            : null;

    private bool Invoke(Instruction instruction)
    {
        if (_tokens.Callee(instruction.Token) is not { } callee)
        {
            return false;
        }
        bool constructs = instruction.Code == ILOpCode.Newobj;
        int count = callee.Definition.ParameterCount + (callee.Definition.IsStatic || constructs ? 0 : 1);
        object[] arguments = _stack.GetRange(_stack.Count - count, count).ToArray();
        _stack.RemoveRange(_stack.Count - count, count);
        object? result = constructs
            ? IlOperations.Construct(_thread, callee, arguments)
            : Call(_thread, callee, arguments, instruction.Code == ILOpCode.Callvirt, this);
        return result == s_void || Push(result);
    }

    /// <summary>
    /// Getters that return themselves or each other are a common slip, which is found here without running them.
    /// </summary>
    private sealed class EndlessRecursionException(MethodDef method)
        : DebugException($"{TypeNames.SourceName(method)} calls itself without end, so it was not run.");
}
