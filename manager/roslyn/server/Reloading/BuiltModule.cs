using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using System.Security.Cryptography;
using System.Text;

namespace Flightdeck.Roslyn.Reloading;

/// <summary>The copy of an assembly that a program runs, and what its symbols say of how it was built.</summary>
internal sealed class BuiltModule
{
    private static readonly Guid CompilationOptions = new("B5FEEC05-8CD0-4A83-96DA-466284BB4BD8");

    private readonly Dictionary<string, byte[]> hashes = new(Paths.Comparer);
    private readonly Dictionary<string, string> options = [];

    private BuiltModule(string file, MetadataReader metadata, MetadataReader symbols)
    {
        (File, Size) = (file, metadata.MetadataLength);
        Name = metadata.GetString(metadata.GetAssemblyDefinition().Name);
        Id = metadata.GetGuid(metadata.GetModuleDefinition().Mvid);
        foreach (var document in symbols.Documents.Select(symbols.GetDocument))
        {
            hashes[symbols.GetString(document.Name)] = symbols.GetBlobBytes(document.Hash);
        }
        var pairs = symbols.GetCustomDebugInformation(EntityHandle.ModuleDefinition).Select(symbols.GetCustomDebugInformation)
            .Where(information => symbols.GetGuid(information.Kind) == CompilationOptions)
            .SelectMany(information => Encoding.UTF8.GetString(symbols.GetBlobBytes(information.Value)).Split('\0').Chunk(2));
        options = pairs.Where(pair => pair.Length == 2).ToDictionary(pair => pair[0], pair => pair[1]);
    }

    public string File { get; }

    public string Name { get; }

    public Guid Id { get; }

    /// <summary>The size of its metadata.</summary>
    public int Size { get; }

    /// <summary>The files that it was compiled from, including the generated ones.</summary>
    public IEnumerable<string> Sources => hashes.Keys;

    public bool IsOptimised => options.GetValueOrDefault("optimization", "debug").StartsWith("release", StringComparison.Ordinal);

    /// <summary>Gives null for a file that is no assembly with portable symbols.</summary>
    public static BuiltModule? Open(string file)
    {
        try
        {
            var image = System.IO.File.ReadAllBytes(file);
            using var reader = new PEReader(new MemoryStream(image));
            reader.TryOpenAssociatedPortablePdb(
                file, pdb => Path.Exists(pdb) ? System.IO.File.OpenRead(pdb) : null, out var found, out _);
            using var symbols = found;
            var module = symbols is null ? null : new BuiltModule(file, reader.GetMetadataReader(), symbols.GetMetadataReader());
            PointToOwnSymbols(file, image, reader);
            return module;
        }
        catch (Exception e) when (e is BadImageFormatException or InvalidOperationException or IOException)
        {
            return null;
        }
    }

    /// <summary>Whether it was compiled with a project's symbols, which tell target frameworks and configurations apart.</summary>
    public bool HasSymbolsOf(Project project) => options.GetValueOrDefault("define", "")
        .Split(',', StringSplitOptions.RemoveEmptyEntries).ToHashSet().SetEquals(project.ParseOptions!.PreprocessorSymbolNames);

    public bool Holds(string source) => hashes.ContainsKey(source);

    public bool WasBuiltFrom(string source, byte[] content) =>
        hashes[source].AsSpan().SequenceEqual(
            hashes[source].Length == SHA1.HashSizeInBytes ? SHA1.HashData(content) : SHA256.HashData(content));

    /// <summary>
    /// Roslyn would read the symbols from where the build wrote them, and the next build overwrites those. With only a file
    /// name in the copy, Roslyn takes the symbols that lie beside the copy.
    /// </summary>
    private static void PointToOwnSymbols(string file, byte[] image, PEReader reader)
    {
        // The path follows a signature, the symbols' id and their age.
        const int PathOffset = 24;
        foreach (var entry in reader.ReadDebugDirectory().Where(entry => entry.Type == DebugDirectoryEntryType.CodeView))
        {
            var name = reader.ReadCodeViewDebugDirectoryData(entry).Path.Split('/', '\\')[^1];
            var path = image.AsSpan(entry.DataPointer + PathOffset, entry.DataSize - PathOffset);
            path.Clear();
            Encoding.UTF8.GetBytes(name, path);
            System.IO.File.WriteAllBytes(file, image);
        }
    }
}
