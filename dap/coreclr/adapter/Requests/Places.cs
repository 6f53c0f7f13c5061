namespace Flightdeck.Adapter.Requests;

/// <summary>Translates files, lines and columns between the client and the PDB.</summary>
internal sealed class Places(Session session)
{
    /// <summary>
    /// The documents that the client knows by a source reference, which is their place in this list plus one.
    /// </summary>
    private readonly List<Document> _referenced = [];

    public int LineShift { get; set; }

    public int ColumnShift { get; set; }

    public bool UsesUris { get; set; }

    public SourceFinder Sources => session.Runner!.Debuggee.Sources;

    public string Path(Json arguments)
    {
        var source = arguments.Object("source");
        if (source.Number("sourceReference") is > 0)
        {
            return session.Runner!.Debuggee.Options.Sources.Mapped(Referenced(source).Path);
        }
        string path = source.RequiredText("path");
        path = path.StartsWith("file://", StringComparison.Ordinal) ? FromUri(path) : path;
        return path == "" || path.Contains('\0')
            ? throw new DebugException("\"path\" is not a file name.")
            : SourceMap.Normalised(path);
    }

    public string ForClient(string path) => UsesUris ? ToUri(path) : path;

    public int Line(Json arguments, string name = "line") => arguments.RequiredNumber(name) + LineShift;

    public int Column(Json arguments, string name = "column") => arguments.Number(name) + ColumnShift ?? 0;

    /// <summary>Adds a statement's extent to a message.</summary>
    public Json Spanning(Statement statement, Json message)
    {
        message["line"] = statement.Line - LineShift;
        message["column"] = statement.Column - ColumnShift;
        message["endLine"] = statement.EndLine - LineShift;
        message["endColumn"] = statement.EndColumn - ColumnShift;
        return message;
    }

    /// <summary>
    /// Describes a document to the client. One that has no file on this machine gets a source reference if it is embedded
    /// or can be downloaded. Flightdeck's windows get files only, so for them the result is null until there is one.
    /// </summary>
    public Json? Source(Document document)
    {
        var debuggee = session.Runner!.Debuggee;
        bool isRemote = debuggee.Options.ClientIsRemote;
        string? file = isRemote ? null : debuggee.Libraries.FileOf(document);
        var source = new Json
        {
            ["name"] = document.Name,
            ["path"] = ForClient(file ?? debuggee.Options.Sources.Mapped(document.Path)),
        };
        source["origin"] = document.Symbols.Origin == SymbolOrigin.Decompiler ? "decompiled" : null;
        if (file != null || (isRemote && document.Module.IsUserCode && !document.IsEmbedded))
        {
            return source;
        }
        if (debuggee.Options.Libraries.ClientFetches && !document.IsEmbedded)
        {
            return null;
        }
        if (document.IsEmbedded || debuggee.Libraries.CanDownload(document))
        {
            if (!_referenced.Contains(document))
            {
                _referenced.Add(document);
            }
            source["sourceReference"] = _referenced.IndexOf(document) + 1;
        }
        return source;
    }

    public Document Referenced(Json arguments) =>
        _referenced.ElementAtOrDefault(arguments.RequiredNumber("sourceReference") - 1)
            ?? throw new DebugException("That source is not embedded in any PDB.");

    private static string FromUri(string uri) =>
        Uri.TryCreate(uri.Replace("file://localhost/", "file:///"), UriKind.Absolute, out var parsed)
            ? parsed.LocalPath
            : throw new DebugException($"{uri} is not a file's URI.");

    private static string ToUri(string path) =>
        "file:///" + string.Join(
            "/", Array.ConvertAll(path.Replace('\\', '/').TrimStart('/').Split('/'), Uri.EscapeDataString));
}
