namespace Flightdeck.Adapter.Engine;

/// <summary>How much of the current request's work a waiting request may cut short.</summary>
internal enum Urgency
{
    None,

    /// <summary>The request moves the program, so the values of this stop are no longer wanted.</summary>
    Motion,

    /// <summary>The request ends the program or the session.</summary>
    End,
}

/// <summary>Where other threads leave work for the session thread.</summary>
internal sealed class Mailbox
{
    private readonly object _gate = new();
    private readonly Queue<Work> _work = new();
    private Queue<DebugEvent> _events = new();

    /// <summary>The greatest urgency of the work that is waiting.</summary>
    public Urgency Waiting
    {
        get
        {
            lock (_gate)
            {
                return _work.Count == 0 ? Urgency.None : _work.Max(work => work.Urgency);
            }
        }
    }

    public void Post(Action work, Urgency urgency = Urgency.None)
    {
        lock (_gate)
        {
            _work.Enqueue(new(work, urgency));
            Monitor.Pulse(_gate);
        }
    }

    /// <summary>
    /// Returns the function that delivers a new process's events. The events of earlier processes no longer arrive.
    /// </summary>
    public Action<DebugEvent> Listen()
    {
        var events = new Queue<DebugEvent>();
        lock (_gate)
        {
            _events = events;
        }
        return debugEvent =>
        {
            lock (_gate)
            {
                events.Enqueue(debugEvent);
                Monitor.Pulse(_gate);
            }
        };
    }

    /// <summary>
    /// Waits for an <see cref="Action"/> or a <see cref="DebugEvent"/>. Work goes first, so that a hot breakpoint
    /// cannot starve a pause.
    /// </summary>
    public object Take()
    {
        lock (_gate)
        {
            while (_work.Count == 0 && _events.Count == 0)
            {
                Monitor.Wait(_gate);
            }
            return _work.Count > 0 ? _work.Dequeue().Action : _events.Dequeue();
        }
    }

    /// <summary>The next event, or null once <see cref="Environment.TickCount64"/> reaches the deadline.</summary>
    public DebugEvent? TakeEvent(long deadline)
    {
        lock (_gate)
        {
            while (_events.Count == 0)
            {
                long left = deadline - Environment.TickCount64;
                if (left <= 0)
                {
                    return null;
                }
                Monitor.Wait(_gate, (int)left);
            }
            return _events.Dequeue();
        }
    }

    // This is a class because the framework has precompiled collections only for reference types.
    private sealed record Work(Action Action, Urgency Urgency);
}
