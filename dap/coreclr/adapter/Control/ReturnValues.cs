namespace Flightdeck.Adapter.Control;

/// <summary>
/// Collects what the calls in a step return. The runtime gives a result only at the instruction after its call,
/// so each call gets a trap there for the length of the step.
/// </summary>
internal sealed class ReturnValues(Debuggee debuggee)
{
    // Recursion and other threads hit the same traps. Beyond this, losing the value is better than slowing the step.
    private const int MaxStrayHits = 50;

    private readonly List<Trap> _traps = [];
    private readonly List<CorValue> _handles = [];

    /// <summary>In the order of their return, under the names of their methods.</summary>
    public List<Variable> Values { get; } = [];

    public int ThreadId { get; private set; }

    /// <summary>Watches the calls that are left in a frame's statement.</summary>
    public void Watch(Frame frame)
    {
        foreach (var call in frame.Method!.Module.IsOptimised ? [] : CallSite.Ahead(frame))
        {
            if (call.Instruction.Code == System.Reflection.Metadata.ILOpCode.Newobj || call.Callee.ReturnType.Kind == ElementKind.Void)
            {
                continue;
            }
            var code = frame.Cor.NativeCode;
            nint home = frame.Cor.StackAddress;
            if (!_traps.Exists(trap => trap.Owner is Watched other && other.Frame == home && other.Call.Instruction == call.Instruction)
                && Locate(code, call, out int? slot) is >= 0 and var offset)
            {
                _traps.Add(debuggee.SetTrap(code, frame.Method!.Module, offset, new Watched(call, home) { Slot = slot }));
            }
        }
    }

    public void Hit(Trap trap, DebugThread thread)
    {
        if (trap.Owner is not Watched watched)
        {
            return;
        }
        var frame = thread.Top.Cor;
        if (frame.StackAddress != watched.Frame && ++watched.StrayHits < MaxStrayHits)
        {
            return;
        }
        debuggee.Remove(trap);
        try
        {
            if (frame.StackAddress == watched.Frame)
            {
                Values.Add(new(watched.Call.Name, Read(thread, frame, watched)));
                ThreadId = thread.Id;
            }
        }
        catch (CorException)
        {
            // The runtime does not give every kind of result.
        }
    }

    public void StopWatching()
    {
        _traps.ForEach(debuggee.Remove);
        _traps.Clear();
    }

    public void Clear()
    {
        _handles.ForEach(handle => handle.FreeHandle());
        _handles.Clear();
        Values.Clear();
    }

    /// <summary>The native offset at which a call's result can be read, or -1.</summary>
    private int Locate(CorCode code, CallSite call, out int? slot)
    {
        slot = null;
        if (!ResultSlot.IsNeeded(call.Callee.ReturnType))
        {
            return code.ReturnValueOffset(call.Instruction.Offset);
        }
        int end = code.NativeOffset(call.Instruction.Next, out int start);
        slot = end <= start ? null : ResultSlot.Find(debuggee.Process.Read(code.Address + start, end - start));
        return slot == null ? -1 : end;
    }

    private Value Read(DebugThread thread, CorFrame frame, Watched watched)
    {
        var call = watched.Call;
        var type = call.Callee.ReturnType;
        if (watched.Slot is int slot)
        {
            return Value.Constant(thread, type, Scalars.FromBytes(type.Underlying, debuggee.Process.Read(debuggee.Process.FramePointer(thread.Id) + slot, Scalars.SizeOf(type))));
        }
        var result = frame.ReturnValue(call.Instruction.Offset);
        return new Value(thread, type, () => result).Detached(Own);
    }

    private CorValue Own(CorValue handle)
    {
        _handles.Add(ComObject.Keep(handle));
        return handle;
    }

    private sealed class Watched(CallSite call, nint frame)
    {
        public CallSite Call { get; } = call;

        public nint Frame { get; } = frame;

        public int? Slot { get; init; }

        public int StrayHits { get; set; }
    }
}
