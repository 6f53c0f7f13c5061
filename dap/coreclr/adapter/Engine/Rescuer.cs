namespace Flightdeck.Adapter.Engine;

/// <summary>
/// Wakes an evaluation that is waiting: in Sleep, on a lock or for a task. On Unix the runtime's abort never does,
/// and only another thread can interrupt one. So before the user's code first runs, a spare thread is started whose
/// whole job is to call Thread.Interrupt, and is suspended before it can. Until it is needed it is aimed at itself,
/// which is harmless if it is ever let go by a detach.
/// </summary>
internal sealed class Rescuer(Debuggee debuggee)
{
    private readonly List<CorValue> _handles = [];
    private Value? _spare, _job;
    private CorThread? _parked;
    private bool _fired, _unavailable;

    public void Prepare(Invoker invoker)
    {
        try
        {
            var type = invoker.Modules.CoreType("System.Threading.Thread");
            var current = invoker.Thread.Managed ?? invoker.Execute(Members.Method(type, "get_CurrentThread"));
            if ((_spare == null || _fired) && !_unavailable)
            {
                Release();
                Start(invoker, type, current);
            }
        }
        catch (DebugException failure) when (failure is not CorException)
        {
            // A trimmed runtime may lack what this needs. Evaluations still work; only one that waits cannot be aborted.
            _unavailable = true;
        }
    }

    /// <summary>Whether a new thread is the spare, which the client is not told about.</summary>
    public bool Claims(DebugThread thread)
    {
        if (_spare == null || thread.Managed?.Address != _spare.Address)
        {
            return false;
        }
        _parked = thread.Cor;
        Park();
        return true;
    }

    /// <summary>Needed again whenever all threads have been let go.</summary>
    public void Park() => _parked?.Suspend(!_fired);

    public void Interrupt(DebugThread victim)
    {
        if (_job != null && !_fired && victim.Cor.IsWaiting && victim.Managed is { } managed)
        {
            _job.Field("_target").Slot.Referent = managed.Address;
            _fired = true;
            Park();
        }
    }

    public void Release()
    {
        _parked?.Suspend(false);
        _parked?.Dispose();
        _handles.ForEach(handle => handle.FreeHandle());
        _handles.Clear();
        (_spare, _job, _parked, _fired) = (null, null, null, false);
    }

    private void Start(Invoker invoker, RuntimeType threadType, Value current)
    {
        var modules = debuggee.Modules;
        Value Constant(ElementKind kind, object value) => Value.Constant(invoker.Thread, modules[kind], value);
        const string Start = "System.Threading.ThreadStart";
        var startType = invoker.Execute(Members.Method(modules.CoreType("System.Type"), "GetType", "string"), Constant(ElementKind.String, Start));
        var create = Members.Method(modules.CoreType("System.Delegate"), "CreateDelegate", "System.Type", "object", "string");
        var job = invoker.Execute(create, startType, current, Constant(ElementKind.String, "Interrupt")).Detached(Own);
        var spare = invoker.Construct(Members.Method(threadType, ".ctor", Start), job).Detached(Own);
        job.Field("_target").Slot.Referent = spare.Address;
        invoker.Execute(Members.Method(threadType, "set_IsBackground", "bool"), spare, Constant(ElementKind.Boolean, true));
        (_job, _spare) = (job, spare);
        invoker.Execute(Members.Method(threadType, "UnsafeStart"), spare);
    }

    private CorValue Own(CorValue handle)
    {
        _handles.Add(ComObject.Keep(handle));
        return handle;
    }
}
