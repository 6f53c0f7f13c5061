using System.Buffers;

namespace Flightdeck.BuildHost;

internal static class Paths
{
    private const int MaxLength = 1024;
    private static readonly SearchValues<char> NotInPaths = SearchValues.Create("\0\r\n*?<>|\"");

    public static bool Within(string folder, string path) =>
        path.StartsWith(folder, StringComparison.Ordinal) && (path.Length == folder.Length || path[folder.Length] == Path.DirectorySeparatorChar);

    /// <summary>The absolute form of a text that may be a path, or null for a text that cannot be one.</summary>
    public static string? Resolve(string folder, string? text)
    {
        if (string.IsNullOrEmpty(text) || text.Length > MaxLength || text.AsSpan().ContainsAny(NotInPaths))
        {
            return null;
        }
        return Path.TrimEndingDirectorySeparator(Path.GetFullPath(text.Replace('\\', Path.DirectorySeparatorChar), folder));
    }
}
