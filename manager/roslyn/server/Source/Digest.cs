namespace Flightdeck.Roslyn.Source;

/// <summary>A short fingerprint of text that is the same in every run.</summary>
internal static class Digest
{
    // FNV-1a: the framework's own hashes would load OpenSSL, which is slow and not always there.
    public static string Of(IEnumerable<string> lines)
    {
        const ulong Prime = 1099511628211;
        var hash = 14695981039346656037;
        foreach (var line in lines)
        {
            foreach (var c in line)
            {
                hash = (hash ^ c) * Prime;
            }
            hash = (hash ^ '\n') * Prime;
        }
        return hash.ToString("x16");
    }
}
