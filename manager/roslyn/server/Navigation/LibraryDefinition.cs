using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using System.Text.Json;

namespace Flightdeck.Roslyn.Navigation;

/// <summary>
/// Leads from a compiled symbol to its source: a file on this machine, embedded source, a Source Link download or
/// decompiled code, in that order. It only reads the cache, and tells the client what would give a better answer.
/// </summary>
internal sealed class LibraryDefinition(Snapshot snapshot, string assembly, PEReader image, ISymbol symbol)
{
    // Only a PDB of the whole assembly lets breakpoints bind, but beyond this size it takes the decompiler minutes.
    private const long MaxBytesToDecompileWhole = 1 << 20;

    private readonly List<Need> needs = [];

    private INamedTypeSymbol Type => symbol as INamedTypeSymbol ?? symbol.ContainingType;

    /// <summary>The place is null if there is no source yet. The needs are alternatives, with the best one first.</summary>
    public static (Place? Place, List<Need> Needs) Find(Snapshot snapshot, Compilation compilation, ISymbol referenced)
    {
        // A parameter or a type parameter is shown by way of what declares it.
        var member = referenced is IParameterSymbol or ITypeParameterSymbol ? referenced.ContainingSymbol : referenced;
        if (member.ContainingAssembly is null || member.GetDocumentationCommentId() is not { } id || Outermost(member) is not { } type
            || compilation.GetMetadataReference(member.ContainingAssembly) is not PortableExecutableReference { FilePath: { } reference })
        {
            return (null, []);
        }
        try
        {
            return Implementation.Of(reference, type) is { } assembly ? FindIn(snapshot, assembly, FullName(type), id) : (null, []);
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException or BadImageFormatException
            or InvalidDataException or JsonException or InvalidOperationException or ArgumentException)
        {
            // The library or its PDB is damaged. Its declarations can still be listed.
            return (null, []);
        }
    }

    private static (Place?, List<Need>) FindIn(Snapshot snapshot, string assembly, string typeName, string id)
    {
        using var metadata = AssemblyMetadata.CreateFromFile(assembly);
        using var image = new PEReader(File.OpenRead(assembly));
        var reference = metadata.GetReference();
        var options = new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, metadataImportOptions: MetadataImportOptions.All);
        var library = CSharpCompilation.Create("Definition", references: [reference], options: options).GetAssemblyOrModuleSymbol(reference);
        if ((library as IAssemblySymbol)?.GetTypeByMetadataName(typeName) is not { } type)
        {
            return (null, []);
        }
        var search = new LibraryDefinition(snapshot, assembly, image, WithMembers(type).FirstOrDefault(each => each.GetDocumentationCommentId() == id) ?? type);
        return (search.InOriginal() ?? search.InDecompiled(), search.needs);
    }

    private static IEnumerable<ISymbol> WithMembers(ISymbol symbol) =>
        symbol is INamedTypeSymbol type ? type.GetMembers().SelectMany(WithMembers).Prepend(type) : [symbol];

    private static INamedTypeSymbol? Outermost(ISymbol symbol) => symbol.ContainingType is { } outer ? Outermost(outer) : symbol as INamedTypeSymbol;

    private static string FullName(INamedTypeSymbol type) =>
        type.ContainingNamespace.IsGlobalNamespace ? type.MetadataName : $"{type.ContainingNamespace}.{type.MetadataName}";

    private static SourceText Read(string file, SourceHashAlgorithm algorithm = SourceHashAlgorithm.Sha256)
    {
        using var stream = File.OpenRead(file);
        return SourceText.From(stream, checksumAlgorithm: algorithm);
    }

    private Place? InOriginal()
    {
        if (image.TryOpenAssociatedPortablePdb(assembly, path => File.Exists(path) ? File.OpenRead(path) : null, out var provider, out _))
        {
            return In(provider!);
        }
        var entries = image.ReadDebugDirectory();
        if (!entries.Any(entry => entry.IsPortableCodeView))
        {
            return null;
        }
        var codeView = image.ReadCodeViewDebugDirectoryData(entries.Last(entry => entry.IsPortableCodeView));
        var checksum = entries.Where(entry => entry.Type == DebugDirectoryEntryType.PdbChecksum)
            .Select(image.ReadPdbChecksumDebugDirectoryData)
            .Select(data => $"{data.AlgorithmName}:{Convert.ToHexString(data.Checksum.AsSpan()).ToLowerInvariant()}")
            .LastOrDefault();
        return InCachedPdb(new("symbols", codeView.Guid.ToString("N"), codeView.Path.Split('/', '\\')[^1]) { Checksum = checksum });
    }

    private Place? InDecompiled()
    {
        var reader = image.GetMetadataReader();
        var id = reader.GetGuid(reader.GetModuleDefinition().Mvid).ToString("N");
        var whole = new Need("decompiled", id, Path.GetFileNameWithoutExtension(assembly) + ".pdb") { Assembly = assembly };
        var isCached = File.Exists(LibraryCache.FileOf(snapshot, whole));
        // The decompiler refuses to make a PDB for an assembly that names none.
        var canBeWhole = new FileInfo(assembly).Length <= MaxBytesToDecompileWhole
            && image.ReadDebugDirectory().Any(entry => entry.Type == DebugDirectoryEntryType.CodeView);
        if ((isCached || canBeWhole) && InCachedPdb(whole) is { } place)
        {
            return place;
        }
        var typeName = FullName(Outermost(symbol)!);
        var single = new Need("decompiled", id, typeName + ".cs") { Assembly = assembly, Type = typeName };
        var file = LibraryCache.FileOf(snapshot, single);
        if (!File.Exists(file))
        {
            needs.Add(single);
            return null;
        }
        return InFile(file, new(LanguageVersion.Preview), null) ?? new(file, 1, 1, 1, 1);
    }

    private Place? InCachedPdb(Need need)
    {
        var file = LibraryCache.FileOf(snapshot, need);
        if (File.Exists(file))
        {
            return In(MetadataReaderProvider.FromPortablePdbStream(File.OpenRead(file)));
        }
        needs.Add(need);
        return null;
    }

    private Place? In(MetadataReaderProvider provider)
    {
        using var pdb = new LibraryPdb(provider);
        ISymbol? code = symbol switch
        {
            IPropertySymbol property => property.GetMethod ?? property.SetMethod,
            IEventSymbol declared => declared.AddMethod,
            _ => symbol as IMethodSymbol,
        };
        var statement = code is null ? null : pdb.StatementOf(code);
        foreach (var document in statement is { } point ? [point.Document] : pdb.DocumentsOf(Type))
        {
            if (FileOf(pdb, document) is { } file && InFile(file, pdb.ParseOptions, statement) is { } place)
            {
                return place;
            }
        }
        return null;
    }

    /// <summary>The document's file on this machine. Without one, its download is noted as a need.</summary>
    private string? FileOf(LibraryPdb pdb, DocumentHandle document)
    {
        const int Sha1Bytes = 20;
        var (path, hash) = (pdb.PathOf(document), pdb.HashOf(document));
        var algorithm = hash.Length == Sha1Bytes ? SourceHashAlgorithm.Sha1 : SourceHashAlgorithm.Sha256;
        // Looking at a path on another machine would sign in to that machine.
        var isLocal = Path.IsPathFullyQualified(path) && !path.StartsWith('\\') && !path.StartsWith("//", StringComparison.Ordinal);
        if (isLocal && File.Exists(path) && Read(path, algorithm).GetChecksum().SequenceEqual(hash))
        {
            return path;
        }
        var need = LibraryCache.Source(hash, path);
        var copy = LibraryCache.FileOf(snapshot, need);
        if (pdb.Embedded(document) is { } content)
        {
            LibraryCache.Save(copy, content);
        }
        if (File.Exists(copy))
        {
            return copy;
        }
        if (hash.Length > 0 && pdb.UrlOf(document) is { } url)
        {
            needs.Add(need with { Url = url });
        }
        return null;
    }

    private Place? InFile(string file, CSharpParseOptions options, SequencePoint? statement)
    {
        var text = Read(file);
        int? offset = statement is { } point ? Lines.Offset(text, point.StartLine, point.StartColumn) : null;
        var name = Paths.IsCSharp(file) ? DeclarationSearch.Find(text, options, symbol, offset) : null;
        // If the file is not C#, or the compiler generated the member, the statement is the nearest place that is known.
        var span = name ?? (offset is int start ? new TextSpan(start, 0) : null);
        return span is { } found ? Lines.PlaceOf(snapshot.Display(file), text, found) : null;
    }
}
