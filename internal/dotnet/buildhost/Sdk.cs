namespace Flightdeck.BuildHost;

/// <summary>The .NET installation, whose files change only with the list of its versions.</summary>
internal sealed class Sdk(string sdkFolder)
{
    private readonly string _root = Path.GetFullPath(Path.Combine(sdkFolder, "..", "..")) + Path.DirectorySeparatorChar;

    public bool Owns(string? path) => path is not null && path.StartsWith(_root, StringComparison.Ordinal);
}
