using Flightdeck.Adapter.Editing;

namespace Flightdeck.Adapter.Engine;

/// <summary>
/// One debugged process: its modules, threads and traps, and whether it is held.
/// It does the bookkeeping for every event, and queues those that may stop the program in <see cref="Halts"/>.
/// </summary>
internal sealed class Debuggee(Mailbox mailbox, Options options)
{
    // A callback that is already queued follows a Continue at once. This limit matters only if the runtime has died.
    private const int QueuedEventMilliseconds = 5000;

    private readonly List<Trap> _traps = [];
    private readonly List<CorValue> _handles = [];
    private CorProcess? _process;
    private Rescuer? _rescuer;
    private SourceFinder? _sources;
    private LibrarySource? _libraries;
    private ModuleEditor? _editor;

    public event Action<Module, bool>? ModuleChanged;

    /// <summary>A module has been given symbols after it loaded.</summary>
    public event Action<Module>? SymbolsChanged;

    public event Action<int, bool>? ThreadChanged;

    public event Action<string>? Logged;

    /// <summary>A thread is about to run an offset of a method's code that an edit has replaced.</summary>
    public event Action<DebugThread, MethodDef, int>? RemapOffered;

    public Options Options { get; } = options;

    public ModuleSet Modules { get; } = new() { JustMyCode = options.JustMyCode };

    public SourceFinder Sources => _sources ??= new(Options, Modules);

    public LibrarySource Libraries => _libraries ??= new(this);

    public ModuleEditor Editor => _editor ??= new(Modules);

    public List<DebugThread> Threads { get; } = [];

    public List<Halt> Halts { get; } = [];

    public CorProcess Process => _process ?? throw new DebugException("The program has not started.");

    /// <summary>A launched program's end is reported with its exit code by whoever launched it.</summary>
    public bool WasLaunched { get; init; }

    public bool IsHeld { get; private set; }

    public bool HasEnded { get; private set; }

    public int? ExitCode { get; private set; }

    /// <summary>
    /// Counts the times that the process has run. Frames and values from an earlier epoch must be found again.
    /// </summary>
    public int Epoch { get; private set; }

    /// <summary>The thread that is running an evaluation. Its breakpoints and exceptions are ignored.</summary>
    public DebugThread? Evaluating { get; set; }

    /// <summary>The methods that had to be aborted when they ran unasked, each with the reason.</summary>
    public Dictionary<object, string> AbortedCalls { get; } = [];

    public Urgency Waiting => mailbox.Waiting;

    public Rescuer Rescuer => _rescuer ??= new(this);

    public DebugThread Thread(int id) =>
        Threads.Find(thread => thread.Id == id) ?? throw new DebugException($"There is no thread {id}.");

    /// <summary>
    /// Takes in an event and all others that happened at the same moment, so that they are judged together.
    /// </summary>
    public void Receive(DebugEvent debugEvent)
    {
        bool wasHeld = IsHeld;
        Accept(debugEvent);
        while (!wasHeld && IsHeld && Halts.Count > 0 && Process.HasQueuedCallbacks)
        {
            Run();
            if (NextEvent(Environment.TickCount64 + QueuedEventMilliseconds) == null)
            {
                Hold();
                return;
            }
        }
    }

    /// <summary>Waits for one event and takes it in.</summary>
    public DebugEvent? NextEvent(long deadline)
    {
        var debugEvent = mailbox.TakeEvent(deadline);
        if (debugEvent != null)
        {
            Accept(debugEvent);
        }
        return debugEvent;
    }

    /// <summary>Suspends the process if it is running. Returns false if there is no process to suspend.</summary>
    public bool Hold() => IsHeld = !HasEnded && (IsHeld || (_process?.TryStop() ?? false));

    /// <summary>Lets the process run without ending the stop, as an evaluation must.</summary>
    public void Run()
    {
        Epoch++;
        IsHeld = false;
        Process.Continue();
    }

    public void Resume()
    {
        FreeHandles();
        ComObject.ReleaseTransient();
        Run();
    }

    /// <summary>Tells frames and values that they are out of date, although the process has not run.</summary>
    public void Invalidate() => Epoch++;

    /// <summary>Keeps a handle until the program resumes.</summary>
    public CorValue Track(CorValue handle)
    {
        _handles.Add(handle);
        return handle;
    }

    public void UseSymbols(Module module, Symbols symbols)
    {
        module.Use(symbols);
        AllowSteps(module);
        SymbolsChanged?.Invoke(module);
    }

    /// <summary>Tells the runtime that steps may end in a module, if they may.</summary>
    public void AllowSteps(Module module)
    {
        if (module.IsSteppable && Hold())
        {
            module.Cor.TryMarkAsUserCode();
        }
    }

    public Trap SetTrap(MethodDef method, int offset, object owner) =>
        SetTrap(method.Cor.ILCode, method.Module, offset, owner);

    public Trap SetTrap(CorCode code, Module module, int offset, object owner)
    {
        _traps.Add(new Trap(code.CreateBreakpoint(offset), owner, module));
        return _traps[^1];
    }

    /// <summary>The traps of the breakpoints on a statement.</summary>
    public List<Trap> TrapsAt(Statement statement) =>
        _traps.FindAll(trap => trap.Statement?.Method == statement.Method && trap.Statement.Offset == statement.Offset);

    public void Remove(Trap trap)
    {
        if (trap.IsSet && Hold())
        {
            trap.Cor.Deactivate();
        }
        trap.Cor.Dispose();
        _traps.Remove(trap);
    }

    public void Detach()
    {
        FinishAttaching();
        if (Hold())
        {
            new List<Trap>(_traps).ForEach(Remove);
            FreeHandles();
            _rescuer?.Release();
            Process.TryDetach();
        }
        End(null);
    }

    public void End(int? exitCode)
    {
        HasEnded = true;
        IsHeld = false;
        ExitCode = exitCode;
    }

    /// <summary>A request can overtake the events of an attach. A runtime that is left amid them stays suspended.</summary>
    private void FinishAttaching()
    {
        long deadline = Environment.TickCount64 + QueuedEventMilliseconds;
        while (!WasLaunched && !HasEnded && (Modules.All.Count == 0 || Hold() && Process.HasQueuedCallbacks && Halts.Count == 0))
        {
            if (IsHeld)
            {
                Run();
            }
            if (NextEvent(deadline) == null)
            {
                return;
            }
        }
    }

    private void FreeHandles()
    {
        _handles.ForEach(handle => handle.FreeHandle());
        _handles.Clear();
    }

    private void Accept(DebugEvent debugEvent)
    {
        if (HasEnded || debugEvent.Kind is EventKind.ProcessExited or EventKind.ProgramEnded)
        {
            if (debugEvent.Kind == EventKind.ProgramEnded || !WasLaunched)
            {
                End(WasLaunched ? debugEvent.Detail : null);
            }
            return;
        }
        bool wasHeld = IsHeld;
        IsHeld = true;
        try
        {
            Note(debugEvent, debugEvent.Thread == 0 ? null : new CorThread(debugEvent.Thread));
        }
        catch (CorException)
        {
            // The process has just died, and the next event reports its end.
        }
        finally
        {
            debugEvent.Answered?.Set();
            // An event that crossed with our own Stop holds the process a second time.
            if (wasHeld)
            {
                Process.Continue();
            }
        }
    }

    private void Note(DebugEvent debugEvent, CorThread? thread)
    {
        switch (debugEvent.Kind)
        {
            case EventKind.ProcessCreated:
                _process = ComObject.Keep(new CorProcess(debugEvent.Subject));
                _process.EnableLogMessages();
                break;
            case EventKind.ModuleLoaded:
                Load(new CorModule(debugEvent.Subject));
                break;
            case EventKind.ModuleUnloaded when Modules.Of(new CorModule(debugEvent.Subject)) is { } module:
                Modules.All.Remove(module);
                ModuleChanged?.Invoke(module, false);
                break;
            case EventKind.SymbolsGiven
                when Modules.Of(new CorModule(debugEvent.Subject)) is { Image: not null, IsExpression: false } module:
                if (Symbols.FromBytes(module, debugEvent.Content!, SymbolOrigin.Build) is { } symbols)
                {
                    UseSymbols(module, symbols);
                }
                break;
            case EventKind.ThreadCreated:
                Add(thread!);
                if (Evaluating != null)
                {
                    // The thread may have been suspended with the others before the adapter heard of it, at a point
                    // that is not safe.
                    thread!.Suspend(false);
                }
                break;
            case EventKind.ThreadExited when Threads.Find(known => known.Cor.Pointer == thread!.Pointer) is { } gone:
                Threads.Remove(gone);
                Halts.RemoveAll(halt => halt.ThreadId == gone.Id);
                gone.Cor.Dispose();
                ThreadChanged?.Invoke(gone.Id, false);
                break;
            case EventKind.RemapOffered when Modules.MethodOf(new CorFunction(debugEvent.Subject)) is { } old:
                RemapOffered?.Invoke(Add(thread!), old, debugEvent.Offset);
                break;
            case EventKind.Interrupted:
                Process.EndAsInterrupted();
                break;
            case EventKind.LogMessage:
                Logged?.Invoke(debugEvent.Text!);
                break;
            case EventKind.Breakpoint or EventKind.StepComplete or EventKind.Break or EventKind.Exception or EventKind.Remapped:
                var subject = new ComObject(debugEvent.Subject);
                if (Add(thread!) is var halted && halted != Evaluating && Threads.Contains(halted))
                {
                    Queue(halted, ToHalt(debugEvent, halted.Id, subject));
                }
                break;
            case EventKind.EvalComplete or EventKind.EvalException:
                _ = new ComObject(debugEvent.Subject);
                Add(thread!).StuckAt = null;
                break;
        }
    }

    private void Queue(DebugThread halted, Halt halt)
    {
        halted.MayBeStarting = false;
        // A guard watches only the evaluating thread, which may well be waiting for this one.
        if (halt.Trap?.Owner is DepthGuard)
        {
            return;
        }
        Halts.Add(halt);
        if (Evaluating != null)
        {
            // The thread was left running because it was new, and must now wait here until its halt is judged.
            halted.Cor.Suspend(true);
        }
    }

    private DebugThread Add(CorThread cor)
    {
        var thread = Threads.Find(known => known.Cor.Pointer == cor.Pointer);
        if (thread == null)
        {
            thread = new DebugThread(this, cor);
            if (_rescuer?.Claims(thread) != true)
            {
                Threads.Add(thread);
                ThreadChanged?.Invoke(thread.Id, true);
            }
        }
        return thread;
    }

    private void Load(CorModule cor)
    {
        if (Modules.Of(cor) != null)
        {
            return;
        }
        var module = Modules.Add(cor);
        if (module == Modules.Core)
        {
            ThreadEntries.LeaveToJit(cor);
        }
        if (!module.IsFramework)
        {
            module.LoadSymbols();
        }
        Libraries.Prepare(module);
        // Symbols may come later, but optimisation can be turned off only now.
        if (!Options.JustMyCode && (module.Symbols != null || Libraries.MayGetSymbols(module) || cor.IsInMemory))
        {
            module.DisableOptimisation();
        }
        module.IsEditable = Options.AllowsEdits && module is { IsUserCode: true, IsBuiltForDebugging: true }
            && cor.TryAllowEdits();
        if (module.IsExpression && Modules.EditCount > 0)
        {
            // The runtime finds a field that an edit has added only for a module that is editable itself.
            cor.TryAllowEdits();
        }
        AllowSteps(module);
        _editor?.CatchUp(module);
        ModuleChanged?.Invoke(module, true);
    }

    private Halt ToHalt(DebugEvent debugEvent, int threadId, ComObject subject)
    {
        if (debugEvent.Kind == EventKind.Breakpoint)
        {
            nint breakpoint = subject.As(Iid.FunctionBreakpoint).Pointer;
            return new(debugEvent.Kind, threadId) { Trap = _traps.Find(trap => trap.Cor.Pointer == breakpoint) };
        }
        // The frame is valid only during this callback.
        var handler = debugEvent is { Kind: EventKind.Exception, Detail: (int)ExceptionStage.HandlerFound }
            ? CorFrame.From(subject)
            : null;
        return new(debugEvent.Kind, threadId)
        {
            Stepper = subject.Pointer,
            Detail = debugEvent.Detail,
            Handler = handler == null ? null : Modules.MethodOf(handler.Function),
            HandlerOffset = debugEvent.Offset,
            HandlerFrame = handler?.StackAddress ?? 0,
        };
    }
}
