using System.IO.Compression;
using System.Reflection.Metadata;
using System.Text;
using Flightdeck.Adapter.Editing;

namespace Flightdeck.Adapter.Metadata;

/// <summary>A source file as the compiler saw it.</summary>
internal sealed class Document(Symbols symbols, DocumentHandle handle)
{
    private static readonly Guid s_embeddedSource = new("0E8A571B-6926-466E-B4AD-8AB04611F5FE");

    /// <summary>How each version of the module has moved the statements that it did not compile again.</summary>
    private readonly List<(int Version, List<LineShift> Shifts)> _moves = [];
    private List<Statement>? _statements;
    private int _listedVersion;
    private byte[]? _editedHash;
    private Document? _newest;

    public Symbols Symbols { get; } = symbols;

    public Module Module => Symbols.Module;

    /// <summary>The path that the PDB recorded, which need not exist on this machine.</summary>
    public string Path { get; } = symbols.Reader.GetString(symbols.Reader.GetDocument(handle).Name);

    public string Name => SourceMap.FileName(Path);

    /// <summary>The file on this machine that stands for the document, once one has been found.</summary>
    public string? LocalPath { get; set; }

    /// <summary>Whether this machine has been searched for the document's file. The search is made only once.</summary>
    public bool WasSearchedFor { get; set; }

    public bool IsEmbedded => Symbols.Custom(handle, s_embeddedSource).Length > 0;

    /// <summary>The address from which Source Link offers the file, or null.</summary>
    public string? Url => Hash.Length == 0 ? null : Symbols.SourceLink.UrlOf(Path);

    public byte[] Hash => _editedHash ?? Symbols.Reader.GetBlobBytes(Symbols.Reader.GetDocument(handle).Hash);

    public List<Statement> Statements =>
        _statements = _statements != null && _listedVersion == Module.Version ? _statements : ReadStatements();

    /// <summary>Notes the content that the file has in the edit that was applied last.</summary>
    public void Accept(byte[] content) => _editedHash = System.Security.Cryptography.SHA256.HashData(content);

    /// <summary>Takes the embedded source from the PDB of an edit, as a source generator has written it anew.</summary>
    public void FollowEdit(Document edited) => _newest = edited != this && edited.IsEmbedded ? edited : _newest;

    public void Move(List<LineShift> shifts) => _moves.Add((Module.Version, shifts));

    /// <summary>How far a line has moved since a version of the module.</summary>
    public int LinesMoved(int line, int version)
    {
        int now = line;
        foreach (var move in _moves)
        {
            for (int i = move.Shifts.Count - 1; i >= 0 && move.Version > version; i--)
            {
                if (move.Shifts[i].From <= now)
                {
                    now += move.Shifts[i].By;
                    break;
                }
            }
        }
        return now - line;
    }

    public bool MatchesFile(string path) => Files.TryRead(path) is { } content && Matches(content);

    /// <summary>
    /// Whether a file holds what was compiled. Different line endings move no statement, so they are allowed. Embedded
    /// source is compared as text, because a source generator's output never had a file with an encoding of its own.
    /// </summary>
    public bool Matches(byte[] content)
    {
        byte[] hash = Hash;
        if (Checksum.Matches(content, hash))
        {
            return true;
        }
        string unix = Encoding.Latin1.GetString(content).Replace("\r\n", "\n");
        return Checksum.Matches(Encoding.Latin1.GetBytes(unix), hash)
            || Checksum.Matches(Encoding.Latin1.GetBytes(unix.Replace("\n", "\r\n")), hash)
            || (IsEmbedded && Files.Text(content).ReplaceLineEndings() == Files.Text(ReadEmbedded()).ReplaceLineEndings());
    }

    public byte[] ReadEmbedded()
    {
        if (_newest != null)
        {
            return _newest.ReadEmbedded();
        }
        var blob = Symbols.Custom(handle, s_embeddedSource);
        bool compressed = blob.ReadInt32() > 0;
        byte[] stored = blob.ReadBytes(blob.RemainingBytes);
        if (!compressed)
        {
            return stored;
        }
        using var inflater = new DeflateStream(new MemoryStream(stored), CompressionMode.Decompress);
        var content = new MemoryStream();
        inflater.CopyTo(content);
        return content.ToArray();
    }

    private List<Statement> ReadStatements()
    {
        var statements = new List<Statement>();
        _listedVersion = Module.Version;
        foreach (var method in Symbols.IsOfEdit ? Module.Symbols!.MethodsIn(default) : Symbols.MethodsIn(handle))
        {
            statements.AddRange(method.SymbolsFrom(Symbols.IsOfEdit ? Module.Symbols : Symbols).Points.FindAll(point => point.Document == this));
        }
        return statements;
    }
}
