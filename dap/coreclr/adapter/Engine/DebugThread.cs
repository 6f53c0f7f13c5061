namespace Flightdeck.Adapter.Engine;

/// <summary>A managed thread. Its stack is unwound lazily, and again after the process has run.</summary>
internal sealed class DebugThread(Debuggee debuggee, CorThread cor)
{
    private readonly List<CorFrame> _frames = [];
    private CorStackWalk? _walk;
    private int _epoch = -1;

    public Debuggee Debuggee { get; } = debuggee;

    public CorThread Cor { get; } = ComObject.Keep(cor);

    public int Id { get; } = cor.Id;

    /// <summary>The program's own top frame, while an evaluation that could not be aborted is on the stack.</summary>
    public Frame? StuckAt { get; set; }

    /// <summary>The System.Threading.Thread, if the program has had a use for one.</summary>
    public Value? Managed =>
        Cor.Object != null && Value.Of(this, () => Cor.Object!) is { IsNull: false } value ? value : null;

    /// <summary>This is true until the thread has been seen past its first instruction.</summary>
    public bool MayBeStarting { get; set; } = true;

    public Frame Top => FrameAt(0) ?? throw new DebugException("The thread is not running managed code.");

    public string? Name => Managed?.Field("_name").Scalar as string;

    /// <summary>The exception that a library has asked the debugger to stop for, during that stop.</summary>
    public Value? ReportedException { get; set; }

    /// <summary>
    /// The user's frames from which <see cref="ReportedException"/> was thrown. They have left the stack since.
    /// </summary>
    public List<Frame> ThrownAt { get; set; } = [];

    public Value? Exception => ReportedException ?? InFlight;

    public bool HasOverflowed => Exception is { IsNull: false, Actual.Key: "System.StackOverflowException" };

    private Value? InFlight => Cor.CurrentException == null
        ? null
        : Value.Of(this, () => Cor.CurrentException ?? throw new CorException(CorException.Neutered));

    public void RequireFree()
    {
        if (StuckAt != null)
        {
            throw new DebugException(
                "An earlier evaluation is still blocked on this thread. Continue the program to let it finish.");
        }
    }

    /// <summary>The runtime would start a call on a stack that has overflowed, and the call would never end.</summary>
    public void RequireStack()
    {
        if (HasOverflowed)
        {
            throw new NotEvaluatedException(
                "Not evaluated, because code cannot run on a thread whose stack has overflowed.");
        }
    }

    public Frame? FrameAt(int depth) =>
        CorFrameAt(depth) is { } frame
            ? new Frame(this, depth, Debuggee.Modules.MethodOf(frame.Function), frame.Offset)
            : null;

    public IEnumerable<Frame> Frames()
    {
        for (int depth = 0; FrameAt(depth) is { } frame; depth++)
        {
            yield return frame;
        }
    }

    public CorFrame? CorFrameAt(int depth)
    {
        if (_epoch != Debuggee.Epoch)
        {
            _frames.Clear();
            _walk = Cor.Walk();
            _epoch = Debuggee.Epoch;
        }
        while (_frames.Count <= depth && _walk != null)
        {
            if (_walk.Next() is not { } frame)
            {
                _walk = null;
            }
            else if (_frames.Count > 0 || MayBeTop(frame))
            {
                _frames.Add(frame);
            }
        }
        return depth < _frames.Count ? _frames[depth] : null;
    }

    /// <summary>
    /// The frames of a blocked evaluation are not the program's. A call for whose frame the stack had no room has not
    /// begun, and its variables hold nothing yet.
    /// </summary>
    private bool MayBeTop(CorFrame frame) => StuckAt != null
        ? Debuggee.Modules.MethodOf(frame.Function) == StuckAt.Method
        : !(frame.IsInProlog && HasOverflowed);
}
