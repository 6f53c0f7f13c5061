namespace Flightdeck.Adapter.Interop;

/// <summary>
/// One reference to an ICorDebug interface, called by its slot in the method table.
/// Most such objects are valid for one stop only, so they are all released when the program resumes,
/// unless <see cref="Keep"/> says otherwise. A released object throws instead of crashing.
/// </summary>
internal unsafe class ComObject : IDisposable
{
    [ThreadStatic]
    private static List<ComObject>? s_transient;

    private bool _kept;

    public ComObject(nint pointer)
    {
        Pointer = pointer;
        (s_transient ??= []).Add(this);
    }

    public nint Pointer { get; private set; }

    public static T Keep<T>(T value)
        where T : ComObject
    {
        value._kept = true;
        return value;
    }

    public static void ReleaseTransient()
    {
        foreach (var item in s_transient ??= [])
        {
            if (!item._kept)
            {
                item.Dispose();
            }
        }
        s_transient.Clear();
    }

    /// <summary>
    /// On 64-bit platforms a callee ignores the arguments that it does not take,
    /// so this one signature serves every method.
    /// </summary>
    public static int Invoke(nint self, int slot, nint a = 0, nint b = 0, nint c = 0, nint d = 0, nint e = 0) =>
        ((delegate* unmanaged<nint, nint, nint, nint, nint, nint, int>)(*(nint**)self)[slot])(self, a, b, c, d, e);

    public static nint AddRef(nint pointer)
    {
        Invoke(pointer, 1);
        return pointer;
    }

    public static nint[] Pointers(ComObject[] objects)
    {
        // The array has one extra item, because some methods refuse a null array even when the count is zero.
        nint[] pointers = new nint[objects.Length + 1];
        for (int i = 0; i < objects.Length; i++)
        {
            pointers[i] = objects[i].Pointer;
        }
        return pointers;
    }

    public void Dispose()
    {
        if (Pointer != 0)
        {
            Invoke(Pointer, 2);
            Pointer = 0;
        }
    }

    public int Try(int slot, nint a = 0, nint b = 0, nint c = 0, nint d = 0, nint e = 0) =>
        Pointer == 0 ? CorException.Neutered : Invoke(Pointer, slot, a, b, c, d, e);

    public void Call(int slot, nint a = 0, nint b = 0, nint c = 0, nint d = 0, nint e = 0) =>
        CorException.Check(Try(slot, a, b, c, d, e));

    /// <summary>Calls a method whose last parameter receives the result.</summary>
    public nint Get(int slot)
    {
        nint result = 0;
        Call(slot, (nint)(&result));
        return result;
    }

    public nint Get(int slot, nint a)
    {
        nint result = 0;
        Call(slot, a, (nint)(&result));
        return result;
    }

    public nint Get(int slot, nint a, nint b)
    {
        nint result = 0;
        Call(slot, a, b, (nint)(&result));
        return result;
    }

    public nint Get(int slot, nint a, nint b, nint c)
    {
        nint result = 0;
        Call(slot, a, b, c, (nint)(&result));
        return result;
    }

    /// <summary>A new reference to another interface of this object, or 0 if it has none.</summary>
    public nint Query(Guid id)
    {
        nint result = 0;
        return Try(0, (nint)(&id), (nint)(&result)) == 0 ? result : 0;
    }

    public ComObject As(Guid id) => new(Get(0, (nint)(&id)));

    /// <summary>Reads all the items of an ICorDebugEnum.</summary>
    public T[] Drain<T>(Func<nint, T> wrap)
    {
        var items = new List<T>();
        nint item = 0;
        int fetched = 0;
        while (Try(7, 1, (nint)(&item), (nint)(&fetched)) >= 0 && fetched == 1)
        {
            items.Add(wrap(item));
        }
        return items.ToArray();
    }
}
