namespace Flightdeck.Roslyn.Source;

/// <summary>Questions about paths that go by their names alone.</summary>
internal static class Paths
{
    private static readonly StringComparison Comparison = OperatingSystem.IsLinux()
        ? StringComparison.Ordinal
        : StringComparison.OrdinalIgnoreCase;

    public static StringComparer Comparer { get; } = StringComparer.FromComparison(Comparison);

    public static bool IsCSharp(string file) => file.EndsWith(".cs", StringComparison.OrdinalIgnoreCase);

    public static bool IsRazor(string file) => Path.GetExtension(file).ToLowerInvariant() is ".razor" or ".cshtml";

    public static bool HoldsCSharp(string? file) => file is not null && (IsCSharp(file) || IsRazor(file));

    public static bool IsUnder(string folder, string path) =>
        path.Length > folder.Length
            && path[folder.Length] == Path.DirectorySeparatorChar
            && path.StartsWith(folder, Comparison);

    /// <summary>A path as answers give it: relative to the root, with forward slashes, where it lies inside.</summary>
    public static string Display(string root, string path) =>
        IsUnder(root, path) ? path[(root.Length + 1)..].Replace(Path.DirectorySeparatorChar, '/') : path;

    /// <summary>A folder and those above it, nearest first.</summary>
    public static IEnumerable<string> Ancestors(string? folder)
    {
        for (; folder is not null; folder = Path.GetDirectoryName(folder))
        {
            yield return folder;
        }
    }
}
