namespace Flightdeck.Adapter.Engine;

/// <summary>Turns the paths that a PDB recorded into paths on this machine.</summary>
internal sealed class SourceMap
{
    private readonly List<string[]> _prefixes = [];

    public SourceMap(Json map)
    {
        foreach (string built in map.Keys)
        {
            _prefixes.Add([Slashed(built).TrimEnd('/'), map.RequiredText(built).TrimEnd('/', '\\')]);
        }
    }

    /// <summary>The PDB may come from another system, so both kinds of slash separate the names.</summary>
    public static string FileName(string path) => path[(Slashed(path).LastIndexOf('/') + 1)..];

    /// <summary>A client's path in the form in which paths are compared.</summary>
    public static string Normalised(string path) => IsOnAnotherSystem(path)
        ? char.ToUpperInvariant(path[0]) + path[1..].Replace('/', '\\')
        : Path.GetFullPath(path);

    public string Mapped(string path)
    {
        string slashed = Slashed(path);
        string[]? longest = null;
        foreach (string[] prefix in _prefixes)
        {
            var comparison = prefix[0] is [_, ':', ..] ? StringComparison.OrdinalIgnoreCase : StringComparison.Ordinal;
            if ((slashed + "/").StartsWith(prefix[0] + "/", comparison) && prefix[0].Length >= (longest?[0].Length ?? 0))
            {
                longest = prefix;
            }
        }
        string mapped = longest == null ? path : longest[1] + slashed[longest[0].Length..];
        return Path.IsPathRooted(mapped) || (longest != null && IsOnAnotherSystem(mapped)) ? Normalised(mapped) : mapped;
    }

    /// <summary>
    /// Whether a path is that of a client on Windows, which reaches this adapter through a pipeTransport.
    /// </summary>
    private static bool IsOnAnotherSystem(string path) => !OperatingSystem.IsWindows() && path is [_, ':', '\\' or '/', ..];

    private static string Slashed(string path) => path.Replace('\\', '/');
}
