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

    /// <summary>Whether an evaluation that could not be aborted is still on this thread's stack.</summary>
    public bool IsStuck { get; set; }

    public Frame Top => FrameAt(0) ?? throw new DebugException("The thread is not running managed code.");

    public string? Name => Cor.Object is { } thread && Value.Of(this, () => thread) is { IsNull: false } value ? value.Field("_name").Scalar as string : null;

    public Value? Exception => Cor.CurrentException == null ? null : Value.Of(this, () => Cor.CurrentException ?? throw new CorException(CorException.Neutered));

    public Frame? FrameAt(int depth) =>
        CorFrameAt(depth) is { } frame ? new Frame(this, depth, Debuggee.Modules.MethodOf(frame.Function), frame.Offset) : null;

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
            if (_walk.Next() is { } frame)
            {
                _frames.Add(frame);
            }
            else
            {
                _walk = null;
            }
        }
        return depth < _frames.Count ? _frames[depth] : null;
    }
}
