using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Flightdeck.Tracer.Hook;

/// <summary>A record starts with a word that has its kind in the low five bits. internal/recording/records.go has the rest.</summary>
internal enum EventKind
{
    Step = 1,
    Store,
    Field,
    Element,
    ElementSeen,
    Stamp,
    Enter,
    Focus,
    Exit,
    Done,
    Snapshot,
    Same,
    Opaque,
    Lent,
    Throw,
    Request,
}

/// <summary>One running method. Frames are used again by later calls at the same depth.</summary>
[CompilerGenerated]
internal sealed class Frame(Track track, int depth)
{
    public readonly Track Track = track;
    public readonly int Depth = depth;
    public readonly List<(object Target, int Index)> Lent = [];
    public Frame? Caller;
    public long Call, Method;
    public bool HasLent, IsResumed, HasReturned;
}

/// <summary>Writes the records of one thread.</summary>
[CompilerGenerated]
internal sealed unsafe class Track
{
    public const int KindBits = 5;

    private const int StampWords = 3, FocusWords = 5;

    private static readonly PropertyInfo? s_systemThread = typeof(Thread).GetProperty("CurrentOSThreadId", BindingFlags.Static | BindingFlags.NonPublic);

    private readonly long* _clock = &Ring.Header->Clock;
    private readonly int _thread = s_systemThread?.GetValue(null) is ulong id ? (int)id : Environment.CurrentManagedThreadId;
    private readonly List<Frame> _frames = [];
    private readonly bool _discards;
    private ChunkHeader* _chunk, _private;
    private int* _at, _end;
    private long _seen = -1, _stamp;
    private int _depth;
    private Track? _spare;

    public Track(bool discards) => (_discards, Values) = (discards, new ValueWriter(this));

    ~Track()
    {
        if (_chunk != _private)
        {
            Ring.Release(_chunk, _stamp);
        }
        NativeMemory.Free(_private);
    }

    public ValueWriter Values { get; }

    public Frame? Current { get; private set; }

    /// <summary>The runtime may call the program from inside a probe, as when it loads an assembly. Such code is not recorded.</summary>
    public Track Free => Values.IsBusy ? (_spare ??= new Track(discards: true)).Free : this;

    public static int Head(EventKind kind, int operand = 0) => (int)kind | (operand << KindBits);

    /// <summary>Gives room for a record, which counts once <see cref="Commit"/> is called.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int* Reserve(int words)
    {
        if (_at + words > _end || *_clock != _seen)
        {
            Follow(words);
        }
        return _at;
    }

    /// <summary>Gives room for a record that keeps the last stamp, even if other threads have gone on since.</summary>
    public int* ReserveStamped(int words)
    {
        if (_at + words > _end)
        {
            NextChunk(_stamp);
        }
        return _at;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Commit(int words)
    {
        int* end = _at + words;
        _at = end;
        Volatile.Write(ref _chunk->Used, (int)((byte*)end - (byte*)_chunk));
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Write(int head)
    {
        *Reserve(1) = head;
        Commit(1);
    }

    /// <summary>Puts the next records after all that other threads have written, and before all that they will write.</summary>
    public long Tick()
    {
        ReserveStamped(StampWords);
        _seen = Interlocked.Add(ref *_clock, 2);
        WriteStamp(_seen);
        return _seen;
    }

    /// <summary>Starts a call, or resumes the one that is given.</summary>
    public Frame Enter(long method, long resumed)
    {
        if (_depth == _frames.Count)
        {
            _frames.Add(new Frame(this, _depth));
        }
        var frame = _frames[_depth++];
        long stamp = Tick();
        (frame.Caller, frame.Method, frame.Call) = (Current, method, resumed == 0 ? stamp : resumed);
        (frame.IsResumed, frame.HasReturned) = (resumed != 0, false);
        WriteCall(Head(EventKind.Enter, (resumed == 0 ? 0 : 1) | (Ring.Header->Evaluating == _thread ? 2 : 0)), frame);
        return Current = frame;
    }

    public void Exit(Frame frame)
    {
        Focus(frame);
        Write(Head(EventKind.Exit, frame.HasReturned ? 0 : 1));
        _depth = frame.Depth;
        Focus(frame.Caller);
    }

    /// <summary>Says which call the next records belong to.</summary>
    public void Focus(Frame? frame)
    {
        if (Current != frame)
        {
            Current = frame;
            WriteCall(Head(EventKind.Focus), frame);
        }
    }

    private void WriteCall(int head, Frame? frame)
    {
        int* record = ReserveStamped(FocusWords);
        record[0] = head;
        Unsafe.WriteUnaligned(record + 1, frame?.Call ?? 0);
        Unsafe.WriteUnaligned(record + 3, frame?.Method ?? 0);
        Commit(FocusWords);
    }

    private void WriteStamp(long stamp)
    {
        _stamp = stamp;
        _at[0] = Head(EventKind.Stamp);
        Unsafe.WriteUnaligned(_at + 1, stamp);
        Commit(StampWords);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void Follow(int words)
    {
        if (_at + StampWords + words > _end)
        {
            // A new stamp lets the reader tell this chunk's events from those of a chunk that has been overwritten.
            _seen = Interlocked.Add(ref *_clock, 2);
            NextChunk(_seen);
        }
        else
        {
            _seen = Volatile.Read(ref *_clock);
            WriteStamp(_seen + 1);
        }
    }

    /// <summary>A chunk starts with a stamp and the running call, so it can be read without those before it.</summary>
    private void NextChunk(long stamp)
    {
        if (_chunk != _private)
        {
            Ring.Release(_chunk, _stamp);
        }
        _chunk = _discards ? null : Ring.Take(_thread);
        if (_chunk == null)
        {
            _chunk = _private = _private != null ? _private : (ChunkHeader*)NativeMemory.Alloc(Ring.ChunkSize);
        }
        _at = (int*)(_chunk + 1);
        _end = (int*)((byte*)_chunk + Ring.ChunkSize);
        WriteStamp(stamp);
        WriteCall(Head(EventKind.Focus), Current);
    }
}
