using System.Collections.Concurrent;
using Microsoft.Build.FileSystem;

namespace Flightdeck.BuildHost;

/// <summary>The names in a folder that match a pattern such as *.cs.</summary>
internal sealed record Wildcard(string Folder, string Pattern);

/// <summary>The disk as an evaluation sees it. It notes every path that is tested and every folder that is listed.</summary>
internal sealed class WatchedDisk(Sdk sdk) : MSBuildFileSystemBase
{
    private readonly ConcurrentDictionary<string, bool> _probes = new();
    private readonly ConcurrentDictionary<Wildcard, bool> _listings = new();

    public IEnumerable<string> Probes => _probes.Keys;

    public IEnumerable<Wildcard> Listings => _listings.Keys;

    public override bool FileExists(string path) => base.FileExists(Probe(path));

    public override bool DirectoryExists(string path) => base.DirectoryExists(Probe(path));

    public override bool FileOrDirectoryExists(string path) => base.FileOrDirectoryExists(Probe(path));

    public override IEnumerable<string> EnumerateFiles(string path, string searchPattern, SearchOption searchOption) =>
        base.EnumerateFiles(List(path, searchPattern), searchPattern, searchOption);

    public override IEnumerable<string> EnumerateDirectories(string path, string searchPattern, SearchOption searchOption) =>
        base.EnumerateDirectories(List(path, searchPattern), searchPattern, searchOption);

    public override IEnumerable<string> EnumerateFileSystemEntries(string path, string searchPattern, SearchOption searchOption) =>
        base.EnumerateFileSystemEntries(List(path, searchPattern), searchPattern, searchOption);

    public string List(string folder, string? pattern)
    {
        if (Outside(folder) is { } path)
        {
            _listings.TryAdd(new Wildcard(path, pattern is null or "" or "*.*" ? "*" : pattern), true);
        }
        return folder;
    }

    private string Probe(string text)
    {
        if (Outside(text) is { } path)
        {
            _probes.TryAdd(path, true);
        }
        return text;
    }

    private string? Outside(string text) =>
        Paths.Resolve(Environment.CurrentDirectory, text) is { } path && !sdk.Owns(path) ? path : null;
}
