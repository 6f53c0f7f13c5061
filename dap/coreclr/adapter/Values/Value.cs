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

    /// <summary>Whether source code wrote dynamic somewhere in <see cref="Type"/>.</summary>
    public bool IsMarkedDynamic { get; init; }

    /// <summary>Whether this is a result, rather than a place that can be assigned to.</summary>
    public bool IsTemporary { get; init; }

    /// <summary>Whether this is a local or an argument that is stored in its frame, rather than referred to from there.</summary>
    public bool IsInFrame { get; init; }

    public bool IsConstant => _locate == null;

    public bool IsNull => IsConstant ? _constant == null : Follow() == null;

    /// <summary>The variable, field or element itself.</summary>
    public CorValue Slot
    {
        get
        {
            if (_epoch != Thread.Debuggee.Epoch)
            {
                _slot = (_locate ?? throw new DebugException("A constant has no members to read."))();
                _slot = _slot.Kind == ElementKind.ByRef ? _slot.Dereference() : _slot;
                _target = null;
                _actual = null;
                _epoch = Thread.Debuggee.Epoch;
            }
            return _slot!;
        }
    }

    /// <summary>The object that the slot refers to, out of its box; for a value type, the slot.</summary>
    public CorValue Target => Follow() ?? throw new DebugException("System.NullReferenceException: the value is null.");

    /// <summary>The type at run time.</summary>
    public RuntimeType Actual => IsConstant ? _actual ?? Type
        : Type.IsPrimitive || Type.Kind == ElementKind.Pointer || Follow() is not { } target ? Type
        : _actual ??= Type.IsValueType && target == _slot ? Type : Type.Modules.TypeOf(target.ExactType);

    /// <summary>The contents of a nullable, or a null constant; any other value unchanged.</summary>
    public Value Unwrapped => !Actual.IsNullable || IsNull ? this
        : IsConstant ? Constant(Thread, Actual.Arguments[0], _constant)
        : Field("hasValue").Scalar is true ? Field("value") : Constant(Thread, Actual, null);

    /// <summary>A primitive, decimal or string, or an enum's number. Null for null and for anything else.</summary>
    public object? Scalar => IsConstant ? _constant : IsNull ? null : Actual switch
    {
        { Kind: ElementKind.String } => Target.ReadString(int.MaxValue),
        { IsNullable: true } => Unwrapped.Scalar,
        var type => Scalars.IsScalar(type) ? Scalars.FromBytes(type.Underlying, Target.Bytes) : null,
    };

    public int Int => Scalar as int? ?? throw new DebugException($"Expected an int, not {Actual.Name}.");

    /// <summary>Where an object is on the heap now; 0 for null.</summary>
    public nint Address => IsNull ? 0 : Slot.Referent;

    public static Value Constant(DebugThread thread, RuntimeType type, object? constant) => new(thread, type, constant, null);

    /// <summary>A value whose declared type is not known.</summary>
    public static Value Of(DebugThread thread, Func<CorValue> locate) => new(thread, thread.Debuggee.Modules[ElementKind.Object], locate) { IsTemporary = true };

    /// <summary>The same value under another declared type.</summary>
    public Value As(RuntimeType type) => IsConstant
        ? new(Thread, type, _constant, _constant == null ? null : Unwrapped.Actual)
        : new(Thread, type, _locate!) { IsTemporary = true };

    public Value Field(string name) => Field(Members.Field(Actual, name) ?? throw new DebugException($"{Actual.Name} has no field {name}."));

    public Value? FieldOrNull(string name) => !IsNull && Members.Field(Actual, name) is { } field ? Field(field) : null;

    public Value Field(BoundField field)
    {
        var definition = field.Definition;
        var type = field.Type;
        return new(Thread, type, () => Target.Field(definition.Owner.Cor, definition.Token))
        {
            TupleNames = type.Arguments.Length == 0 && !type.IsArray ? null : Attributes.TupleNames(definition.Owner.Module, definition.Handle),
            IsMarkedDynamic = type.Kind == ElementKind.Object && Attributes.IsDynamic(definition.Owner.Module, definition.Handle),
        };
    }

    /// <summary>An array's element by its position in memory.</summary>
    public Value Element(int position) => new(Thread, Actual.Element!, () => Target.Element(position));

    /// <summary>A copy that outlives the place that it came from. <paramref name="own"/> takes over any handle that this needs.</summary>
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

    private CorValue? Follow()
    {
        var slot = Slot;
        return _target ??= !slot.IsReference || slot.Kind is ElementKind.Pointer or ElementKind.FunctionPointer ? slot
            : slot.Referent == 0 ? null
            : slot.Dereference().Unboxed();
    }
}
