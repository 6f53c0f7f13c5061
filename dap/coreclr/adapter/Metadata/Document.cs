using System.IO.Compression;
using System.Reflection.Metadata;
using System.Text;

namespace Flightdeck.Adapter.Metadata;

/// <summary>A source file as the compiler saw it.</summary>
internal sealed class Document(Module module, DocumentHandle handle)
{
    private static readonly Guid s_embeddedSource = new("0E8A571B-6926-466E-B4AD-8AB04611F5FE");

    private List<Statement>? _statements;

    public Module Module { get; } = module;

    public string Path { get; } = module.Symbols!.Reader.GetString(module.Symbols.Reader.GetDocument(handle).Name);

    /// <summary>Where the client has the file, when a breakpoint has shown that to differ from <see cref="Path"/>.</summary>
    public string? LocalPath { get; set; }

    public bool IsEmbedded => Module.Symbols!.Custom(handle, s_embeddedSource).Length > 0;

    public List<Statement> Statements => _statements ??= ReadStatements();

    /// <summary>Whether the text is what was compiled. A change of line endings alone moves no statement, and is allowed.</summary>
    public bool Matches(byte[] text)
    {
        var reader = Module.Symbols!.Reader;
        byte[] hash = reader.GetBlobBytes(reader.GetDocument(handle).Hash);
        if (Checksum.Matches(text, hash))
        {
            return true;
        }
        string unix = Encoding.Latin1.GetString(text).Replace("\r\n", "\n");
        return Checksum.Matches(Encoding.Latin1.GetBytes(unix), hash) || Checksum.Matches(Encoding.Latin1.GetBytes(unix.Replace("\n", "\r\n")), hash);
    }

    public string ReadEmbedded()
    {
        var blob = Module.Symbols!.Custom(handle, s_embeddedSource);
        bool compressed = blob.ReadInt32() > 0;
        var stored = new MemoryStream(blob.ReadBytes(blob.RemainingBytes));
        using var text = new StreamReader(compressed ? new DeflateStream(stored, CompressionMode.Decompress) : stored);
        return text.ReadToEnd();
    }

    private List<Statement> ReadStatements()
    {
        var statements = new List<Statement>();
        foreach (var method in Module.Symbols!.MethodsIn(handle))
        {
            statements.AddRange(method.Symbols.Points.FindAll(point => point.Document == this));
        }
        return statements;
    }
}
