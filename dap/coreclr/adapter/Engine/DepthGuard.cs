namespace Flightdeck.Adapter.Engine;

/// <summary>
/// Counts how deeply one call in the program recurses, because a stack overflow would end the program.
/// It has a breakpoint at the start of each method through which the call may recurse.
/// </summary>
internal sealed class DepthGuard(DebugThread thread, bool isImplicit, List<MethodDef> recursive, List<MethodDef> suspects)
{
    // How deep a recursion may go, unasked and when asked for. Even a small thread's stack holds this many frames.
    private const int ImplicitDepth = 100, AskedDepth = 1000;

    // A level of a recursion through a library takes far more stack, above all when it catches and throws again.
    private const int LibraryWeight = 5;

    // Each entry into a watched method costs a stop. A call that the user asked for runs on freely once it has made
    // this many entries without getting too deep.
    private const int AskedEntries = 2500;

    // A mere suspect is no longer watched once it has been entered this many times in a row without getting deeper.
    private const int SuspectEntries = 50;

    private readonly Dictionary<MethodDef, Watch> _watches = [];

    /// <summary>
    /// The calls of watched methods that have not returned: each one's stack address, and the weight of all so far.
    /// </summary>
    private readonly Stack<(nint Frame, int Weight)> _open = [];
    private int _entries;

    public bool IsNeeded => recursive.Count + suspects.Count > 0;

    public bool IsWatching => _watches.Count > 0;

    public int Depth => _open.Count;

    public bool IsTooDeep => Weight >= (isImplicit ? ImplicitDepth : AskedDepth);

    private int Weight => _open.Count == 0 ? 0 : _open.Peek().Weight;

    public void Start()
    {
        recursive.ForEach(Add);
        suspects.ForEach(Add);
    }

    public void Stop() => new List<MethodDef>(_watches.Keys).ForEach(Remove);

    /// <summary>Notes that the thread has hit a breakpoint, and says whether the call is now too deep.</summary>
    public bool Enter()
    {
        if (thread.FrameAt(0) is not { Method: { } method } top || !_watches.TryGetValue(method, out var watch))
        {
            return false;
        }
        nint frame = top.Cor.StackAddress;
        while (_open.Count > 0 && _open.Peek().Frame <= frame)
        {
            _open.Pop();
        }
        bool isSuspect = !recursive.Contains(method);
        _open.Push((frame, Weight + (isSuspect || Callees.Of(method).HasBlindCall ? LibraryWeight : 1)));
        _entries++;
        watch.ShallowEntries = frame < watch.Deepest ? 0 : watch.ShallowEntries + 1;
        watch.Deepest = Math.Min(watch.Deepest, frame);
        if (_entries == AskedEntries && !isImplicit)
        {
            Stop();
        }
        else if (watch.ShallowEntries == SuspectEntries && isSuspect)
        {
            Remove(method);
        }
        return IsTooDeep;
    }

    private void Add(MethodDef method)
    {
        try
        {
            if (!_watches.ContainsKey(method))
            {
                _watches[method] = new(thread.Debuggee.SetTrap(method, 0, this));
            }
        }
        catch (CorException)
        {
            // Optimised code does not always take a breakpoint.
        }
    }

    private void Remove(MethodDef method)
    {
        thread.Debuggee.Remove(_watches[method].Trap);
        _watches.Remove(method);
    }

    private sealed class Watch(Trap trap)
    {
        public Trap Trap { get; } = trap;

        /// <summary>The lowest stack address at which the method has been entered.</summary>
        public nint Deepest { get; set; } = nint.MaxValue;

        public int ShallowEntries { get; set; }
    }
}
