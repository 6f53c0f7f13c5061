using Flightdeck.Adapter.Editing;

namespace Flightdeck.Adapter.Requests;

/// <summary>
/// The requests by which Flightdeck puts an edit into the program. The program is held from the first request to the last,
/// so the statements that the compiler was told of are still the running ones when its deltas arrive.
/// </summary>
internal sealed class EditRequests(Session session)
{
    // The runtime takes minutes to walk a stack that has overflowed.
    private const int MaxFrames = 2000;

    /// <summary>The frames of all threads, from when the program was held.</summary>
    private List<Frame> _running = [];

    /// <summary>Says which statements are running, and which modules can be edited.</summary>
    public Json Begin(Json arguments)
    {
        var runner = session.Running;
        var debuggee = runner.Debuggee;
        bool isHeld = (runner.Stop != null || !arguments.Flag("only_if_stopped")) && debuggee.Threads.Count > 0
            && debuggee.Hold();
        runner.IsHeldForEdit = arguments.Flag("hold");
        _running = isHeld ? RunningFrames().ToList() : [];
        if (isHeld && arguments.Flag("rehearse"))
        {
            debuggee.Editor.Rehearse();
        }
        return new()
        {
            ["stopped"] = runner.Stop != null,
            ["statements"] = _running.Select(Remapping.Describe).OfType<Json>().ToList(),
            ["assemblies"] = debuggee.Modules.All.Where(module => module.IsEditable && !module.Cor.IsInMemory)
                .Select(module => module.Cor.Name).ToList(),
        };
    }

    public Json Apply(Json arguments)
    {
        var debuggee = session.Running.Debuggee;
        if (!debuggee.Hold())
        {
            throw new DebugException("The program has not started.");
        }
        try
        {
            debuggee.Editor.Apply(
                arguments.List<Json>("updates").ConvertAll(update => new Delta(update)), arguments.List<string>("files"));
        }
        catch (HalfAppliedException failure)
        {
            return new() { ["damage"] = failure.Message };
        }
        debuggee.Invalidate();
        var old = _running.Where(Remapping.IsOld).Select(frame => frame.Method!).Distinct().ToList();
        session.Breakpoints.Rebind(old);
        return new() { ["old_code"] = old.ConvertAll(method => TypeNames.Method(method)) };
    }

    public Json? End()
    {
        var runner = session.Running;
        runner.IsHeldForEdit = false;
        if (runner.Stop != null)
        {
            session.AfterResponse(() =>
                session.Client.Event("invalidated", new() { ["areas"] = new List<string> { "stacks", "variables" } }));
        }
        return null;
    }

    private static List<Frame> FramesOf(DebugThread thread)
    {
        try
        {
            return thread.Frames().Take(MaxFrames).ToList();
        }
        catch (CorException)
        {
            // The thread is starting or ending.
            return [];
        }
    }

    private IEnumerable<Frame> RunningFrames() => session.Running.Debuggee.Threads.SelectMany(FramesOf);
}
