namespace Flightdeck.Adapter.Interop;

internal enum EventKind
{
    Ignored,
    ProcessCreated,
    ProcessExited,

    /// <summary>This event is not a callback. The launcher sends it when it has the exit code.</summary>
    ProgramEnded,
    ThreadCreated,
    ThreadExited,
    ModuleLoaded,
    ModuleUnloaded,

    /// <summary>The program has loaded a module from bytes, and given its PDB too.</summary>
    SymbolsGiven,
    Breakpoint,
    StepComplete,
    Break,
    Exception,
    EvalComplete,
    EvalException,
    LogMessage,

    /// <summary>On Windows, the program has left Ctrl+C or Ctrl+Break unanswered, which would end it without a debugger.</summary>
    Interrupted,

    /// <summary>A thread is about to go on in code that an edit has replaced.</summary>
    RemapOffered,

    /// <summary>A thread has arrived in the new code. The runtime passes over any breakpoint at that place.</summary>
    Remapped,
}

/// <summary>CorDebugExceptionCallbackType.</summary>
internal enum ExceptionStage
{
    Thrown = 1,
    ReachedUserCode = 2,
    HandlerFound = 3,
    Unhandled = 4,
}

/// <summary>One callback. It owns a reference to its thread and to its subject, where it has them.</summary>
internal sealed class DebugEvent(EventKind kind, nint thread = 0, nint subject = 0)
{
    public EventKind Kind { get; } = kind;

    public nint Thread { get; } = thread == 0 ? 0 : ComObject.AddRef(thread);

    /// <summary>The process, module, breakpoint, stepper, evaluation, function or frame concerned.</summary>
    public nint Subject { get; } = subject == 0 ? 0 : ComObject.AddRef(subject);

    /// <summary>The step's reason, the exception's stage or the exit code.</summary>
    public int Detail { get; init; }

    /// <summary>If set, the callback returns only once this has been signalled.</summary>
    public ManualResetEventSlim? Answered { get; init; }

    /// <summary>Where in its frame an exception's handler starts, or where old code is about to go on.</summary>
    public int Offset { get; init; }

    public string? Text { get; init; }

    /// <summary>The PDB of <see cref="EventKind.SymbolsGiven"/>.</summary>
    public byte[]? Content { get; init; }
}
