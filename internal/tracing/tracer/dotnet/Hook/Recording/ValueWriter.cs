using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Flightdeck.Tracer.Hook;

/// <summary>What the recorder remembers about an object for as long as the program keeps it.</summary>
[CompilerGenerated]
internal sealed class Identity(Shape shape)
{
    private static readonly ConditionalWeakTable<object, Identity> s_all = [];
    private static int s_last;

    public readonly int Id = Interlocked.Increment(ref s_last);
    public readonly Shape Shape = shape;

    /// <summary>The hash of the last snapshot, and how many chunks had been taken by then.</summary>
    public long Hash, Written;

    /// <summary>The call whose state the object holds, if it is a state machine.</summary>
    public long Call;

    /// <summary>Whether the ring has no snapshot of the object that will last a good while yet.</summary>
    public unsafe bool IsDue => Written == 0 || Ring.Header->Taken - Written > Ring.Header->Chunks / 4;

    public static Identity Of(object target) => s_all.GetValue(target, static target => new Identity(Shape.OfObject(target)));
}

/// <summary>Copies values and objects into records, straight from their memory.</summary>
[CompilerGenerated]
internal sealed unsafe class ValueWriter(Track track)
{
    private const int MaxItems = 200, MaxSpanItems = 64, MaxCharacters = 4096, MaxInlineCharacters = 24;

    /// <summary>How many objects one probe follows from the value that it was given.</summary>
    private const int MaxReached = 500;

    /// <summary>Once a record has this many words, its further values are unknown. The rest of the buffer is room to end it.</summary>
    private const int MaxWords = 4000, BufferWords = 7000, MaxNesting = 8;

    private readonly int[] _words = new int[BufferWords];
    private readonly List<(object Target, Identity Identity)> _reached = [];
    private int _count;

    /// <summary>Whether a record is being put together.</summary>
    public bool IsBusy { get; private set; }

    /// <summary>Drops an unfinished record, as a debugger leaves one when it aborts an evaluation.</summary>
    public void Abandon()
    {
        _reached.Clear();
        IsBusy = false;
    }

    public ValueWriter Begin(EventKind kind, int operand = 0)
    {
        (IsBusy, _count) = (true, 0);
        return Word(Track.Head(kind, operand));
    }

    public ValueWriter Word(int word)
    {
        _words[_count++] = word;
        return this;
    }

    /// <summary>Writes the id of the object that holds a value.</summary>
    public ValueWriter Holder(object? target) => Word(target == null ? 0 : Reach(target, looksAgain: false).Id);

    /// <summary>Writes the value at an address. With looksAgain, the object there gets a snapshot even if it has one.</summary>
    public ValueWriter Value(ref byte address, Slot slot, bool looksAgain = false, int nesting = 0)
    {
        ref byte at = ref Unsafe.Add(ref address, slot.Offset);
        return (_count > MaxWords || nesting > MaxNesting ? Slot.Unknown : slot.Code) switch
        {
            Slot.Boolean or Slot.Byte => Word(slot.Code).Word(at),
            Slot.SByte => Word(slot.Code).Word((sbyte)at),
            Slot.Char or Slot.UInt16 => Word(slot.Code).Word(Unsafe.ReadUnaligned<ushort>(ref at)),
            Slot.Int16 => Word(slot.Code).Word(Unsafe.ReadUnaligned<short>(ref at)),
            Slot.Int32 or Slot.UInt32 or Slot.Single => Word(slot.Code).Word(Unsafe.ReadUnaligned<int>(ref at)),
            Slot.Int64 or Slot.UInt64 or Slot.Double => Word(slot.Code).Long(Unsafe.ReadUnaligned<long>(ref at)),
            Slot.IntPtr or Slot.UIntPtr => Word(slot.Code).Long(Unsafe.ReadUnaligned<nint>(ref at)),
            Slot.Class => Reference(Unsafe.As<byte, object?>(ref at), looksAgain),
            Slot.ValueType => Struct(ref at, slot.Struct!, nesting),
            _ => Word(Slot.Unknown),
        };
    }

    public ValueWriter Reference(object? target, bool looksAgain)
    {
        if (target == null)
        {
            return Word(Slot.Null);
        }
        if (target is string { Length: <= MaxInlineCharacters } text)
        {
            return Text(text);
        }
        if (target is ValueType && Shape.Of(target.GetType()) is var boxed && (boxed.Kind is ShapeKind.Primitive or ShapeKind.Enum || target is decimal))
        {
            return boxed.Kind == ShapeKind.Primitive ? Value(ref DataOf(target), boxed.Fields[0]) : Struct(ref DataOf(target), boxed, 0);
        }
        var identity = Reach(target, looksAgain && target is not string);
        return Word(Slot.Object).Word(identity.Id).Word(identity.Shape.Id);
    }

    public ValueWriter Text(ReadOnlySpan<char> text)
    {
        Word(Slot.String).Word(text.Length);
        int words = (text.Length + 1) / 2;
        _words[_count + (text.Length / 2)] = 0;
        text.CopyTo(MemoryMarshal.Cast<int, char>(_words.AsSpan(_count, words)));
        _count += words;
        return this;
    }

    /// <summary>Writes one item of an array of one dimension.</summary>
    public ValueWriter Item(Array array, int index)
    {
        var identity = Reach(array, looksAgain: false);
        return Word(identity.Id).Word(index).Value(ref ItemOf(array, identity.Shape, index), identity.Shape.Item);
    }

    /// <summary>Writes the record, and then the snapshots of the objects that it has reached.</summary>
    public void End()
    {
        Flush(track.Reserve(_count));
        WriteSnapshots();
    }

    /// <summary>Writes an object's present state. Returns its id, or 0 if the recorder keeps no state of such an object.</summary>
    public int Look(object target, bool withCollections = false)
    {
        if (target is string or Delegate || Shape.Of(target.GetType()).Kind is ShapeKind.Library or ShapeKind.Primitive or ShapeKind.Enum)
        {
            return 0;
        }
        IsBusy = true;
        var identity = Reach(target, looksAgain: true);
        foreach (var field in withCollections ? identity.Shape.Fields : [])
        {
            if (field.Code == Slot.Class && Unsafe.As<byte, object?>(ref Unsafe.Add(ref DataOf(target), field.Offset)) is System.Collections.IEnumerable held and not string)
            {
                Reach(held, looksAgain: true);
            }
        }
        WriteSnapshots();
        return identity.Id;
    }

    private static ref byte DataOf(object target) => ref Unsafe.As<StrongBox<byte>>(target).Value;

    private static ref byte ItemOf(Array array, Shape shape, int index) =>
        ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(array), (nint)index * shape.ItemSize);

    private static int IntAt(ref byte data, int offset) => Unsafe.As<byte, int>(ref Unsafe.Add(ref data, offset));

    private ValueWriter Long(long value) => Word((int)value).Word((int)(value >> 32));

    private void Flush(int* record)
    {
        _words.AsSpan(0, _count).CopyTo(new Span<int>(record, _count));
        track.Commit(_count);
    }

    private Identity Reach(object target, bool looksAgain)
    {
        var identity = Identity.Of(target);
        if (identity.Shape.Kind != ShapeKind.Library && (looksAgain || identity.IsDue) && _reached.Count < MaxReached)
        {
            if (identity.IsDue)
            {
                (identity.Hash, identity.Written) = (0, Ring.Header->Taken + 1);
            }
            _reached.Add((target, identity));
        }
        return identity;
    }

    private ValueWriter Struct(ref byte data, Shape shape, int nesting)
    {
        int start = Word(shape.Id).Word(0)._count;
        Members(ref data, shape, nesting + 1);
        if (shape.Kind == ShapeKind.Span)
        {
            // A span lies on the stack, so its own address is fixed. Read as a span of bytes, its reference stays tracked.
#pragma warning disable CS8500
            ref byte first = ref MemoryMarshal.GetReference(*(Span<byte>*)Unsafe.AsPointer(ref data));
#pragma warning restore CS8500
            int length = IntAt(ref data, shape.Collection.Count);
            Word(length);
            for (int index = 0; index < Math.Min(length, MaxSpanItems) && _count < MaxWords; index++)
            {
                Value(ref Unsafe.Add(ref first, index * shape.ItemSize), shape.Item, nesting: nesting + 1);
            }
        }
        _words[start - 1] = _count - start;
        return this;
    }

    private void Members(ref byte data, Shape shape, int nesting)
    {
        foreach (var field in shape.Fields)
        {
            Value(ref data, field, nesting: nesting);
        }
    }

    /// <summary>The stamp comes before the reading, so that no snapshot is older than a write that precedes it.</summary>
    private void WriteSnapshots()
    {
        const int HashAt = 2, StateAt = 4;
        if (_reached.Count > 0)
        {
            track.Tick();
        }
        for (int next = 0; next < _reached.Count; next++)
        {
            var (target, identity) = _reached[next];
            Begin(EventKind.Same).Word(identity.Id).Long(0).Word(identity.Shape.Id);
            State(target, identity.Shape);
            ulong hash = 0;
            foreach (int word in _words.AsSpan(StateAt, _count - StateAt))
            {
                hash = (hash + (uint)word + 1) * 0x9E37_79B9_7F4A_7C15;
                hash ^= hash >> 32;
            }
            (_words[HashAt], _words[HashAt + 1]) = ((int)hash, (int)(hash >> 32));
            if (identity.Hash == (long)hash)
            {
                _count = StateAt;
            }
            else
            {
                (_words[0], identity.Hash) = (Track.Head(EventKind.Snapshot, _count), (long)hash);
            }
            Flush(track.ReserveStamped(_count));
        }
        Abandon();
    }

    private void State(object target, Shape shape)
    {
        if (target is string text)
        {
            Word(text.Length).Text(text.AsSpan(0, Math.Min(text.Length, MaxCharacters)));
            return;
        }
        Members(ref DataOf(target), shape, 0);
        if (target is Array whole)
        {
            Word(whole.Length);
            for (int dimension = 0; whole.Rank > 1 && dimension < whole.Rank; dimension++)
            {
                Word(Slot.Int32).Word(whole.GetLength(dimension));
            }
            Items(whole, shape, whole.Length, 0);
        }
        else if (shape.Kind > ShapeKind.Array)
        {
            ref byte data = ref DataOf(target);
            int used = IntAt(ref data, shape.Collection.Count), extra = IntAt(ref data, shape.Extra);
            Word(shape.Kind is ShapeKind.Dictionary or ShapeKind.Set ? used - extra : used);
            // Another thread may be changing the collection, so the count is held to the array that was read.
            if (Unsafe.As<byte, Array?>(ref Unsafe.Add(ref data, shape.Collection.Items)) is { } items)
            {
                Items(items, shape, Math.Min(used, items.Length), shape.Kind == ShapeKind.Queue ? extra : 0);
            }
        }
    }

    private void Items(Array items, Shape shape, int used, int head)
    {
        for (int position = 0, kept = 0; position < Math.Min(used, 16 * MaxItems) && kept < MaxItems && _count < MaxWords; position++)
        {
            int index = shape.Kind == ShapeKind.Stack ? used - 1 - position : (int)((uint)(head + position) % items.Length);
            ref byte item = ref ItemOf(items, shape, index);
            if (shape.Kind is not (ShapeKind.Dictionary or ShapeKind.Set) || IntAt(ref item, shape.Link) >= -1)
            {
                Value(ref item, shape.Item);
                kept++;
            }
        }
    }
}
