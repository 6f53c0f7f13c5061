namespace Flightdeck.BuildHost;

/// <summary>The .NET installation. Its files are assumed to change only when the list of its versions does.</summary>
internal sealed class Sdk(string sdkFolder)
{
    private readonly string _root = Path.GetFullPath(Path.Combine(sdkFolder, "..", "..")) + Path.DirectorySeparatorChar;

    public bool Owns(string? path) => path is not null && path.StartsWith(_root, StringComparison.Ordinal);
}
