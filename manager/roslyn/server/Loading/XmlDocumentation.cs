using System.Globalization;
using System.Text;

namespace Flightdeck.Roslyn.Loading;

/// <summary>
/// Reads members from an assembly's documentation file by their offsets. Roslyn's own reader keeps the whole file in
/// memory, which is tens of megabytes for the framework.
/// </summary>
internal sealed class XmlDocumentation(string file) : DocumentationProvider
{
    private readonly Lazy<Dictionary<int, (int Start, int Length)>> index = new(() => Index(file));

    public override bool Equals(object? obj) => ReferenceEquals(this, obj);

    public override int GetHashCode() => file.GetHashCode();

    protected override string? GetDocumentationForSymbol(
        string documentationMemberID, CultureInfo preferredCulture, CancellationToken cancellationToken = default)
    {
        try
        {
            if (!index.Value.TryGetValue(Key(Encoding.UTF8.GetBytes(documentationMemberID)), out var member))
            {
                return null;
            }
            using var handle = File.OpenHandle(file);
            var bytes = new byte[member.Length];
            var xml = Encoding.UTF8.GetString(bytes, 0, RandomAccess.Read(handle, bytes, member.Start));
            return xml.Contains(documentationMemberID, StringComparison.Ordinal) ? xml : null;
        }
        catch (Exception e) when (e is IOException or UnauthorizedAccessException)
        {
            return null;
        }
    }

    private static Dictionary<int, (int, int)> Index(string file)
    {
        var opening = "<member name=\""u8;
        var closing = "</member>"u8;
        ReadOnlySpan<byte> rest = File.ReadAllBytes(file);
        var size = rest.Length;
        Dictionary<int, (int, int)> members = [];
        while (rest.IndexOf(opening) is >= 0 and var start && rest[start..].IndexOf(closing) is >= 0 and var length)
        {
            var name = rest[(start + opening.Length)..];
            members[Key(name[..Math.Max(0, name.IndexOf((byte)'"'))])] =
                (size - rest.Length + start, length + closing.Length);
            rest = rest[(start + opening.Length)..];
        }
        return members;
    }

    private static int Key(ReadOnlySpan<byte> name)
    {
        var hash = new HashCode();
        hash.AddBytes(name);
        return hash.ToHashCode();
    }
}
