using System.IO.Compression;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Text;
using System.Text.Json.Nodes;

namespace Flightdeck.Roslyn.Navigation;

/// <summary>What a library's portable PDB says about where its members were written.</summary>
internal sealed class LibraryPdb(MetadataReaderProvider provider) : IDisposable
{
    private static readonly Guid EmbeddedSource = new("0E8A571B-6926-466E-B4AD-8AB04611F5FE");
    private static readonly Guid SourceLink = new("CC110556-A091-4D38-9FEC-25AB9A351A6A");
    private static readonly Guid TypeDocuments = new("932E74BC-DBA9-4478-8D46-0F32A7BAB3D3");
    private static readonly Guid CompilationOptions = new("B5FEEC05-8CD0-4A83-96DA-466284BB4BD8");

    private readonly MetadataReader reader = provider.GetMetadataReader();

    /// <summary>The options that parse the library's files as they were compiled, with the same side of each #if.</summary>
    public CSharpParseOptions ParseOptions
    {
        get
        {
            var options = Text(CompilationOptions).Split('\0');
            var defined = options.Chunk(2).FirstOrDefault(pair => pair is ["define", _])?[1].Split(',') ?? [];
            return new(LanguageVersion.Preview, preprocessorSymbols: defined);
        }
    }

    public void Dispose() => provider.Dispose();

    /// <summary>
    /// The last statement of a method, or null if it has none. The first is no use, because in a constructor it may be a
    /// field's initialiser.
    /// </summary>
    public SequencePoint? StatementOf(ISymbol method)
    {
        var handle = MetadataTokens.MethodDefinitionHandle(method.MetadataToken);
        if (handle.IsNil || MetadataTokens.GetRowNumber(handle) > reader.MethodDebugInformation.Count)
        {
            return null;
        }
        // The statements of an async method or an iterator are in its state machine.
        return LastStatement(reader.GetMethodDebugInformation(handle))
            ?? reader.MethodDebugInformation.Select(reader.GetMethodDebugInformation)
                .Where(body => body.GetStateMachineKickoffMethod() == handle)
                .Select(LastStatement)
                .FirstOrDefault();
    }

    /// <summary>The files that declare a type: those of its methods, and those that the PDB lists for a type without code.</summary>
    public List<DocumentHandle> DocumentsOf(INamedTypeSymbol type)
    {
        var documents = type.GetMembers().OfType<IMethodSymbol>().Select(StatementOf).OfType<SequencePoint>().Select(point => point.Document).ToList();
        for (var rows = Custom(MetadataTokens.EntityHandle(type.MetadataToken), TypeDocuments); rows.RemainingBytes > 0;)
        {
            documents.Add(MetadataTokens.DocumentHandle(rows.ReadCompressedInteger()));
        }
        documents.AddRange(type.ContainingType is { } outer ? DocumentsOf(outer) : []);
        // Older compilers and the decompiler list nothing for a type without code, so its file is looked for by name.
        documents.AddRange(reader.Documents.Where(document => IsNamedAfter(type, document)));
        return [.. documents.Distinct().OrderByDescending(document => IsNamedAfter(type, document))];
    }

    public string PathOf(DocumentHandle document) => reader.GetString(reader.GetDocument(document).Name);

    public byte[] HashOf(DocumentHandle document) => reader.GetBlobBytes(reader.GetDocument(document).Hash);

    public byte[]? Embedded(DocumentHandle document)
    {
        var blob = Custom(document, EmbeddedSource);
        if (blob.Length == 0)
        {
            return null;
        }
        var isCompressed = blob.ReadInt32() > 0;
        Stream stored = new MemoryStream(blob.ReadBytes(blob.RemainingBytes));
        using var source = isCompressed ? new DeflateStream(stored, CompressionMode.Decompress) : stored;
        var content = new MemoryStream();
        source.CopyTo(content);
        return content.ToArray();
    }

    /// <summary>The Source Link address of a file, by the longest pattern that fits its path.</summary>
    public string? UrlOf(DocumentHandle document)
    {
        var path = PathOf(document);
        var patterns = Text(SourceLink) is { Length: > 0 } json ? JsonNode.Parse(json)?["documents"]?.AsObject() : null;
        var best = (patterns ?? [])
            .Select(pair => (Prefix: pair.Key.TrimEnd('*'), IsPrefix: pair.Key.EndsWith('*'), Url: pair.Value?.GetValue<string>()))
            .Where(pattern => path.StartsWith(pattern.Prefix, StringComparison.OrdinalIgnoreCase)
                && (pattern.IsPrefix || pattern.Prefix.Length == path.Length))
            .OrderBy(pattern => pattern.Prefix.Length)
            .LastOrDefault();
        return best.Url?.Replace("*", string.Join('/', path[best.Prefix.Length..].Split('/', '\\').Select(Uri.EscapeDataString)));
    }

    private static SequencePoint? LastStatement(MethodDebugInformation method) =>
        method.GetSequencePoints().Where(point => !point.IsHidden).Cast<SequencePoint?>().LastOrDefault();

    private bool IsNamedAfter(INamedTypeSymbol type, DocumentHandle document) =>
        Path.GetFileNameWithoutExtension(PathOf(document).Split('/', '\\')[^1]) == type.Name;

    private string Text(Guid kind)
    {
        var blob = Custom(EntityHandle.ModuleDefinition, kind);
        return blob.Length == 0 ? "" : Encoding.UTF8.GetString(blob.ReadBytes(blob.Length)).TrimStart('\uFEFF');
    }

    private BlobReader Custom(EntityHandle owner, Guid kind) =>
        reader.GetCustomDebugInformation(owner).Select(reader.GetCustomDebugInformation)
            .Where(custom => reader.GetGuid(custom.Kind) == kind)
            .Select(custom => reader.GetBlobReader(custom.Value))
            .FirstOrDefault();
}
