namespace Flightdeck.Adapter.Metadata;

/// <summary>
/// The table in a PDB that gives a web address for each source file, or for each prefix that ends in *.
/// </summary>
internal sealed class SourceLink
{
    private readonly Json _documents = [];

    /// <summary>
    /// A table that cannot be read is taken as empty, since the library's source is then just not on offer.
    /// </summary>
    public SourceLink(string json)
    {
        try
        {
            _documents = json == "" ? [] : JsonReader.Parse(json).Object("documents");
        }
        catch (Exception failure) when (failure is FormatException or DebugException)
        {
            _documents = [];
        }
    }

    /// <summary>The longest pattern that fits wins, and case is ignored.</summary>
    public string? UrlOf(string path)
    {
        string? url = null;
        int longest = -1;
        foreach (var (pattern, target) in _documents)
        {
            string prefix = pattern.TrimEnd('*');
            bool fits = path.StartsWith(prefix, StringComparison.OrdinalIgnoreCase)
                && (prefix != pattern || path.Length == prefix.Length);
            if (fits && prefix.Length > longest && target is string template)
            {
                string[] rest = Array.ConvertAll(path[prefix.Length..].Split('/', '\\'), Uri.EscapeDataString);
                url = template.Replace("*", string.Join('/', rest));
                longest = prefix.Length;
            }
        }
        return url;
    }
}
