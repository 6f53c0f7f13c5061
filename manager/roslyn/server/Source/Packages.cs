using System.Collections.Concurrent;

namespace Flightdeck.Roslyn.Source;

/// <summary>Recognises the files of NuGet packages, which every solution on the machine shares.</summary>
internal static class Packages
{
    // NuGet writes this file into the folder of each package that it has unpacked.
    private const string Marker = ".nupkg.metadata";

    private static readonly ConcurrentDictionary<string, string> Known = new(Paths.Comparer);

    /// <summary>The name of the package that a file belongs to, or null if it belongs to none.</summary>
    public static string? Of(string file)
    {
        var folder = Path.GetDirectoryName(file) ?? "";
        if (Known.TryGetValue(folder, out var known))
        {
            return known;
        }
        // Only what is found is remembered, as the next restore may unpack a package into any other folder.
        var version = Paths.Ancestors(folder).FirstOrDefault(above => File.Exists(Path.Combine(above, Marker)));
        return Path.GetFileName(Path.GetDirectoryName(version)) is { } name ? Known[folder] = name : null;
    }
}
