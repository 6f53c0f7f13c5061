namespace Flightdeck.Roslyn.Loading;

/// <summary>Short texts that change whenever something on disk does.</summary>
internal static class Stamps
{
    /// <summary>
    /// The stamp of a file, of the names that a wildcard matches, or of a folder with the entries directly in it.
    /// </summary>
    public static string Of(string path)
    {
        try
        {
            return Wildcard.Is(path) ? OfNames(new(path))
                : new FileInfo(path) is { Exists: true } file ? Of(file)
                : Directory.Exists(path) ? Digest.Of(new DirectoryInfo(path).EnumerateFileSystemInfos().Select(Of).Order())
                : "";
        }
        catch (Exception e) when (e is IOException or UnauthorizedAccessException)
        {
            return "";
        }
    }

    public static string OfNames(Wildcard wildcard) => Digest.Of(wildcard.Files().Order(StringComparer.Ordinal));

    /// <summary>
    /// The stamp of a project file. For a file-based app it covers only the directives, since only they define the project.
    /// </summary>
    public static string OfProject(string file)
    {
        try
        {
            return Paths.IsCSharp(file)
                ? Digest.Of(File.ReadLines(file).Select((line, index) => (line, index))
                    .Where(each => each.line.TrimStart().StartsWith("#:", StringComparison.Ordinal))
                    .Select(each => $"{each.index} {each.line}"))
                : Of(file);
        }
        catch (Exception e) when (e is IOException or UnauthorizedAccessException)
        {
            return "";
        }
    }

    private static string Of(FileSystemInfo entry) =>
        $"{entry.FullName} {(entry as FileInfo)?.Length} {entry.LastWriteTimeUtc.Ticks}";
}
