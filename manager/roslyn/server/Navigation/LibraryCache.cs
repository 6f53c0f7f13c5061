namespace Flightdeck.Roslyn.Navigation;

/// <summary>
/// A file that the cache of library source may lack, described so that the client can get it. The client's package
/// librarysource defines the kinds, and the cache's layout.
/// </summary>
internal sealed record Need(string Kind, string Id, string Name)
{
    public string? Checksum { get; init; }

    public string? Url { get; init; }

    public string? Assembly { get; init; }

    public string? Type { get; init; }
}

/// <summary>The folder of read-only source that the debug adapter also reads, so that breakpoints in it can bind.</summary>
internal static class LibraryCache
{
    private static readonly string? Shared = Environment.GetEnvironmentVariable("FLIGHTDECK_LIBRARY_CACHE");

    public static string FileOf(Snapshot snapshot, Need need) =>
        Path.Join(Shared ?? snapshot.Cache, need.Kind == "source" ? "sources" : need.Kind, need.Id, need.Name);

    /// <summary>Names a source file by the hash that a PDB has for it.</summary>
    public static Need Source(ReadOnlySpan<byte> hash, string path) =>
        new("source", Convert.ToHexString(hash).ToLowerInvariant(), path.Split('/', '\\')[^1]);

    /// <summary>Saves a source generator's output where the debug adapter looks for copies of embedded source.</summary>
    public static Place PlaceOfGenerated(Snapshot snapshot, Location location)
    {
        var text = location.SourceTree!.GetText();
        var file = FileOf(snapshot, Source(text.GetChecksum().AsSpan(), location.SourceTree.FilePath));
        Save(file, System.Text.Encoding.UTF8.GetBytes(text.ToString()));
        return Lines.PlaceOf(file, text, location.SourceSpan);
    }

    /// <summary>Writes a read-only file, unless it exists.</summary>
    public static void Save(string file, byte[] content)
    {
        if (File.Exists(file))
        {
            return;
        }
        var draft = $"{file}.{Guid.NewGuid():N}";
        Directory.CreateDirectory(Path.GetDirectoryName(file)!);
        File.WriteAllBytes(draft, content);
        File.Move(draft, file, overwrite: true);
        File.SetAttributes(file, FileAttributes.ReadOnly);
    }
}
