using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

namespace Flightdeck.Tracer.Hook;

/// <summary>
/// The methods that a recorded program's woven code calls. Each takes the frame that <see cref="Enter"/> has given. A
/// value comes by its address and its type, never as a type argument, so a ref struct needs nothing special.
/// </summary>
public static unsafe class Recorder
{
    private const MethodImplOptions Hot = MethodImplOptions.AggressiveOptimization;

    /// <summary>Nothing lies in the first pages of memory, where the references of some empty spans point.</summary>
    private const int FirstAddress = 1 << 16;

    [ThreadStatic]
    private static Track? t_track;

    /// <summary>Starts a call. The state machine, if there is one, tells which call is resuming.</summary>
    [MethodImpl(Hot)]
    public static object Enter(long method, object? machine)
    {
        var track = (t_track ??= new Track(discards: false)).Free;
        var identity = machine == null ? null : Identity.Of(machine);
        var frame = track.Enter(method, identity?.Call ?? 0);
        if (identity != null)
        {
            identity.Call = frame.Call;
        }
        if (frame.Caller == null && !frame.IsResumed && Probe.Running?.Span is { } span)
        {
            track.Values.Begin(EventKind.Request).Text($"{span.Id} {span.Title}").End();
        }
        return frame;
    }

    /// <summary>Starts a call of a state machine's method. An iterator's object is used again from the state 0.</summary>
    public static object EnterIterator(long method, object machine, int state)
    {
        if (state == 0)
        {
            Identity.Of(machine).Call = 0;
        }
        return Enter(method, machine);
    }

    [MethodImpl(Hot)]
    public static void Returning(object frame) => Unsafe.As<Frame>(frame).HasReturned = true;

    /// <summary>Runs when a method is left, also by an exception.</summary>
    [MethodImpl(Hot)]
    public static void Exit(object frame)
    {
        var left = Unsafe.As<Frame>(frame);
        left.Track.Values.Abandon();
        left.Track.Focus(left);
        TakeBack(left);
        left.Track.Exit(left);
    }

    /// <summary>Runs when an async method has its result or has failed.</summary>
    public static void Done(object frame)
    {
        TakeBack(Unsafe.As<Frame>(frame));
        TrackOf(frame).Write(Track.Head(EventKind.Done));
    }

    /// <summary>Runs at the start of a filter or a handler. A filter runs while the frames above it are still there.</summary>
    public static void Handle(object frame) => TrackOf(frame).Focus(Unsafe.As<Frame>(frame));

    [MethodImpl(Hot)]
    public static void Step(object frame, int statement)
    {
        var running = Unsafe.As<Frame>(frame);
        if (running.HasLent)
        {
            TakeBack(running);
        }
        running.Track.Write(Track.Head(EventKind.Step, statement));
    }

    /// <summary>Notes that code has run which may have changed anything that it could reach.</summary>
    [MethodImpl(Hot)]
    public static void Opaque(object frame) => TrackOf(frame).Write(Track.Head(EventKind.Opaque));

    [MethodImpl(Hot)]
    public static void StoreInt(object frame, int site, int code, int value)
    {
        var track = TrackOf(frame);
        int* record = track.Reserve(3);
        record[0] = Track.Head(EventKind.Store, site);
        record[1] = code;
        record[2] = value;
        track.Commit(3);
    }

    [MethodImpl(Hot)]
    public static void StoreLong(object frame, int site, int code, long value) => StoreWide(TrackOf(frame), site, code, value);

    [MethodImpl(Hot)]
    public static void StoreDouble(object frame, int site, int code, double value) =>
        StoreWide(TrackOf(frame), site, code, BitConverter.DoubleToInt64Bits(value));

    /// <summary>Writes a variable. The code is that of a primitive or of a class.</summary>
    public static void Store(object frame, int site, ref byte address, int code) =>
        Finish(TrackOf(frame).Values.Begin(EventKind.Store, site), ref address, new(0, code, null), looksAgain: true);

    public static void StoreTyped(object frame, int site, ref byte address, RuntimeTypeHandle type) =>
        Finish(TrackOf(frame).Values.Begin(EventKind.Store, site), ref address, SlotOf(type), looksAgain: true);

    /// <summary>Writes a field. A static field has no holder.</summary>
    public static void Field(object frame, int site, object? holder, ref byte address, int code) =>
        Finish(BeginShared(frame, EventKind.Field, site).Holder(holder), ref address, new(0, code, null), looksAgain: false);

    public static void FieldTyped(object frame, int site, object? holder, ref byte address, RuntimeTypeHandle type) =>
        Finish(BeginShared(frame, EventKind.Field, site).Holder(holder), ref address, SlotOf(type), looksAgain: false);

    public static void Element(object frame, int site, object array, nint index) =>
        BeginShared(frame, EventKind.Element, site).Item(Unsafe.As<Array>(array), (int)index).End();

    /// <summary>Writes an object's present state, and that of the collections in its fields.</summary>
    public static void Look(object? target, object frame)
    {
        if (target != null)
        {
            TrackOf(frame).Values.Look(target, withCollections: true);
        }
    }

    /// <summary>
    /// Runs before an object, or the address of one of its fields, goes where no probe sees a write. The object is looked
    /// at now and when the statement is over. With escapes, the address may outlive the statement.
    /// </summary>
    public static void Lend(object? target, object frame, bool escapes)
    {
        var running = Unsafe.As<Frame>(frame);
        if (target != null && running.Track.Values.Look(target) is not 0 and var id)
        {
            running.Track.Values.Begin(EventKind.Lent, escapes ? 1 : 0).Word(id).Word(-1).End();
            running.Lent.Add((target, -1));
            running.HasLent = true;
        }
    }

    /// <summary>Runs once the address of an array's item has been taken.</summary>
    public static void LendItem(object frame, object array, nint index)
    {
        var running = Unsafe.As<Frame>(frame);
        running.Track.Values.Begin(EventKind.Lent).Holder(array).Word((int)index).End();
        running.Lent.Add((array, (int)index));
        running.HasLent = true;
    }

    internal static void Start(string folder, int megabytes)
    {
        try
        {
            Ring.Open(folder, megabytes);
            Shape.Start(folder);
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
        {
            Console.Error.WriteLine("Flightdeck cannot record this process: " + failure.Message);
        }
        AppDomain.CurrentDomain.FirstChanceException += Thrown;
    }

    private static void Thrown(object? sender, FirstChanceExceptionEventArgs thrown)
    {
        if (t_track is { Current: { } frame, Values.IsBusy: false } track)
        {
            TakeBack(frame, keeps: true);
            track.Tick();
            track.Values.Begin(EventKind.Throw).Reference(thrown.Exception, looksAgain: true).End();
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static Track TrackOf(object frame) => Unsafe.As<Frame>(frame).Track;

    private static Slot SlotOf(RuntimeTypeHandle type) => Slot.Of(Type.GetTypeFromHandle(type)!);

    private static ValueWriter BeginShared(object frame, EventKind kind, int site)
    {
        TrackOf(frame).Tick();
        return TrackOf(frame).Values.Begin(kind, site);
    }

    private static void Finish(ValueWriter record, ref byte address, Slot slot, bool looksAgain) =>
        record.Value(ref address, (nuint)Unsafe.AsPointer(ref address) < FirstAddress ? new(0, Slot.Unknown, null) : slot, looksAgain).End();

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static void StoreWide(Track track, int site, int code, long value)
    {
        int* record = track.Reserve(4);
        record[0] = Track.Head(EventKind.Store, site);
        record[1] = code;
        Unsafe.WriteUnaligned(record + 2, value);
        track.Commit(4);
    }

    /// <summary>Looks again at what a statement has lent.</summary>
    private static void TakeBack(Frame frame, bool keeps = false)
    {
        if (!frame.HasLent)
        {
            return;
        }
        foreach (var (target, index) in frame.Lent)
        {
            if (index < 0)
            {
                frame.Track.Values.Look(target);
            }
            else
            {
                BeginShared(frame, EventKind.ElementSeen, 0).Item(Unsafe.As<Array>(target), index).End();
            }
        }
        if (!keeps)
        {
            frame.Lent.Clear();
            frame.HasLent = false;
        }
    }
}
