using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Engine;

/// <summary>
/// Wakes an evaluation that is waiting in Sleep, on a lock or for a task. On Unix the runtime's abort does not end a
/// wait, and only another thread can interrupt one. So before the user's code first runs, the adapter starts a spare
/// thread whose only job is to call Thread.Interrupt, and suspends the thread before it can make that call. Until the
/// spare is needed, the call is aimed at the spare itself, which is harmless if a detach ever lets the spare go.
/// </summary>
internal sealed class Rescuer(Debuggee debuggee)
{
    // Each look gives the spare a millisecond to reach its gate.
    private const int MaxLooks = 3000;
    private const string Job = "System.Threading.ThreadStart";

    private readonly List<CorValue> _handles = [];
    private Value? _spare, _interrupt;
    private CorThread? _thread;
    private bool _ready, _unavailable;
    private nint _yield;

    /// <summary>The invoker must leave other threads alone, or it would suspend the spare too early.</summary>
    public void Prepare(Invoker invoker)
    {
        if (_unavailable || (_ready && invoker.Thread.Managed != null))
        {
            return;
        }
        SuspendOthers(invoker.Thread, true);
        try
        {
            // This also gives the thread the managed object that an interrupt needs.
            var current = invoker.Execute(
                Members.Method(invoker.Modules.CoreType("System.Threading.Thread"), "get_CurrentThread"));
            if (!_ready)
            {
                Release();
                Start(invoker, current);
            }
        }
        catch (DebugException failure) when (failure is not CorException)
        {
            // A trimmed runtime may lack what the spare needs. Evaluations still work, but one that waits cannot be
            // aborted.
            _unavailable = true;
        }
        finally
        {
            SuspendOthers(invoker.Thread, false);
        }
    }

    /// <summary>Suspends or resumes every thread but one. A spare that is ready stays suspended.</summary>
    public void SuspendOthers(DebugThread except, bool suspend)
    {
        debuggee.Process.SuspendOthers(except.Cor, suspend);
        if (_ready && !suspend)
        {
            _thread!.Suspend(true);
        }
        // A thread caught at its very first instruction blocks garbage collection for as long as it is suspended.
        foreach (var thread in suspend ? debuggee.Threads.FindAll(thread => thread.MayBeStarting && thread != except) : [])
        {
            thread.MayBeStarting = thread.Cor.IsAtUnsafePoint;
            thread.Cor.Suspend(!thread.MayBeStarting);
        }
    }

    /// <summary>Whether a new thread is the spare, which the client is not told about.</summary>
    public bool Claims(DebugThread thread)
    {
        bool isSpare = _spare != null && thread.Managed?.Address == _spare.Address;
        _thread = isSpare ? thread.Cor : _thread;
        return isSpare;
    }

    /// <summary>
    /// The address of the machine code of Thread.Yield, a harmless method in which a thread meets its abort. It is 0 on
    /// any processor but x64.
    /// </summary>
    public nint YieldAddress(Invoker invoker)
    {
        if (_yield == 0 && RuntimeInformation.ProcessArchitecture == Architecture.X64)
        {
            var method = Members.Method(debuggee.Modules.CoreType("System.Threading.Thread"), "Yield");
            invoker.Execute(method);
            _yield = method.Definition.Cor.NativeCode.Address;
        }
        return _yield;
    }

    public void Interrupt(DebugThread victim)
    {
        if (_ready && victim.Cor.IsWaiting && victim.Managed is { } managed)
        {
            _interrupt!.Field("_target").Slot.Referent = managed.Address;
            _ready = false;
            _thread!.Suspend(false);
        }
    }

    public void Release()
    {
        _thread?.Suspend(false);
        _thread?.Dispose();
        _handles.ForEach(handle => handle.FreeHandle());
        _handles.Clear();
        (_spare, _interrupt, _thread, _ready) = (null, null, null, false);
    }

    /// <summary>
    /// The spare first waits at a gate, and is suspended there before the gate is opened. If it were suspended at its
    /// first instruction, it would not be at a safe point, and would block every garbage collection.
    /// </summary>
    private void Start(Invoker invoker, Value current)
    {
        var modules = debuggee.Modules;
        RuntimeType thread = current.Type;
        RuntimeType delegates = modules.CoreType("System.Delegate");
        RuntimeType gates = modules.CoreType("System.Threading.ManualResetEventSlim");
        Value Constant(ElementKind kind, object value) => Value.Constant(invoker.Thread, modules[kind], value);
        var jobType = invoker.Execute(
            Members.Method(modules.CoreType("System.Type"), "GetType", "string"), Constant(ElementKind.String, Job));
        Value Calling(Value target, string method) =>
            invoker.Execute(Members.Method(delegates, "CreateDelegate", "System.Type", "object", "string"), jobType,
                target, Constant(ElementKind.String, method));

        var gate = invoker.Construct(Members.Method(gates, ".ctor"));
        _interrupt = Calling(current, "Interrupt").Detached(Own);
        var job = invoker.Execute(
            Members.Method(delegates, "Combine", delegates.Name, delegates.Name), Calling(gate, "Wait"), _interrupt);
        _spare = invoker.Construct(Members.Method(thread, ".ctor", Job), job).Detached(Own);
        _interrupt.Field("_target").Slot.Referent = _spare.Address;
        invoker.Execute(Members.Method(thread, "set_IsBackground", "bool"), _spare, Constant(ElementKind.Boolean, true));
        invoker.Execute(Members.Method(thread, "UnsafeStart"), _spare);
        for (int looks = 0; _thread is not { IsWaiting: true }; looks++)
        {
            _ = looks < MaxLooks
                ? invoker.Execute(Members.Method(thread, "Join", "int"), _spare, Constant(ElementKind.Int32, 1))
                : throw new DebugException("The spare thread did not start.");
        }
        _thread.Suspend(true);
        _ready = true;
        invoker.Execute(Members.Method(gates, "Set"), gate);
    }

    private CorValue Own(CorValue handle)
    {
        _handles.Add(ComObject.Keep(handle));
        return handle;
    }
}
