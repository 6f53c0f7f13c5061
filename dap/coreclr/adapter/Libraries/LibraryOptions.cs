using System.IO.Enumeration;

namespace Flightdeck.Adapter.Libraries;

/// <summary>
/// What a launch allows for getting library source. Flightdeck's windows ask the user and then do the work themselves.
/// Any other editor cannot ask, so there nothing is downloaded unless the launch arguments say so.
/// </summary>
internal sealed class LibraryOptions
{
    private readonly Json _client, _sourceLinks;

    public LibraryOptions(Json arguments)
    {
        ClientFetches = arguments.Member("flightdeckLibraries") != null;
        _client = arguments.Object("flightdeckLibraries");
        _sourceLinks = arguments.Object("sourceLinkOptions");
        var symbols = arguments.Object("symbolOptions");
        Servers = symbols.List<string>("searchPaths");
        if (symbols.Flag("searchMicrosoftSymbolServer"))
        {
            Servers.Add("microsoft");
        }
        if (symbols.Flag("searchNuGetOrgSymbolServer"))
        {
            Servers.Add("nuget");
        }
    }

    /// <summary>Whether needs go to the client. Otherwise they go to <see cref="FetchProcess"/>.</summary>
    public bool ClientFetches { get; }

    /// <summary>The symbol servers and folders that the launch arguments name.</summary>
    public List<string> Servers { get; }

    public bool DownloadsSymbols =>
        ClientFetches ? _client.Flag("download") : FetchProcess.IsAvailable && Servers.Count > 0;

    /// <summary>Whether a download can start without a question to the user.</summary>
    public bool DownloadsUnasked => DownloadsSymbols && !_client.Flag("asksFirst");

    public bool Decompiles => ClientFetches ? _client.Flag("decompile") : FetchProcess.HasDecompiler;

    /// <summary>
    /// The first pattern that fits decides. If no pattern fits, a launch that names symbol servers also allows Source
    /// Link.
    /// </summary>
    public bool Downloads(string url)
    {
        foreach (string pattern in ClientFetches || !FetchProcess.IsAvailable ? [] : _sourceLinks.Keys.ToArray())
        {
            if (FileSystemName.MatchesSimpleExpression(pattern, url))
            {
                return _sourceLinks.Object(pattern).Flag("enabled", true);
            }
        }
        return DownloadsSymbols;
    }
}
