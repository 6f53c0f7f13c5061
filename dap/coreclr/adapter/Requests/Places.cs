namespace Flightdeck.Adapter.Requests;

/// <summary>Translates files, lines and columns between the client and the PDB.</summary>
internal sealed class Places
{
    private readonly List<Document> _embedded = [];

    public int LineShift { get; set; }

    public int ColumnShift { get; set; }

    public bool UsesUris { get; set; }

    public SourceMap Sources { get; set; } = new([]);

    public string Path(Json arguments)
    {
        var source = arguments.Object("source");
        if (source.Number("sourceReference") is > 0)
        {
            return Sources.LocalPath(Embedded(source));
        }
        string path = source.RequiredText("path");
        path = path.StartsWith("file://", StringComparison.Ordinal) ? FromUri(path) : path;
        return path == "" || path.Contains('\0') ? throw new DebugException("\"path\" is not a file name.") : System.IO.Path.GetFullPath(path);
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

    /// <summary>A file that is not on this machine is offered from the PDB, if it is embedded there.</summary>
    public Json Source(Document document)
    {
        string path = Sources.LocalPath(document);
        var source = new Json { ["name"] = SourceMap.FileName(path), ["path"] = ForClient(path) };
        if (!File.Exists(path) && document.IsEmbedded)
        {
            if (!_embedded.Contains(document))
            {
                _embedded.Add(document);
            }
            source["sourceReference"] = _embedded.IndexOf(document) + 1;
        }
        return source;
    }

    public Json Content(Json arguments) => new() { ["content"] = Embedded(arguments).ReadEmbedded() };

    private static string FromUri(string uri) =>
        Uri.TryCreate(uri.Replace("file://localhost/", "file:///"), UriKind.Absolute, out var parsed) ? parsed.LocalPath : throw new DebugException($"{uri} is not a file's URI.");

    private static string ToUri(string path) =>
        "file:///" + string.Join("/", Array.ConvertAll(path.Replace('\\', '/').TrimStart('/').Split('/'), Uri.EscapeDataString));

    private Document Embedded(Json arguments) =>
        _embedded.ElementAtOrDefault(arguments.RequiredNumber("sourceReference") - 1) ?? throw new DebugException("That source is not embedded in any PDB.");
}
