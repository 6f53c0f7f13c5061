namespace Flightdeck.Adapter.Platform;

/// <summary>Tells the native executables that start a .NET program from other executables.</summary>
internal static class Launcher
{
    // The largest launcher is the one that holds a whole runtime. A single-file program's assemblies follow it.
    private const int LargestLauncher = 32 << 20;

    // Every launcher has this marker, beside which the SDK notes where a single-file program's assemblies are.
    private const string BundleMarker = "8b1202b96a612038727b930214d7a03213f5b9e6efae3318ee3b2dce24b36aae";

    public static bool IsDotnet(string executable) => BundleManifest(executable) != null;

    /// <summary>
    /// Returns the offset at which a single-file program lists its files. Returns 0 for another .NET launcher, and null
    /// for any other file.
    /// </summary>
    public static long? BundleManifest(string executable)
    {
        var launcher = Read(executable);
        int marker = launcher.IndexOf(Convert.FromHexString(BundleMarker));
        return marker < sizeof(long) ? null : BitConverter.ToInt64(launcher[(marker - sizeof(long))..]);
    }

    /// <summary>The part of an executable that may be a launcher, or nothing if the file cannot be read.</summary>
    public static ReadOnlySpan<byte> Read(string executable)
    {
        try
        {
            using var file = File.OpenRead(executable);
            byte[] start = new byte[Math.Min(file.Length, LargestLauncher)];
            file.ReadExactly(start);
            return start;
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException or ArgumentException)
        {
            return [];
        }
    }
}
