namespace Flightdeck.Adapter.Expressions;

/// <summary>An expression whose type is known and which has not run yet.</summary>
internal sealed record Bound(RuntimeType Type, Func<Value> Run)
{
    /// <summary>
    /// The literal, if the expression is a constant. A constant converts more freely than other expressions.
    /// </summary>
    public LiteralSyntax? Literal { get; init; }

    /// <summary>
    /// Whether the expression is a place that can be changed, so that a struct's method runs on it and not on a copy.
    /// </summary>
    public bool IsVariable { get; init; }

    /// <summary>Whether any object in the type may have been declared dynamic.</summary>
    public bool MayBeDynamic { get; init; }

    public bool IsNullLiteral => Literal is { Value: null } && Type.Kind == ElementKind.Object;

    /// <summary>The type without its question mark.</summary>
    public RuntimeType Plain => Type.IsNullable ? Type.Arguments[0] : Type;
}

/// <summary>C#'s built-in conversions. A null result means that the compiler has to decide.</summary>
internal static class Conversions
{
    public static bool IsInteger(RuntimeType type) => type.Kind is >= ElementKind.Char and <= ElementKind.UInt64;

    public static bool IsNumber(RuntimeType type) =>
        type.Kind is >= ElementKind.Char and <= ElementKind.Double || type.IsDecimal;

    public static Bound? Implicit(Bound source, RuntimeType to)
    {
        if (source.Type == to)
        {
            return source;
        }
        if (source.IsNullLiteral || !source.Type.IsValueType)
        {
            // A string may exist only in the adapter. It then has no identity, so it cannot be treated as an object.
            bool fits = source.IsNullLiteral
                ? !to.IsValueType && to.Kind is not (ElementKind.Unknown or ElementKind.Pointer or ElementKind.ByRef)
                : source.Type.Kind is not (ElementKind.Unknown or ElementKind.Pointer or ElementKind.String)
                    && source.Type.Is(to);
            return fits ? new(to, () => source.Run().As(to)) : null;
        }
        return IsNumber(source.Type) && IsNumber(to) && (Widens(source.Type, to) || LiteralFits(source, to))
            ? Numeric(source, to)
            : null;
    }

    public static Bound? Explicit(Invoker invoker, Bound source, RuntimeType to)
    {
        var from = source.Type;
        if (from.Kind is ElementKind.Single or ElementKind.Double && IsInteger(to.Underlying))
        {
            // Runtimes differ in how they convert a real number that does not fit.
            return source.Literal != null ? Numeric(source, to) : new(to, () =>
            {
                var value = source.Run();
                double whole = Math.Truncate((double)Arithmetic.Convert(value.Scalar!, ElementKind.Double));
                object converted = Arithmetic.Convert(whole, to.Underlying.Kind);
                bool fits = Math.Abs(whole) < long.MaxValue
                    && (double)Arithmetic.Convert(converted, ElementKind.Double) == whole;
                return fits ? Value.Constant(value.Thread, to, converted) : Ask(invoker, "(T)value", value, to);
            });
        }
        if (IsNumber(from.Underlying) && IsNumber(to.Underlying))
        {
            return Numeric(source, to);
        }
        bool isRelated = to.Is(from) || from.Is(to);
        if (from.IsValueType || from.Kind is ElementKind.Unknown or ElementKind.String or ElementKind.Pointer
            || source.IsNullLiteral
            || to.IsNullable || !isRelated)
        {
            return Implicit(source, to);
        }
        return new(to, () =>
        {
            var value = source.Run();
            return (value.IsNull ? !to.IsValueType : value.Actual.Is(to)) ? value.As(to)
                : value.IsNull || to.IsEnum || value.Actual.IsEnum || MayBeInstance(value.Actual, to)
                    ? Ask(invoker, "(T)value", value.As(from), to)
                : throw new DebugException(
                    $"System.InvalidCastException: {value.Actual.Name} cannot be cast to {to.Name}.");
        });
    }

    /// <summary>The is operator.</summary>
    public static bool IsInstance(Invoker invoker, Value value, RuntimeType type) => !value.IsNull && (value.Actual.Is(type)
        || (MayBeInstance(value.Actual, type) && Ask(invoker, "(object)value is T", value, type).Scalar is true));

    /// <summary>The type in which a binary operator works on two numbers.</summary>
    public static RuntimeType? Promote(Bound left, Bound right)
    {
        var modules = left.Type.Modules;
        RuntimeType[] candidates =
        [
            modules[ElementKind.Int32], modules[ElementKind.UInt32], modules[ElementKind.Int64],
            modules[ElementKind.UInt64],
            modules[ElementKind.Single], modules[ElementKind.Double], left.Plain.IsDecimal ? left.Plain : right.Plain,
        ];
        bool Fits(Bound operand, RuntimeType type) =>
            operand.Plain == type || Widens(operand.Plain, type) || LiteralFits(operand, type);
        var found = Array.Find(candidates, type => Fits(left, type) && Fits(right, type));
        // A ulong and a signed integer have no common type, although both would fit a float.
        return found == null || (IsInteger(left.Plain) && IsInteger(right.Plain) && !IsInteger(found)) ? null : found;
    }

    /// <summary>
    /// Whether a type may fit another in a way that its declaration does not show, so that only the runtime can tell.
    /// </summary>
    private static bool MayBeInstance(RuntimeType actual, RuntimeType type) => type.IsArray ? actual.IsArray
        : type.Definition is { IsInterface: true }
            ? actual.IsEmitted || type.Arguments.Length > 0
                || actual.Interfaces.Exists(other =>
                    other.Key == "System.Runtime.InteropServices.IDynamicInterfaceCastable")
            : type.Arguments.Length > 0 && type.Ancestor("System.Delegate") != null;

    /// <summary>
    /// Has the program evaluate an expression, in which the value is named value and the type is named T.
    /// </summary>
    private static Value Ask(Invoker invoker, string expression, Value value, RuntimeType type)
    {
        var scope = new Scope(invoker.Thread) { TypeParameters = new() { ["T"] = type } };
        scope.Declare("value", value);
        return Evaluator.Compile(invoker, scope, expression);
    }

    private static Bound Numeric(Bound source, RuntimeType to) => new(to, () =>
    {
        var value = source.Run();
        return Value.Constant(value.Thread, to, Arithmetic.Convert(value.Scalar!, to.Underlying.Kind));
    });

    private static bool LiteralFits(Bound source, RuntimeType to) => source.Literal?.Value switch
    {
        int number when source.Type.Kind == ElementKind.Int32 => IsInteger(to) && to.Kind != ElementKind.Char
            && (number >= 0 || !IsUnsigned(to.Kind)) && Scalars.Bits(Arithmetic.Convert(number, to.Kind)) == number,
        long number when source.Type.Kind == ElementKind.Int64 => to.Kind == ElementKind.UInt64 && number >= 0,
        _ => false,
    };

    private static bool Widens(RuntimeType from, RuntimeType to)
    {
        if (!IsInteger(from))
        {
            return from.Kind == ElementKind.Single && to.Kind == ElementKind.Double;
        }
        return !IsInteger(to) || (from.Kind == ElementKind.Char && to.Kind == ElementKind.UInt16)
            || (to.Kind != ElementKind.Char && Width(to.Kind) > Width(from.Kind)
                && (IsUnsigned(from.Kind) || !IsUnsigned(to.Kind)));
    }

    private static bool IsUnsigned(ElementKind kind) =>
        kind is ElementKind.Char or ElementKind.Byte or ElementKind.UInt16 or ElementKind.UInt32 or ElementKind.UInt64;

    // The kinds come in signed and unsigned pairs, in order of size.
    private static int Width(ElementKind kind) => (int)(kind == ElementKind.Char ? ElementKind.UInt16 : kind) / 2;
}
