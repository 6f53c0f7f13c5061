using System.Reflection.Metadata;

namespace Flightdeck.Adapter.Expressions;

/// <summary>
/// What IL's instructions do to the items on the interpreter's stack. Null means that the interpreter must give up.
/// </summary>
internal static class IlOperations
{
    public static object Load(Value value) => !value.Type.IsPrimitive && !value.Type.IsEnum ? value : value.Scalar switch
    {
        bool flag => flag ? 1 : 0,
        (float or double or long or int) and var same => same,
        ulong large => (long)large,
        var small => (object)(int)Scalars.Bits(small!),
    };

    public static Value? Store(DebugThread thread, object item, RuntimeType type) => item switch
    {
        // A string that exists only in the adapter has no identity, which would matter once it was treated as an object.
        Value { IsConstant: true, Scalar: string } when type.Kind != ElementKind.String => null,
        Value value => value.As(type),
        _ when type.Kind == ElementKind.Boolean => Value.Constant(thread, type, IsTrue(item)),
        _ => type.IsPrimitive || type.IsEnum
            ? Value.Constant(thread, type, Arithmetic.Convert(item, type.Underlying.Kind))
            : null,
    };

    /// <summary>Whether two items on the stack are certainly the same number or the same object.</summary>
    public static bool AreSame(object left, object right) => left.Equals(right)
        || (left is Value { IsConstant: false, Type.IsValueType: false } a && right is Value { IsConstant: false } b
            && a.Address == b.Address);

    public static bool IsTrue(object item) => item is Value value ? !value.IsNull : Scalars.Bits(item) != 0;

    public static object? Unary(ILOpCode code, object item) => item is Value ? null : code switch
    {
        ILOpCode.Neg => Arithmetic.Negate(item),
        ILOpCode.Not => item is int word ? ~word : (object)~(long)item,
        ILOpCode.Conv_r4 => Arithmetic.Convert(item, ElementKind.Single),
        ILOpCode.Conv_r8 => Arithmetic.Convert(item, ElementKind.Double),
        // Runtimes differ in how they convert a real number that does not fit into an integer.
        _ when item is float or double
            && !(Math.Abs((double)Arithmetic.Convert(item, ElementKind.Double)) < int.MaxValue
                && code is ILOpCode.Conv_i4 or ILOpCode.Conv_i8) => null,
        ILOpCode.Conv_i4 or ILOpCode.Conv_u4 => Arithmetic.Convert(item, ElementKind.Int32),
        ILOpCode.Conv_i8 => Arithmetic.Convert(item, ElementKind.Int64),
        ILOpCode.Conv_u8 => item is int word ? (long)(uint)word : item,
        ILOpCode.Conv_u1 => (int)(byte)Scalars.Bits(item),
        ILOpCode.Conv_u2 => (int)(ushort)Scalars.Bits(item),
        _ => null,
    };

    public static object? Binary(ILOpCode code, object left, object right)
    {
        string symbol = Symbol(code);
        if (left is Value a && right is Value b)
        {
            // cgt.un is how C# asks whether a reference is not null.
            bool? same = a.IsNull || b.IsNull ? a.IsNull == b.IsNull
                : a.IsConstant || b.IsConstant ? null
                : a.Address == b.Address;
            return same == null ? null : same == (symbol == "==") ? 1 : 0;
        }
        bool isShift = symbol is "<<" or ">>";
        if (left is Value || right is Value || (left.GetType() != right.GetType() && !isShift))
        {
            return null;
        }
        bool unsigned = code is (>= ILOpCode.Bne_un and <= ILOpCode.Blt_un) or ILOpCode.Cgt_un or ILOpCode.Clt_un
            or ILOpCode.Div_un or ILOpCode.Rem_un or ILOpCode.Shr_un;
        if (unsigned && (left is double.NaN or float.NaN || right is double.NaN or float.NaN))
        {
            return 1;
        }
        return Arithmetic.Apply(symbol, unsigned ? Unsigned(left) : left, unsigned && !isShift ? Unsigned(right) : right) switch
        {
            bool holds => holds ? 1 : 0,
            uint word => (int)word,
            ulong wide => (long)wide,
            var result => result,
        };
    }

    /// <summary>Methods whose IL says nothing useful, or is too involved, but whose results are plain.</summary>
    public static object? Intrinsic(DebugThread thread, BoundMethod method, object[] arguments)
    {
        string name = method.Definition.Name;
        object?[] Scalars() => Array.ConvertAll(arguments, item => item is Value value ? value.Scalar : item);
        if (method.Owner.Kind == ElementKind.String)
        {
            return (name, arguments) switch
            {
                ("get_Length", [Value { IsNull: false } text]) => Intrinsics.Length(text),
                ("op_Equality" or "op_Inequality", [Value a, Value b]) =>
                    Equals(a.Scalar, b.Scalar) == (name == "op_Equality") ? 1 : 0,
                ("Concat", _) when Array.TrueForAll(method.Parameters, type => type == method.Owner) =>
                    Value.Constant(thread, method.Owner, string.Concat(Scalars())),
                _ => null,
            };
        }
        if (!method.Owner.IsDecimal)
        {
            return null;
        }
        object? result = (name, Scalars()) switch
        {
            ("op_Implicit", [int number]) when method.Parameters[0].Kind == ElementKind.Int32 => (decimal)number,
            (_, [decimal a, decimal b]) when OperatorSymbol(name) is { } symbol => Arithmetic.Apply(symbol, a, b),
            _ => null,
        };
        return result is bool holds ? holds ? 1 : 0 : result == null ? null : Value.Constant(thread, method.Owner, result);
    }

    /// <summary>The compiler writes a decimal literal as a call of a constructor.</summary>
    public static object? Construct(DebugThread thread, BoundMethod constructor, object[] arguments) =>
        !constructor.Owner.IsDecimal ? null : arguments switch
        {
            [int number] when constructor.Parameters[0].Kind == ElementKind.Int32 =>
                Value.Constant(thread, constructor.Owner, (decimal)number),
            [int low, int middle, int high, int sign, int scale and >= 0 and <= 28] =>
                Value.Constant(thread, constructor.Owner, new decimal(low, middle, high, sign != 0, (byte)scale)),
            _ => null,
        };

    private static object Unsigned(object number) =>
        number switch { int word => (uint)word, long wide => (ulong)wide, _ => number };

    private static string? OperatorSymbol(string method) => method switch
    {
        "op_Addition" => "+",
        "op_Subtraction" => "-",
        "op_Multiply" => "*",
        "op_Division" => "/",
        "op_Equality" => "==",
        "op_Inequality" => "!=",
        "op_LessThan" => "<",
        "op_GreaterThan" => ">",
        "op_LessThanOrEqual" => "<=",
        "op_GreaterThanOrEqual" => ">=",
        _ => null,
    };

    private static string Symbol(ILOpCode code) => code switch
    {
        ILOpCode.Add => "+",
        ILOpCode.Sub => "-",
        ILOpCode.Mul => "*",
        ILOpCode.Div or ILOpCode.Div_un => "/",
        ILOpCode.Rem or ILOpCode.Rem_un => "%",
        ILOpCode.And => "&",
        ILOpCode.Or => "|",
        ILOpCode.Xor => "^",
        ILOpCode.Shl => "<<",
        ILOpCode.Shr or ILOpCode.Shr_un => ">>",
        ILOpCode.Beq or ILOpCode.Ceq => "==",
        ILOpCode.Bne_un => "!=",
        ILOpCode.Bge or ILOpCode.Bge_un => ">=",
        ILOpCode.Ble or ILOpCode.Ble_un => "<=",
        ILOpCode.Bgt or ILOpCode.Bgt_un or ILOpCode.Cgt or ILOpCode.Cgt_un => ">",
        _ => "<",
    };
}
