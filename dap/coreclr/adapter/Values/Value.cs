namespace Flightdeck.Adapter.Values;

/// <summary>
/// A value in the debuggee, or a constant that exists only in the adapter. The runtime's own value objects die
/// whenever code runs, so this keeps the way to the value, and follows it again when it has to.
/// </summary>
internal sealed class Value
{
    private readonly Func<CorValue>? _locate;
    private readonly object? _constant;
    private CorValue? _slot, _target;
    private RuntimeType? _actual;
    private int _epoch = -1;

    public Value(DebugThread thread, RuntimeType type, Func<CorValue> locate)
    {
        Thread = thread;
        Type = type.WithoutRef;
        _locate = locate;
    }

    private Value(DebugThread thread, RuntimeType type, object? constant, RuntimeType? actual)
    {
        Thread = thread;
        Type = type;
        _constant = constant;
        _actual = actual;
    }

    public DebugThread Thread { get; }

    /// <summary>The declared type.</summary>
    public RuntimeType Type { get; }

    /// <summary>The names that source code gave to the elements of the tuples in <see cref="Type"/>.</summary>
    public string?[]? TupleNames { get; init; }

    /// <summary>
    /// The type as a generic method declares it, over its type parameters. It is null outside generic code.
    /// </summary>
    public RuntimeType? OpenType { get; init; }

    /// <summary>
    /// Which objects in <see cref="Type"/> the source code wrote as dynamic, or null if there are none.
    /// </summary>
    public bool[]? DynamicMarks { get; init; }

    /// <summary>Whether the compiler kept no record of which objects in <see cref="Type"/> were dynamic.</summary>
    public bool MayBeDynamic { get; init; }

    /// <summary>Whether source code declared this as a constant.</summary>
    public bool IsLiteral { get; init; }

    /// <summary>Whether this is a result, rather than a place that can be assigned to.</summary>
    public bool IsTemporary { get; init; }

    /// <summary>
    /// Whether this is a local or an argument that is stored in its frame, rather than referred to from there.
    /// </summary>
    public bool IsInFrame { get; init; }

    /// <summary>Whether this is a reference to something that can only be on the stack.</summary>
    public bool RefersToStack { get; init; }

    /// <summary>The object, array or struct that this is a field or an element of.</summary>
    public Value? Parent { get; init; }

    /// <summary>The object on the heap that the value is stored inside, if it is known to be in one.</summary>
    public Value? Holder => IsBoxed ? this : Parent == null ? null : Parent.Slot.IsReference ? Parent : Parent.Holder;

    /// <summary>Whether the value is on the stack, where the garbage collector cannot move it.</summary>
    public bool IsOnStack =>
        (IsInFrame || RefersToStack || (Parent is { Slot.IsReference: false, IsOnStack: true })) && Location != 0;

    /// <summary>The current address of the variable, field or element, or 0 if it is in a register.</summary>
    public nint Location => IsBoxed ? Target.Address : Slot.Address;

    public bool IsConstant => _locate == null;

    public bool IsNull => IsConstant ? _constant == null : Follow() == null;

    /// <summary>The variable, field or element itself.</summary>
    public CorValue Slot
    {
        get
        {
            if (_epoch != Thread.Debuggee.Epoch)
            {
                _slot = Locate(_locate ?? throw new DebugException("A constant has no members to read."));
                _slot = _slot.Kind == ElementKind.ByRef ? _slot.Dereference() : _slot;
                _target = null;
                _actual = null;
                _epoch = Thread.Debuggee.Epoch;
            }
            return _slot!;
        }
    }

    /// <summary>
    /// The object that the slot refers to, taken out of its box. For a value type it is the slot itself.
    /// </summary>
    public CorValue Target => Follow() ?? throw new DebugException("System.NullReferenceException: the value is null.");

    /// <summary>The type at run time.</summary>
    public RuntimeType Actual => IsConstant ? _actual ?? Type
        : Type.IsPrimitive || Type.Kind == ElementKind.Pointer || Follow() is not { } target ? Type
        : _actual ??= Type.IsValueType && target == _slot ? Type : Type.Modules.TypeOf(target.ExactType);

    /// <summary>The contents of a nullable, or a null constant; any other value unchanged.</summary>
    public Value Unwrapped => !Actual.IsNullable || IsNull ? this
        : IsConstant ? Constant(Thread, Actual.Arguments[0], _constant)
        : Field("hasValue").Scalar is true ? Field("value") : Constant(Thread, Actual, null);

    /// <summary>
    /// A primitive, decimal or string, or an enum's number. It is null for a null reference and for any other value.
    /// </summary>
    public object? Scalar => IsConstant ? _constant : IsNull ? null : Actual switch
    {
        { Kind: ElementKind.String } => Target.ReadString(int.MaxValue),
        { IsNullable: true } => Unwrapped.Scalar,
        var type => Scalars.IsScalar(type) ? Scalars.FromBytes(type.Underlying, Target.Bytes) : null,
    };

    public int Int => Scalar as int? ?? throw new DebugException($"Expected an int, not {Actual.Name}.");

    /// <summary>The object's current address on the heap, or 0 for null.</summary>
    public nint Address => IsNull ? 0 : Slot.Referent;

    /// <summary>
    /// Code that is shared among type arguments can hold a generic struct or enum whose exact type was never loaded.
    /// </summary>
    private bool IsLoadedOnDemand => Type is { IsValueType: true, Arguments.Length: > 0, IsRefStruct: false };

    private bool IsBoxed => Type.IsValueType && Slot.IsReference;

    public static Value Constant(DebugThread thread, RuntimeType type, object? constant) =>
        new(thread, type, constant, null);

    public static Value Literal(DebugThread thread, RuntimeType type, object? constant) =>
        new(thread, type, constant, null) { IsLiteral = true };

    /// <summary>A value whose declared type is not known.</summary>
    public static Value Of(DebugThread thread, Func<CorValue> locate) =>
        new(thread, thread.Debuggee.Modules[ElementKind.Object], locate) { IsTemporary = true };

    /// <summary>The same value under another declared type.</summary>
    public Value As(RuntimeType type) => IsConstant
        ? new(Thread, type, _constant, _constant == null ? null : Unwrapped.Actual)
        : new(Thread, type, _locate!)
        {
            IsTemporary = true,
            Parent = Parent,
            RefersToStack = IsInFrame || RefersToStack,
            TupleNames = type == Type ? TupleNames : null,
        };

    /// <summary>The same value as something that cannot be assigned to, because it is only a copy.</summary>
    public Value AsResult() => As(Type);

    /// <summary>The same place, with what a frame's source code says about it.</summary>
    public Value AsVariable(RuntimeType? openType, bool[]? dynamicMarks, bool mayBeDynamic) => new(Thread, Type, _locate!)
    {
        Parent = Parent,
        TupleNames = TupleNames,
        OpenType = openType,
        DynamicMarks = dynamicMarks,
        MayBeDynamic = mayBeDynamic,
    };

    public Value Field(string name) =>
        Field(Members.Field(Actual, name) ?? throw new DebugException($"{Actual.Name} has no field {name}."));

    public Value? FieldOrNull(string name) => !IsNull && Members.Field(Actual, name) is { } field ? Field(field) : null;

    public Value Field(BoundField field)
    {
        var definition = field.Definition;
        var type = field.Type;
        return new(Thread, type, () => Target.Field(definition.Owner.Cor, definition.Token))
        {
            TupleNames = type.Arguments.Length == 0 && !type.IsArray
                ? null
                : Attributes.TupleNames(definition.Owner.Module, definition.Handle),
            DynamicMarks = Metadata.DynamicMarks.Of(definition.Owner.Module, definition.Handle, type),
            Parent = type.Kind == ElementKind.ByRef ? null : this,
            // A change to a field of a struct that is only a copy would be lost.
            IsTemporary = IsTemporary && Type.IsValueType,
        };
    }

    /// <summary>An array's element by its position in memory.</summary>
    public Value Element(int position) => new(Thread, Actual.Element!, () => Target.Element(position)) { Parent = this };

    /// <summary>
    /// A copy that outlives the place that it came from. <paramref name="own"/> takes over any handle that this needs.
    /// </summary>
    public Value Detached(Func<CorValue, CorValue> own)
    {
        if (IsConstant || IsNull)
        {
            return IsConstant ? this : Constant(Thread, Type, null);
        }
        if (!Slot.IsReference || Slot.Kind == ElementKind.Pointer)
        {
            return Scalar is { } scalar ? Constant(Thread, Actual, scalar) : this;
        }
        var handle = own(Slot.Dereference().CreateHandle());
        return new(Thread, Type, () => handle) { IsTemporary = true };
    }

    private CorValue Locate(Func<CorValue> locate)
    {
        try
        {
            return locate();
        }
        catch (CorException failure) when (failure.Code == CorException.ClassNotLoaded && IsLoadedOnDemand)
        {
            // Making an array of the type loads it, and runs none of the user's code.
            new Invoker(Thread, 0).NewArray(Type, 0);
            return locate();
        }
    }

    private CorValue? Follow()
    {
        var slot = Slot;
        return _target ??= !slot.IsReference || slot.Kind is ElementKind.Pointer or ElementKind.FunctionPointer ? slot
            : slot.Referent == 0 ? null
            : slot.Dereference().Unboxed();
    }
}
