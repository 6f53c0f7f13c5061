namespace Flightdeck.Adapter.Interop;

/// <summary>ICorDebugValue and the interfaces that refine it.</summary>
internal sealed unsafe class CorValue(nint pointer) : ComObject(pointer)
{
    private const int StrongHandle = 1;

    public ElementKind Kind => (ElementKind)Get(3);

    public int Size => (int)Get(4);

    public nint Address => Get(5);

    public CorType ExactType => new(As(Iid.Value2).Get(3));

    public bool IsReference => Has(Iid.ReferenceValue);

    public bool IsHandle => Has(Iid.HandleValue);

    /// <summary>Where a reference points.</summary>
    public nint Referent
    {
        get => As(Iid.ReferenceValue).Get(8);
        set => As(Iid.ReferenceValue).Call(9, value);
    }

    /// <summary>The contents of a primitive or a struct.</summary>
    public byte[] Bytes
    {
        get
        {
            byte[] bytes = new byte[Size];
            fixed (byte* start = bytes)
            {
                As(Iid.GenericValue).Call(7, (nint)start);
            }
            return bytes;
        }

        set
        {
            fixed (byte* start = value)
            {
                As(Iid.GenericValue).Call(
                    8, value.Length == Size ? (nint)start : throw new DebugException("The value has the wrong size."));
            }
        }
    }

    public int StringLength => (int)As(Iid.StringValue).Get(9);

    public int Count => (int)As(Iid.ArrayValue).Get(11);

    public int[] Dimensions => PerDimension(12);

    public int[] LowerBounds => PerDimension(14);

    /// <summary>The method that a delegate calls, unless it calls several, or one that has no metadata.</summary>
    public CorFunction? DelegateFunction
    {
        get
        {
            nint function = 0;
            return Query(Iid.DelegateObjectValue) is not 0 and var self
                && new ComObject(self).Try(4, (nint)(&function)) >= 0 && function != 0 ? new(function) : null;
        }
    }

    public CorValue Dereference() => new(As(Iid.ReferenceValue).Get(10));

    public CorValue Unboxed() => Query(Iid.BoxValue) is not 0 and var box ? new(new ComObject(box).Get(9)) : this;

    public CorValue Field(CorClass owner, int token) => new(As(Iid.ObjectValue).Get(8, owner.Pointer, token));

    public CorValue Element(int position) => new(As(Iid.ArrayValue).Get(16, position));

    /// <summary>A handle that follows this heap object through collections, until <see cref="FreeHandle"/>.</summary>
    public CorValue CreateHandle() => new(As(Iid.HeapValue2).Get(3, StrongHandle));

    public void FreeHandle()
    {
        if (Query(Iid.HandleValue) is not 0 and var handle)
        {
            new ComObject(handle).Try(13);
        }
        Dispose();
    }

    public string ReadString(int limit)
    {
        char[] text = new char[Math.Min(StringLength, limit) + 1];
        int length = 0;
        fixed (char* start = text)
        {
            As(Iid.StringValue).Call(10, text.Length, (nint)(&length), (nint)start);
        }
        return new string(text, 0, text.Length - 1);
    }

    private bool Has(Guid id) => Query(id) is not 0 and var other && new ComObject(other).Pointer != 0;

    private int[] PerDimension(int slot)
    {
        var array = As(Iid.ArrayValue);
        int[] numbers = new int[array.Get(10)];
        fixed (int* start = numbers)
        {
            // A vector refuses to give lower bounds; they are zero.
            array.Try(slot, numbers.Length, (nint)start);
        }
        return numbers;
    }
}
