using System.Collections.Concurrent;

namespace Flightdeck.Roslyn.Source;

/// <summary>Recognises the files of NuGet packages, which every solution on the machine shares.</summary>
internal static class Packages
{
    // NuGet writes this file into the folder of each package that it has unpacked.
    private const string Marker = ".nupkg.metadata";

    private static readonly ConcurrentDictionary<string, string?> Names = new(Paths.Comparer);

    /// <summary>The name of the package that a file belongs to, or null if it belongs to none.</summary>
    public static string? Of(string file) => Names.GetOrAdd(Path.GetDirectoryName(file) ?? "", static folder =>
    {
        var version = Paths.Ancestors(folder).FirstOrDefault(above => File.Exists(Path.Combine(above, Marker)));
        return Path.GetFileName(Path.GetDirectoryName(version));
    });
}
