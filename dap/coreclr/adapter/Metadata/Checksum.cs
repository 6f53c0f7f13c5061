using System.Security.Cryptography;

namespace Flightdeck.Adapter.Metadata;

/// <summary>Checks source text against the hash in a PDB.</summary>
internal static class Checksum
{
    /// <summary>
    /// Loads the system's hashing library in the background, since the first breakpoint would wait for that.
    /// </summary>
    public static void Prepare() => new Thread(() => SHA256.HashData([])) { IsBackground = true }.Start();

    /// <summary>A hash that is absent, or of an unknown kind, matches anything.</summary>
    public static bool Matches(byte[] text, byte[] hash) => hash.Length switch
    {
        SHA256.HashSizeInBytes => SHA256.HashData(text).AsSpan().SequenceEqual(hash),
        SHA1.HashSizeInBytes => SHA1.HashData(text).AsSpan().SequenceEqual(hash),
        _ => true,
    };
}
