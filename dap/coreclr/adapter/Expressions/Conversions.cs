namespace Flightdeck.Adapter.Expressions;

/// <summary>An expression whose type is known and which has not run yet.</summary>
internal sealed record Bound(RuntimeType Type, Func<Value> Run)
{
    /// <summary>Set when the expression is a literal, which converts more freely.</summary>
    public LiteralSyntax? Literal { get; init; }

    public bool IsNullLiteral => Literal is { Value: null };

    /// <summary>The type without its question mark.</summary>
    public RuntimeType Plain => Type.IsNullable ? Type.Arguments[0] : Type;
}

/// <summary>C#'s built-in conversions. Null means that it takes the compiler to decide.</summary>
internal static class Conversions
{
    public static bool IsInteger(RuntimeType type) => type.Kind is >= ElementKind.Char and <= ElementKind.UInt64;

    public static bool IsNumber(RuntimeType type) => type.Kind is >= ElementKind.Char and <= ElementKind.Double || type.IsDecimal;

    public static Bound? Implicit(Bound source, RuntimeType to)
    {
        if (source.Type == to)
        {
            return source;
        }
        if (source.IsNullLiteral || !source.Type.IsValueType)
        {
            bool fits = source.IsNullLiteral ? !to.IsValueType && to.Kind != ElementKind.Unknown : source.Type.Is(to);
            return fits ? new(to, () => source.Run().As(to)) : null;
        }
        return IsNumber(source.Type) && IsNumber(to) && (Widens(source.Type, to) || LiteralFits(source, to)) ? Numeric(source, to) : null;
    }

    public static Bound? Explicit(Bound source, RuntimeType to)
    {
        if (IsNumber(source.Type.Underlying) && IsNumber(to.Underlying))
        {
            return Numeric(source, to);
        }
        if (source.Type.IsValueType || source.IsNullLiteral || to.IsNullable || !(to.Is(source.Type) || source.Type.Is(to)))
        {
            return Implicit(source, to);
        }
        // Arrays, variance and enums can be cast in more ways than RuntimeType.Is knows.
        return to.IsArray || to.IsEnum || (to.Arguments.Length > 0 && (to.Definition!.IsInterface || to.Ancestor("System.Delegate") != null)) ? null : new(to, () =>
        {
            var value = source.Run();
            return (value.IsNull ? !to.IsValueType : value.Actual.Is(to) || (value.Actual.IsEnum && value.Actual.Underlying == to))
                ? value.As(to)
                : throw new DebugException($"System.InvalidCastException: {(value.IsNull ? "null" : value.Actual.Name)} cannot be cast to {to.Name}.");
        });
    }

    /// <summary>The type in which a binary operator works on two numbers.</summary>
    public static RuntimeType? Promote(Bound left, Bound right)
    {
        var modules = left.Type.Modules;
        RuntimeType[] candidates =
        [
            modules[ElementKind.Int32], modules[ElementKind.UInt32], modules[ElementKind.Int64], modules[ElementKind.UInt64],
            modules[ElementKind.Single], modules[ElementKind.Double], left.Plain.IsDecimal ? left.Plain : right.Plain,
        ];
        bool Fits(Bound operand, RuntimeType type) => operand.Plain == type || Widens(operand.Plain, type) || LiteralFits(operand, type);
        var found = Array.Find(candidates, type => Fits(left, type) && Fits(right, type));
        // A ulong and a signed integer have no common type, although both would fit a float.
        return found == null || (IsInteger(left.Plain) && IsInteger(right.Plain) && !IsInteger(found)) ? null : found;
    }

    private static Bound Numeric(Bound source, RuntimeType to) => new(to, () =>
    {
        var value = source.Run();
        return Value.Constant(value.Thread, to, Arithmetic.Convert(value.Scalar!, to.Underlying.Kind));
    });

    private static bool LiteralFits(Bound source, RuntimeType to) =>
        source.Literal?.Value is int number && IsInteger(to) && to.Kind != ElementKind.Char
        && (number >= 0 || !IsUnsigned(to.Kind)) && Scalars.Bits(Arithmetic.Convert(number, to.Kind)) == number;

    private static bool Widens(RuntimeType from, RuntimeType to)
    {
        if (!IsInteger(from))
        {
            return from.Kind == ElementKind.Single && to.Kind == ElementKind.Double;
        }
        return !IsInteger(to) || (from.Kind == ElementKind.Char && to.Kind == ElementKind.UInt16)
            || (to.Kind != ElementKind.Char && Width(to.Kind) > Width(from.Kind) && (IsUnsigned(from.Kind) || !IsUnsigned(to.Kind)));
    }

    private static bool IsUnsigned(ElementKind kind) => kind is ElementKind.Char or ElementKind.Byte or ElementKind.UInt16 or ElementKind.UInt32 or ElementKind.UInt64;

    // The kinds come in signed and unsigned pairs, in order of size.
    private static int Width(ElementKind kind) => (int)(kind == ElementKind.Char ? ElementKind.UInt16 : kind) / 2;
}
