namespace Flightdeck.Adapter.Expressions;

/// <summary>Binds C#'s built-in operators. A null result means that the compiler has to decide.</summary>
internal sealed class Operators(DebugThread thread)
{
    private ModuleSet Modules => thread.Debuggee.Modules;

    private RuntimeType Bool => Modules[ElementKind.Boolean];

    public Bound Literal(LiteralSyntax literal)
    {
        var type = literal.Value switch
        {
            null => Modules[ElementKind.Object],
            var value => Modules.CoreType(value.GetType().FullName!),
        };
        return Computed(type, () => literal.Value) with { Literal = literal };
    }

    public Bound Computed(RuntimeType type, Func<object?> compute) =>
        new(type, () => Value.Constant(thread, type, compute()));

    public RuntimeType Nullable(RuntimeType type) =>
        type.IsValueType && !type.IsNullable ? Modules.CoreType("System.Nullable`1", type) : type;

    public Bound? Unary(string symbol, Bound operand)
    {
        if (symbol == "!")
        {
            return operand.Type == Bool ? Computed(Bool, () => operand.Run().Scalar is false) : null;
        }
        var type = Conversions.IsNumber(operand.Type) ? Conversions.Promote(operand, operand) : null;
        return type == null || type.Kind is ElementKind.UInt32 or ElementKind.UInt64 ? null : symbol switch
        {
            "-" => Computed(type, () => Arithmetic.Negate(Arithmetic.Convert(operand.Run().Scalar!, type.Kind))),
            "~" => Binary("^", operand, Literal(new(-1))),
            _ => Conversions.Implicit(operand, type),
        };
    }

    public Bound? Conditional(Bound condition, Bound whenTrue, Bound whenFalse)
    {
        var a = whenFalse.IsNullLiteral ? null : Conversions.Implicit(whenTrue, whenFalse.Type);
        var b = whenTrue.IsNullLiteral ? null : Conversions.Implicit(whenFalse, whenTrue.Type);
        if (whenTrue.Type != whenFalse.Type && (a == null) == (b == null))
        {
            return null;
        }
        (a, b) = (a ?? whenTrue, b ?? whenFalse);
        return condition.Type != Bool ? null : new(a.Type, () => condition.Run().Scalar is true ? a.Run() : b.Run());
    }

    public Bound? Binary(string symbol, Bound left, Bound right)
    {
        RuntimeType a = left.Plain, b = right.Plain;
        bool isEquality = symbol is "==" or "!=";
        if (symbol == "??")
        {
            return (left.Type.IsValueType && !left.Type.IsNullable) || left.IsNullLiteral
                || Conversions.Implicit(right, a) is not { } otherwise ? null
                : new(a, () => left.Run().Unwrapped is { IsNull: false } value ? value : otherwise.Run());
        }
        if (isEquality && (left.IsNullLiteral || right.IsNullLiteral))
        {
            var other = left.IsNullLiteral ? right : left;
            return other.Type.Kind == ElementKind.Pointer || HasOwnEquality(other.Plain) ? null
                : Computed(Bool, () => other.Run().Unwrapped.IsNull == (symbol == "=="));
        }
        if (Conversions.IsNumber(a) && Conversions.IsNumber(b))
        {
            return Numeric(symbol, left, right);
        }
        if (a.IsEnum && (a == b || (right.Literal?.Value is 0 && b.Kind == ElementKind.Int32)))
        {
            return Enumeration(symbol, left, right);
        }
        if (left.Type == Bool && right.Type == Bool)
        {
            return Logical(symbol, () => left.Run().Scalar is true, () => right.Run().Scalar is true);
        }
        if (a == b && a.Kind is ElementKind.String or ElementKind.Boolean)
        {
            return isEquality ? Computed(Bool, () => Equals(left.Run().Scalar, right.Run().Scalar) == (symbol == "=="))
                : symbol == "+" && a != Bool ? Computed(a, () => (string?)left.Run().Scalar + (string?)right.Run().Scalar)
                : null;
        }
        return isEquality && IsPlainReference(left) && IsPlainReference(right) && (a.Is(b) || b.Is(a))
            ? Computed(Bool, () => SameObject(left.Run(), right.Run()) == (symbol == "=="))
            : null;
    }

    private static bool SameObject(Value left, Value right) => left.IsNull || right.IsNull ? left.IsNull == right.IsNull
        : !left.IsConstant && !right.IsConstant && left.Address == right.Address;

    /// <summary>
    /// Records and the framework's types define ==, but their operators treat null as the built-in operator does.
    /// </summary>
    private static bool HasOwnEquality(RuntimeType type) =>
        Members.Methods(type, "op_Equality").Concat(Members.Methods(type, "op_Implicit"))
            .Select(method => method.Definition).Any(method =>
            !type.Modules.IsFramework(method.Module.Path)
                && !Attributes.Has(method.Module, method.Handle, "CompilerGeneratedAttribute"));

    private static bool IsPlainReference(Bound operand) =>
        operand.Type.Kind is ElementKind.Class or ElementKind.Object or ElementKind.Vector
            && operand.Type.Ancestor("System.Delegate") == null
        && Members.Methods(operand.Type, "op_Equality").Count == 0
        && Members.Methods(operand.Type, "op_Implicit").Count == 0;

    private static bool IsComparison(string symbol) => symbol is "==" or "!=" or "<" or ">" or "<=" or ">=";

    private Bound? Logical(string symbol, Func<bool> left, Func<bool> right) => symbol switch
    {
        "&&" => Computed(Bool, () => left() && right()),
        "||" => Computed(Bool, () => left() || right()),
        "&" => Computed(Bool, () => left() & right()),
        "|" => Computed(Bool, () => left() | right()),
        "^" or "!=" => Computed(Bool, () => left() != right()),
        "==" => Computed(Bool, () => left() == right()),
        _ => null,
    };

    private Bound? Numeric(string symbol, Bound left, Bound right)
    {
        bool isShift = symbol is "<<" or ">>";
        var type = Conversions.Promote(left, isShift ? left : right);
        if (type == null || symbol is "&&" or "||" || (isShift && right.Plain.Kind != ElementKind.Int32)
            || ((isShift || symbol is "&" or "|" or "^") && !Conversions.IsInteger(type)))
        {
            return null;
        }
        return Lifted(symbol, left, right, type, (a, b) =>
            Arithmetic.Apply(symbol, left.Plain == type ? a : Arithmetic.Convert(a, type.Kind),
                isShift || right.Plain == type ? b : Arithmetic.Convert(b, type.Kind)));
    }

    private Bound? Enumeration(string symbol, Bound left, Bound right)
    {
        var kind = left.Plain.Underlying.Kind;
        var wide = kind == ElementKind.UInt64 ? kind : ElementKind.Int64;
        return !IsComparison(symbol) && symbol is not ("&" or "|" or "^")
            ? null
            : Lifted(symbol, left, right, left.Plain, (a, b) =>
            Arithmetic.Apply(symbol, Arithmetic.Convert(a, wide), Arithmetic.Convert(b, wide)) is var result
                && result is bool ? result : Arithmetic.Convert(result, kind));
    }

    /// <summary>Lifts an operator to nullables. Arithmetic on null gives null, and null equals only null.</summary>
    private Bound Lifted(string symbol, Bound left, Bound right, RuntimeType type, Func<object, object, object> apply) =>
        Computed(IsComparison(symbol) ? Bool : left.Type.IsNullable || right.Type.IsNullable ? Nullable(type) : type, () =>
        {
            object? a = left.Run().Scalar, b = right.Run().Scalar;
            return a != null && b != null ? apply(a, b)
                : !IsComparison(symbol) ? null
                : symbol == "==" ? a == b
                : symbol == "!=" && a != b;
        });
}
