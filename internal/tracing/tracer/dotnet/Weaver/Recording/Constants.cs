using System.Globalization;
using System.Reflection.Metadata;

namespace Flightdeck.Tracer.Weaving.Recording;

/// <summary>Describes constants, which no probe sees because the compiler puts their values into the code.</summary>
internal static class Constants
{
    /// <summary>A constant's scope is a stretch of the source, since the lambdas and local functions in its block see it too.</summary>
    public static IEnumerable<ConstantMap> Of(WovenMethod method)
    {
        var symbols = method.Module.Symbols;
        foreach (var scope in symbols.GetLocalScopes(method.Handle).Select(symbols.GetLocalScope).Where(scope => scope.GetLocalConstants().Count > 0))
        {
            var within = method.Statements.FindAll(statement => statement.Offset >= scope.StartOffset && statement.Offset < scope.EndOffset);
            if (within is not [{ File: var file }, ..])
            {
                continue;
            }
            var spans = within.FindAll(statement => statement.File == file).ConvertAll(statement => statement.Span);
            int[] first = spans.MinBy(span => (span[0], span[1]))!, last = spans.MaxBy(span => (span[2], span[3]))!;
            foreach (var constant in scope.GetLocalConstants().Select(symbols.GetLocalConstant))
            {
                var (type, literal) = Read(method, symbols.GetBlobReader(constant.Signature));
                yield return new(symbols.GetString(constant.Name), type.Name, type.Key, literal, file, [first[0], first[1], last[2], last[3]]);
            }
        }
    }

    /// <summary>Writes a value as a C# literal, or gives null if it has none.</summary>
    public static string? Literal(object? value) => value switch
    {
        null => "null",
        bool flag => flag ? "true" : "false",
        // Half of a surrogate pair would not survive the map's JSON.
        char letter when char.IsSurrogate(letter) => null,
        string text when string.Concat(text.EnumerateRunes()) != text => null,
        char letter => $"'{Escaped(letter)}'",
        string text => $"\"{string.Concat(text.Select(Escaped))}\"",
        float.NaN or float.PositiveInfinity or float.NegativeInfinity or double.NaN or double.PositiveInfinity or double.NegativeInfinity => null,
        _ => Convert.ToString(value, CultureInfo.InvariantCulture)
            + value switch { uint => "U", long => "L", ulong => "UL", float => "F", double => "D", decimal => "M", _ => "" },
    };

    private static string Escaped(char letter) => letter is '"' or '\'' or '\\' || char.IsControl(letter) ? $"\\u{(int)letter:x4}" : letter.ToString();

    /// <summary>Reads a LocalConstantSig of the portable PDB format. The literal of an enum is its number.</summary>
    private static (Sig Type, string? Literal) Read(WovenMethod method, BlobReader blob)
    {
        var signatures = method.Module.Signatures;
        var code = blob.ReadSignatureTypeCode();
        switch (code)
        {
            case SignatureTypeCode.String: // null is written as a single byte
                return (signatures.GetPrimitiveType(PrimitiveTypeCode.String), Literal(blob.RemainingBytes == 1 ? null : blob.ReadUTF16(blob.RemainingBytes)));
            case >= SignatureTypeCode.Boolean and <= SignatureTypeCode.Double:
                string? literal = Literal(blob.ReadConstant((ConstantTypeCode)code));
                return (blob.RemainingBytes > 0 ? Named() : signatures.GetPrimitiveType((PrimitiveTypeCode)code), literal);
            case SignatureTypeCode.TypeHandle:
                var type = Named();
                return (type, blob.RemainingBytes == 0 ? "null" : type.Key == "System.Decimal" ? Literal(blob.ReadDecimal()) : null);
            default:
                return (Sig.Object, code == SignatureTypeCode.Object ? "null" : null);
        }

        Sig Named() => method.Module.TypeOf(blob.ReadTypeHandle(), method.Context);
    }
}
