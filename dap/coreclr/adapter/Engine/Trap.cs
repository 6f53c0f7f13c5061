namespace Flightdeck.Adapter.Engine;

/// <summary>A physical breakpoint. Its owner is a user's breakpoint, or a part of a step.</summary>
internal sealed class Trap(CorBreakpoint cor, object owner, Module module)
{
    /// <summary>The statement at which a user's breakpoint has set the trap.</summary>
    public Statement? Statement { get; set; }

    public CorBreakpoint Cor { get; } = cor;

    public object Owner { get; } = owner;

    public Module Module { get; } = module;

    public bool IsSet => Cor.Pointer != 0;
}

/// <summary>An event that may be a reason to stop, waiting for that to be decided.</summary>
internal sealed class Halt(EventKind kind, int threadId)
{
    public EventKind Kind { get; } = kind;

    public int ThreadId { get; } = threadId;

    public Trap? Trap { get; init; }

    public nint Stepper { get; init; }

    public int Detail { get; init; }

    /// <summary>The method that will catch an exception, with its frame's place on the stack.</summary>
    public MethodDef? Handler { get; init; }

    public nint HandlerFrame { get; init; }

    public int HandlerOffset { get; init; }
}
