namespace Flightdeck.Adapter.Control;

/// <summary>What a call returned. Reading a struct for the first time puts it back into the program.</summary>
internal sealed record Returned(string Name, Lazy<Value> Value);

/// <summary>
/// Collects what the calls in a step return. The runtime gives a result only at the instruction after its call,
/// so each call gets a trap there for the length of the step.
/// </summary>
internal sealed class ReturnValues(Debuggee debuggee)
{
    // Recursion and other threads hit the same traps. After this many hits, losing the value is better than slowing the
    // step.
    private const int MaxStrayHits = 50;

    // A span's items are copied, and must fit in an array that is not a large object.
    private const int MaxSpanBytes = 64_000;

    private readonly List<Trap> _traps = [];
    private readonly List<CorValue> _handles = [];

    /// <summary>The results in the order in which the calls returned, under the names of their methods.</summary>
    public List<Returned> Values { get; } = [];

    public int ThreadId { get; private set; }

    /// <summary>Watches the calls that are left in a frame's statement.</summary>
    public void Watch(Frame frame)
    {
        foreach (var call in frame.Method!.Module.IsOptimised ? [] : CallSite.Ahead(frame))
        {
            if (call.Instruction.Code == System.Reflection.Metadata.ILOpCode.Newobj
                || call.Callee.ReturnType.Kind == ElementKind.Void)
            {
                continue;
            }
            var code = frame.Cor.NativeCode;
            nint home = frame.Cor.StackAddress;
            if (!_traps.Exists(trap =>
                trap.Owner is Watched other && other.Frame == home && other.Call.Instruction == call.Instruction)
                && Locate(code, call, out var slot) is >= 0 and var offset)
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
                Values.Add(new(watched.Call.Name, new(Read(thread, frame, watched))));
                ThreadId = thread.Id;
            }
        }
        catch (DebugException failure)
        {
            Values.Add(new(watched.Call.Name, new(() => throw failure)));
            ThreadId = thread.Id;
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
    private int Locate(CorCode code, CallSite call, out ResultSlot? slot)
    {
        slot = null;
        if (!ResultSlot.IsNeeded(call.Callee.ReturnType))
        {
            return code.ReturnValueOffset(call.Instruction.Offset);
        }
        int end = code.NativeOffset(call.Instruction.Next, out int start);
        slot = end <= start ? null : ResultSlot.Find(debuggee.Process.Read(code.Address + start, end - start));
        return slot == null ? -1 : start + slot.ReadyAt;
    }

    /// <summary>Copies what is needed of a result now, and returns a function that makes a value of it later.</summary>
    private Func<Value> Read(DebugThread thread, CorFrame frame, Watched watched)
    {
        var type = watched.Call.Callee.ReturnType;
        if (watched.Slot == null)
        {
            var result = frame.ReturnValue(watched.Call.Instruction.Offset);
            var value = new Value(thread, type, () => result).Detached(Own);
            return () => value;
        }
        nint address = watched.Slot.Address(debuggee.Process, thread);
        if (address == 0 || (type.IsRefStruct && !Spans.IsSpan(type)))
        {
            throw new DebugException($"The {type.Name} is gone by the end of the step. Assign it to a variable to see it.");
        }
        if (Scalars.IsScalar(type))
        {
            object scalar = Scalars.FromBytes(type.Underlying, debuggee.Process.Read(address, Scalars.SizeOf(type)));
            return () => Value.Constant(thread, type, scalar);
        }
        if (Spans.IsSpan(type))
        {
            return ReadSpan(thread, type.Arguments[0], debuggee.Process.Read(address, nint.Size + sizeof(int)));
        }
        var copy = new StructCopy(thread, type, address, 1, Own);
        return () => copy.ToArray().Detached(Own).Element(0).AsResult();
    }

    /// <summary>A span is a reference followed by a length. Its items are shown as an array, or as a string.</summary>
    private Func<Value> ReadSpan(DebugThread thread, RuntimeType item, byte[] span)
    {
        nint start = (nint)BitConverter.ToInt64(span);
        int length = BitConverter.ToInt32(span, nint.Size);
        if ((long)length * StructCopy.MaxSize(item) > MaxSpanBytes)
        {
            throw new DebugException(
                $"The span's {length} items are too many to keep. Assign it to a variable to see them.");
        }
        if (item.Kind == ElementKind.Char)
        {
            string text = System.Text.Encoding.Unicode.GetString(debuggee.Process.Read(start, length * sizeof(char)));
            return () => Value.Constant(thread, debuggee.Modules[ElementKind.String], text);
        }
        var copy = new StructCopy(thread, item, start, length, Own);
        return () => copy.ToArray().Detached(Own);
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

        public ResultSlot? Slot { get; init; }

        public int StrayHits { get; set; }
    }
}
