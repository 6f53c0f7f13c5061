using System.Globalization;
using System.Runtime.InteropServices;
using System.Text;

namespace Flightdeck.Adapter.Values;

/// <summary>Values that the adapter can hold itself: their bytes in the debuggee, and how they are written.</summary>
internal static class Scalars
{
    public static bool IsScalar(RuntimeType type) => type.IsPrimitive || type.IsEnum || type.IsDecimal;

    public static object FromBytes(RuntimeType type, byte[] bytes) => type.Kind switch
    {
        ElementKind.Boolean => bytes[0] != 0,
        ElementKind.Char => BitConverter.ToChar(bytes),
        ElementKind.SByte => (sbyte)bytes[0],
        ElementKind.Byte => bytes[0],
        ElementKind.Int16 => BitConverter.ToInt16(bytes),
        ElementKind.UInt16 => BitConverter.ToUInt16(bytes),
        ElementKind.Int32 => BitConverter.ToInt32(bytes),
        ElementKind.UInt32 => BitConverter.ToUInt32(bytes),
        ElementKind.Int64 or ElementKind.IntPtr => BitConverter.ToInt64(bytes),
        ElementKind.UInt64 or ElementKind.UIntPtr => BitConverter.ToUInt64(bytes),
        ElementKind.Single => BitConverter.ToSingle(bytes),
        ElementKind.Double => BitConverter.ToDouble(bytes),
        _ => MemoryMarshal.Read<decimal>(bytes),
    };

    public static byte[] ToBytes(object scalar) => scalar switch
    {
        bool flag => BitConverter.GetBytes(flag),
        float number => BitConverter.GetBytes(number),
        double number => BitConverter.GetBytes(number),
        decimal number => MemoryMarshal.AsBytes<decimal>([number]).ToArray(),
        _ => BitConverter.GetBytes(Bits(scalar))[..SizeOf(scalar)],
    };

    /// <summary>An integer's bits, extended by its sign.</summary>
    public static long Bits(object integer) =>
        integer is ulong large ? (long)large : Convert.ToInt64(integer, CultureInfo.InvariantCulture);

    public static int SizeOf(RuntimeType type) =>
        type.IsDecimal ? sizeof(decimal) : SizeOf(FromBytes(type.Underlying, new byte[sizeof(long)]));

    public static string Format(object scalar, bool hexadecimal) => scalar switch
    {
        bool flag => flag ? "true" : "false",
        char letter => Format((ushort)letter, hexadecimal) + " " + Quote(letter.ToString(), '\''),
        float or double or decimal => ((IFormattable)scalar).ToString(null, CultureInfo.InvariantCulture),
        _ when hexadecimal => "0x" + ((IFormattable)scalar).ToString("x" + (2 * SizeOf(scalar)).ToString(), null),
        _ => scalar.ToString()!,
    };

    public static string Quote(string text, char quote = '"')
    {
        var quoted = new StringBuilder().Append(quote);
        for (int i = 0; i < text.Length; i++)
        {
            char c = text[i];
            _ = c switch
            {
                '\n' => quoted.Append("\\n"),
                '\r' => quoted.Append("\\r"),
                '\t' => quoted.Append("\\t"),
                '\0' => quoted.Append("\\0"),
                _ when c == quote || c == '\\' => quoted.Append('\\').Append(c),
                _ when char.IsSurrogatePair(text, i) => quoted.Append(c).Append(text[++i]),
                _ when char.IsControl(c) || char.IsSurrogate(c) => quoted.Append("\\u").Append(((int)c).ToString("x4")),
                _ => quoted.Append(c),
            };
        }
        return quoted.Append(quote).ToString();
    }

    /// <summary>
    /// Writes an enum's name. For flags it writes the names that add up to the value, and if there are no such names,
    /// the number.
    /// </summary>
    public static string FormatEnum(TypeDef type, object number, bool hexadecimal)
    {
        long bits = Bits(number);
        var members = type.Fields.FindAll(field => field.IsLiteral);
        if (members.Find(member => Bits(member.Constant!) == bits) is { } exact)
        {
            return exact.Name;
        }
        var names = new List<string>();
        if (type.Attribute("FlagsAttribute") != null)
        {
            members.Sort((a, b) => ((ulong)Bits(b.Constant!)).CompareTo((ulong)Bits(a.Constant!)));
            foreach (var member in members)
            {
                if (Bits(member.Constant!) is not 0 and var flag && (bits & flag) == flag)
                {
                    names.Insert(0, member.Name);
                    bits &= ~flag;
                }
            }
        }
        return bits == 0 && names.Count > 0 ? string.Join(" | ", names) : Format(number, hexadecimal);
    }

    private static int SizeOf(object scalar) => scalar switch
    {
        bool or byte or sbyte => 1,
        char or short or ushort => 2,
        int or uint or float => 4,
        _ => 8,
    };
}
