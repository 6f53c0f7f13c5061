namespace Flightdeck.Adapter.Interop;

/// <summary>ICorDebugModule.</summary>
internal sealed unsafe class CorModule(nint pointer) : ComObject(pointer)
{
    private const int MaxPath = 4096;
    private const int DisableOptimisation = 3, AllowEdits = 7;

    public string Name
    {
        get
        {
            char[] name = new char[MaxPath];
            int length = 0;
            fixed (char* start = name)
            {
                return Try(6, MaxPath, (nint)(&length), (nint)start) >= 0 ? new string(start) : "";
            }
        }
    }

    public nint BaseAddress => Get(4);

    public int Size => (int)Get(18);

    public bool IsDynamic => Get(16) != 0;

    public bool IsInMemory => Get(19) != 0;

    public CorProcess Process => new(Get(3));

    public int ProcessId => (int)Process.Get(13);

    public CorFunction Function(int token) => new(Get(9, token));

    public CorClass Class(int token) => new(Get(11, token));

    /// <summary>
    /// The full name of a type, from the runtime's own copy of the metadata. An emitted module has no other copy.
    /// </summary>
    public string? TypeName(int token)
    {
        const int GetTypeDefProps = 12;
        if (Metadata() is not { } import)
        {
            return null;
        }
        char* name = stackalloc char[MaxPath];
        int length = 0, flags = 0, extends = 0;
        var get = (delegate* unmanaged<nint, int, char*, int, int*, int*, int*, int>)(*(nint**)import.Pointer)[GetTypeDefProps];
        return get(import.Pointer, token, name, MaxPath, &length, &flags, &extends) == 0 ? new string(name) : null;
    }

    /// <summary>A top-level type's first method of a name. This spares the adapter an index of the whole module.</summary>
    public CorFunction? Find(string type, string method)
    {
        const int FindTypeDefByName = 9, FindMethod = 27;
        int owner = 0, token = 0;
        fixed (char* typeName = type, methodName = method)
        {
            return Metadata() is { } import && import.Try(FindTypeDefByName, (nint)typeName, 0, (nint)(&owner)) == 0
                && import.Try(FindMethod, owner, (nint)methodName, 0, 0, (nint)(&token)) == 0 ? Function(token) : null;
        }
    }

    public CorType ArrayOrPointerOf(CorType element, ElementKind kind, int rank) =>
        new(new ComObject(new ComObject(Get(5)).Get(4)).As(Iid.AppDomain2).Get(3, (int)kind, rank, element.Pointer));

    public bool TryMarkAsUserCode(bool isUserCode = true) => As(Iid.Module2).Try(3, isUserCode ? 1 : 0) >= 0;

    /// <summary>This works only while the module's load callback is being handled.</summary>
    public bool TryDisableOptimisation() => As(Iid.Module2).Try(5, DisableOptimisation) >= 0;

    /// <summary>This works only while the module's load callback is being handled.</summary>
    public bool TryAllowEdits() => As(Iid.Module2).Try(5, AllowEdits) == 0;

    public void ReadMetadata() => _ = Metadata() ?? throw new DebugException($"The runtime has no metadata for {Name}.");

    public void ApplyChanges(byte[] metadata, byte[] code)
    {
        // The debugging library crashes unless it has read the module's metadata before.
        ReadMetadata();
        fixed (byte* rows = metadata, bodies = code)
        {
            As(Iid.Module2).Call(4, metadata.Length, (nint)rows, code.Length, (nint)bodies);
        }
    }

    /// <summary>IMetaDataImport, for the runtime's own copy of the metadata.</summary>
    private ComObject? Metadata()
    {
        var id = Iid.MetaDataImport;
        nint pointer = 0;
        return Try(14, (nint)(&id), (nint)(&pointer)) < 0 ? null : new(pointer);
    }
}

/// <summary>ICorDebugFunction.</summary>
internal sealed unsafe class CorFunction(nint pointer) : ComObject(pointer)
{
    public CorModule Module => new(Get(3));

    public int Token => (int)Get(5);

    /// <summary>The version of the module in which an edit gave the method this code. The original's is 1.</summary>
    public int Version => (int)As(Iid.Function2).Get(6);

    public CorCode ILCode => new(Get(6));

    /// <summary>The machine code. Getting it fails unless the method has been compiled.</summary>
    public CorCode NativeCode => new(Get(7));

    public void MarkAsExternalCode() => As(Iid.Function2).Try(3, 0);

    /// <summary>Has the JIT compile the method at its next call, even if it is precompiled. This needs .NET 8.</summary>
    public void TryDisableOptimisation() => new ComObject(Query(Iid.Function5)).Try(3);
}

/// <summary>ICorDebugCode, either IL or one native compilation of it.</summary>
internal sealed unsafe class CorCode(nint pointer) : ComObject(pointer)
{
    public nint Address => Get(5);

    public CorBreakpoint CreateBreakpoint(int offset) => Keep(new CorBreakpoint(Get(7, offset)));

    /// <summary>
    /// Returns the native offset at which the code for exactly this IL offset starts, or -1. It also gives the start of
    /// the piece of code before that.
    /// </summary>
    public int NativeOffset(int ilOffset, out int previous)
    {
        const int Fields = 3;
        int count = 0;
        Call(10, 0, (nint)(&count));
        int[] map = new int[count * Fields];
        fixed (int* start = map)
        {
            Call(10, count, (nint)(&count), (nint)start);
        }
        var entries = map.Chunk(Fields).ToList();
        int offset = entries.Find(entry => entry[0] == ilOffset)?[1] ?? -1;
        previous = entries.Max(entry => entry[1] < offset ? entry[1] : 0);
        return offset;
    }

    /// <summary>Whether any argument or local is in a register at a native offset.</summary>
    public bool HasVariableInRegister(int nativeOffset)
    {
        const int InRegister = 0;
        foreach (var home in new ComObject(As(Iid.Code4).Get(3)).Drain(pointer => new ComObject(pointer)))
        {
            int start = 0, end = 0;
            home.Call(6, (nint)(&start), (nint)(&end));
            if (start <= nativeOffset && nativeOffset <= end && (int)home.Get(7) == InRegister)
            {
                return true;
            }
        }
        return false;
    }

    /// <summary>The native offset at which a call's result is live, or -1 if the runtime cannot tell.</summary>
    public int ReturnValueOffset(int callOffset)
    {
        int count = 0, offset = 0;
        return As(Iid.Code3).Try(3, callOffset, 1, (nint)(&count), (nint)(&offset)) >= 0 && count > 0 ? offset : -1;
    }
}

/// <summary>ICorDebugFunctionBreakpoint. It is active from its creation.</summary>
internal sealed class CorBreakpoint(nint pointer) : ComObject(pointer)
{
    public void Deactivate() => Try(3, 0);
}

/// <summary>ICorDebugClass: a type definition.</summary>
internal sealed unsafe class CorClass(nint pointer) : ComObject(pointer)
{
    public CorModule Module => new(Get(3));

    public int Token => (int)Get(4);

    public CorType Instantiate(bool isValueType, CorType[] arguments)
    {
        fixed (nint* start = Pointers(arguments))
        {
            return new(As(Iid.Class2)
                .Get(3, (int)(isValueType ? ElementKind.Struct : ElementKind.Class), arguments.Length, (nint)start));
        }
    }
}

/// <summary>ICorDebugType: a constructed type.</summary>
internal sealed unsafe class CorType(nint pointer) : ComObject(pointer)
{
    public ElementKind Kind => (ElementKind)Get(3);

    public CorClass Class => new(Get(4));

    public CorType[] Arguments => new ComObject(Get(5)).Drain(p => new CorType(p));

    public CorType Element => new(Get(6));

    public CorType? Base => Get(7) is not 0 and var type ? new(type) : null;

    public int Rank => (int)Get(9);

    public TypeId Id
    {
        get
        {
            TypeId id = default;
            As(Iid.Type2).Call(3, (nint)(&id));
            return id;
        }
    }

    public CorValue StaticField(int token, CorFrame? frame) => new(Get(8, token, frame?.Pointer ?? 0));
}

/// <summary>The element types of ECMA-335 signatures.</summary>
internal enum ElementKind
{
    Unknown = 0x00,
    Void = 0x01,
    Boolean = 0x02,
    Char = 0x03,
    SByte = 0x04,
    Byte = 0x05,
    Int16 = 0x06,
    UInt16 = 0x07,
    Int32 = 0x08,
    UInt32 = 0x09,
    Int64 = 0x0A,
    UInt64 = 0x0B,
    Single = 0x0C,
    Double = 0x0D,
    String = 0x0E,
    Pointer = 0x0F,
    ByRef = 0x10,
    Struct = 0x11,
    Class = 0x12,
    TypeParameter = 0x13,
    Array = 0x14,
    Generic = 0x15,
    TypedReference = 0x16,
    IntPtr = 0x18,
    UIntPtr = 0x19,
    FunctionPointer = 0x1B,
    Object = 0x1C,
    Vector = 0x1D,
    MethodParameter = 0x1E,
    RequiredModifier = 0x1F,
    OptionalModifier = 0x20,
    Pinned = 0x45,
}
