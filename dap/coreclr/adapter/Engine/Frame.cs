using Flightdeck.Adapter.Editing;

namespace Flightdeck.Adapter.Engine;

/// <summary>A call on a thread's stack, or an async method that is waiting for one.</summary>
internal sealed class Frame(DebugThread thread, int depth, MethodDef? method, int offset)
{
    /// <summary>The depth of a frame that is no longer, or not now, on the stack.</summary>
    public const int OffStack = -1;

    private RuntimeType[]? _typeArguments;
    private Scope? _scope;

    public DebugThread Thread { get; } = thread;

    public int Depth { get; } = depth;

    /// <summary>The method, which is null in code that was generated at run time.</summary>
    public MethodDef? Method { get; } = method;

    public int Offset { get; } = offset;

    /// <summary>The state machine of a waiting async method, which holds all that is left of it.</summary>
    public Value? Suspended { get; init; }

    public bool IsUserCode => Method is { IsUserCode: true };

    public bool IsSteppable => Method is { IsSteppable: true };

    public Statement? Statement => Method?.Symbols.StatementAt(Offset);

    /// <summary>The statement with the place that it has in the source now, also if the frame runs old code.</summary>
    public Statement? ShownStatement => Method?.Next == null || Statement == null ? Statement : Remapping.Shown(Statement);

    public CorFrame Cor => (Depth == OffStack ? null : Thread.CorFrameAt(Depth))
        ?? throw new DebugException("The method is no longer on the stack.");

    public Scope Scope => _scope ??= FrameVariables.Read(this);

    /// <summary>The method's owner, with this call's type arguments.</summary>
    public RuntimeType Owner =>
        Suspended?.Actual ?? Method!.Owner.Instantiate(TypeArguments[..Method.Owner.TypeParameters.Length]);

    public RuntimeType[] MethodArguments => Suspended != null ? [] : TypeArguments[Method!.Owner.TypeParameters.Length..];

    /// <summary>What the type parameters in scope stand for, by name.</summary>
    public Dictionary<string, RuntimeType> TypeParameters
    {
        get
        {
            string[] names = [.. Method!.Owner.TypeParameters, .. Method.TypeParameters];
            RuntimeType[] arguments = [.. Owner.Arguments, .. MethodArguments];
            var known = new Dictionary<string, RuntimeType>();
            for (int i = 0; i < names.Length; i++)
            {
                known[names[i]] = arguments[i];
            }
            return known;
        }
    }

    public Signatures Signatures => new(Method!.Module, Owner.Arguments, MethodArguments);

    /// <summary>The object that the method runs on, which may be one that the compiler made.</summary>
    public Value? Receiver =>
        Suspended ?? (Method!.IsStatic || Depth == OffStack ? null : new Value(Thread, Owner, () => Argument(0)));

    private RuntimeType[] TypeArguments => _typeArguments ??= ReadTypeArguments();

    /// <summary>
    /// Before the runtime reads a variable from a register, it walks the whole stack. That takes minutes when the stack
    /// has overflowed, so such a frame's variables are not read then.
    /// </summary>
    private CorFrame Readable => Method!.Module.IsOptimised && Thread.HasOverflowed && Cor.HasVariableInRegister
        ? throw new DebugException("The variables of optimised code cannot be read on a stack that has overflowed.")
        : Cor;

    public CorValue Argument(int index) => Readable.Argument(index);

    public CorValue Local(int slot) => Readable.Local(slot);

    private RuntimeType[] ReadTypeArguments()
    {
        var modules = Thread.Debuggee.Modules;
        string[] names = [.. Method!.Owner.TypeParameters, .. Method.TypeParameters];
        try
        {
            if (names.Length > 0 && Depth != OffStack && Cor.TypeArguments is var given && given.Length == names.Length)
            {
                return Array.ConvertAll(given, modules.TypeOf);
            }
        }
        catch (CorException)
        {
            // Optimised code need not keep its type arguments.
        }
        return Array.ConvertAll(names, name => new RuntimeType(modules, name));
    }
}
