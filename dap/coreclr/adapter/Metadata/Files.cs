namespace Flightdeck.Adapter.Metadata;

/// <summary>Reads files that may be missing, and compares their paths.</summary>
internal static class Files
{
    // Linux gives up on a path after this many symbolic links, too.
    private const int MaxLinks = 40;

    private static readonly StringComparison s_pathComparison =
        OperatingSystem.IsLinux() ? StringComparison.Ordinal : StringComparison.OrdinalIgnoreCase;

    /// <summary>Returns null if the file cannot be read.</summary>
    public static byte[]? TryRead(string path)
    {
        try
        {
            return File.Exists(path) ? File.ReadAllBytes(path) : null;
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
        {
            return null;
        }
    }

    public static string Text(byte[] content) => new StreamReader(new MemoryStream(content)).ReadToEnd();

    public static bool IsUnder(string folder, string path) =>
        path.StartsWith(folder.TrimEnd('/', '\\') + Path.DirectorySeparatorChar, s_pathComparison);

    public static bool AreSame(string a, string b) => a == b || Resolve(a).Equals(Resolve(b), s_pathComparison);

    /// <summary>The path without symbolic links.</summary>
    public static string Resolve(string path, int links = 0)
    {
        if (Path.GetDirectoryName(path) is not { Length: > 0 } parent)
        {
            return path;
        }
        string folder = Resolve(parent, links), resolved = Path.Combine(folder, Path.GetFileName(path));
        string? target = links < MaxLinks ? new FileInfo(resolved).LinkTarget : null;
        return target == null ? resolved : Resolve(Path.GetFullPath(target, folder), links + 1);
    }

    /// <summary>The folders that hold a path, nearest first.</summary>
    public static IEnumerable<string> Ancestors(string path)
    {
        for (string? folder = Path.GetDirectoryName(path); !string.IsNullOrEmpty(folder);
            folder = Path.GetDirectoryName(folder))
        {
            yield return folder;
        }
    }
}
