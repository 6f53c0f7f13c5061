using System.Globalization;
using System.Numerics;

namespace Flightdeck.Adapter.Expressions;

/// <summary>
/// C#'s operators and conversions on numbers that the adapter holds. Integers wrap, as they do by default.
/// </summary>
internal static class Arithmetic
{
    /// <summary>Both operands have the same promoted type, except that a shift count is an int.</summary>
    public static object Apply(string symbol, object left, object right)
    {
        try
        {
            return left switch
            {
                int a => Integer(symbol, a, right),
                long a => Integer(symbol, a, right),
                uint a => Integer(symbol, a, right),
                ulong a => Integer(symbol, a, right),
                float a => Number(symbol, a, (float)right),
                double a => Number(symbol, a, (double)right),
                _ => Number(symbol, (decimal)left, (decimal)right),
            };
        }
        catch (ArithmeticException failure)
        {
            throw new DebugException($"{failure.GetType().FullName}: {failure.Message}");
        }
    }

    public static object Negate(object number) => number switch
    {
        int a => -a,
        long a => -a,
        float a => -a,
        double a => -a,
        _ => (object)-(decimal)number,
    };

    /// <summary>An explicit numeric conversion. <see cref="ElementKind.Struct"/> stands for decimal.</summary>
    public static object Convert(object number, ElementKind to)
    {
        try
        {
            return number switch
            {
                int a when to == ElementKind.Int64 => (long)a,
                float a => to == ElementKind.Struct ? (decimal)a : From(a, to),
                double a => to == ElementKind.Struct ? (decimal)a : From(a, to),
                decimal a when to is ElementKind.Struct or ElementKind.Single or ElementKind.Double => From(a, to),
                decimal a when to == ElementKind.Char => (char)a,
                decimal a => System.Convert.ChangeType(
                    decimal.Truncate(a), From(0, to).GetType(), CultureInfo.InvariantCulture),
                ulong a => From(a, to),
                _ => From(Scalars.Bits(number), to),
            };
        }
        catch (Exception failure) when (failure is OverflowException or InvalidCastException)
        {
            throw new DebugException($"{failure.GetType().FullName}: {failure.Message}");
        }
    }

    private static object From<T>(T number, ElementKind to)
        where T : INumber<T> => to switch
        {
            ElementKind.Char => (char)long.CreateTruncating(number),
            ElementKind.SByte => (sbyte)long.CreateTruncating(number),
            ElementKind.Byte => (byte)long.CreateTruncating(number),
            ElementKind.Int16 => (short)long.CreateTruncating(number),
            ElementKind.UInt16 => (ushort)long.CreateTruncating(number),
            ElementKind.Int32 => int.CreateTruncating(number),
            ElementKind.UInt32 => uint.CreateTruncating(number),
            ElementKind.Int64 or ElementKind.IntPtr => long.CreateTruncating(number),
            ElementKind.UInt64 or ElementKind.UIntPtr => ulong.CreateTruncating(number),
            ElementKind.Single => float.CreateTruncating(number),
            ElementKind.Double => double.CreateTruncating(number),
            _ => (object)decimal.CreateChecked(number),
        };

    private static object Integer<T>(string symbol, T a, object right)
        where T : IBinaryInteger<T> => symbol switch
        {
            "<<" => a << (int)right,
            ">>" => a >> (int)right,
            "&" => a & (T)right,
            "|" => a | (T)right,
            "^" => a ^ (T)right,
            _ => Number(symbol, a, (T)right),
        };

    private static object Number<T>(string symbol, T a, T b)
        where T : INumber<T> => symbol switch
        {
            "+" => a + b,
            "-" => a - b,
            "*" => a * b,
            "/" => a / b,
            "%" => a % b,
            "<" => a < b,
            ">" => a > b,
            "<=" => a <= b,
            ">=" => a >= b,
            "==" => a == b,
            _ => a != b,
        };
}
