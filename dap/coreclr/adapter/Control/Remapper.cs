using Flightdeck.Adapter.Editing;

namespace Flightdeck.Adapter.Control;

/// <summary>
/// A thread's arrival in the new code of an edited method. InPlace says that the thread has not moved on from the
/// statement at which it was stopped. IsJump says that the user chose the statement. OldFrame is the stack address that
/// the frame had, which new locals change.
/// </summary>
internal sealed record Arrival(DebugThread Thread, Statement Target, nint OldFrame, bool InPlace, bool IsJump);

/// <summary>
/// Answers the runtime's offers to move a frame to its method's new code. It remembers where each frame is to arrive, so
/// that the runner can carry a step over, and need not stop again for the breakpoint that the thread has just left.
/// </summary>
internal sealed class Remapper
{
    private readonly Debuggee _debuggee;
    private readonly Dictionary<DebugThread, Arrival> _arrivals = [];
    private (DebugThread Thread, MethodDef Method, int Offset)? _departure;
    private Statement? _jump;

    public Remapper(Debuggee debuggee)
    {
        _debuggee = debuggee;
        debuggee.RemapOffered += Answer;
    }

    /// <summary>Notes where a stopped thread is, before it runs on.</summary>
    public void Depart(DebugThread thread) => _departure =
        _debuggee.Modules.EditCount > 0 && thread.FrameAt(0) is { Method.Next: not null } top
            ? (thread, top.Method, top.Offset)
            : null;

    /// <summary>Has the thread go to a statement of its method's new code as soon as it runs.</summary>
    public void JumpOnDeparture(Frame top, Statement statement)
    {
        if (Remapping.IsOld(top) || top.Method!.Symbols.PointAt(top.Offset)?.Offset != top.Offset
            || !Remapping.CanEnter(top.Method, statement))
        {
            throw new DebugException("The method still runs its code from before the edit. Step once, and try again.");
        }
        _jump = statement;
    }

    /// <summary>Gives the thread's arrival if one of the halts reports it.</summary>
    public Arrival? Arrived(DebugThread thread, List<Halt> halts) =>
        halts.Exists(halt => halt.Kind == EventKind.Remapped) && _arrivals.Remove(thread, out var arrival) ? arrival : null;

    private void Answer(DebugThread thread, MethodDef old, int offset)
    {
        bool inPlace = _departure == (thread, old, offset);
        var jump = inPlace ? _jump : null;
        if (_departure?.Thread == thread)
        {
            (_departure, _jump) = (null, null);
        }
        nint oldFrame = thread.Top.Cor.StackAddress;
        if (thread != _debuggee.Evaluating && (jump ?? Remapping.Target(old, offset)) is { } target
            && thread.Top.Cor.TryRemap(target.Offset))
        {
            _arrivals[thread] = new(thread, target, oldFrame, inPlace, jump != null);
            _debuggee.Invalidate();
        }
    }
}
