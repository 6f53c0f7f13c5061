namespace Flightdeck.Adapter.Libraries;

/// <summary>
/// The folder that holds read-only copies of library source, and the symbols that lead to them. Flightdeck's Go package
/// librarysource defines its layout, and does all downloading and decompiling.
/// </summary>
internal static class LibraryCache
{
    /// <summary>Null when the adapter was not started by Flightdeck.</summary>
    public static string? Folder { get; } = Environment.GetEnvironmentVariable("FLIGHTDECK_LIBRARY_CACHE");

    public static bool Holds(string path) => Folder != null && Files.IsUnder(Folder, path);

    /// <summary>The PDB that a symbol server may have for a module.</summary>
    public static Need? Symbols(Module module)
    {
        if (Folder == null || module.Pdb is not { } pdb)
        {
            return null;
        }
        string name = SourceMap.FileName(pdb.Path), id = pdb.Id.ToString("N");
        return new(Place("symbols", id, name),
            new() { ["kind"] = "symbols", ["id"] = id, ["name"] = name, ["checksum"] = pdb.Checksum });
    }

    /// <summary>The PDB, with embedded source, that the decompiler can make for a module that has a file.</summary>
    public static Need? Decompiled(Module module)
    {
        if (Folder == null || module.Image == null || !File.Exists(module.Path))
        {
            return null;
        }
        string id = module.Reader.GetGuid(module.Reader.GetModuleDefinition().Mvid).ToString("N");
        string name = Path.GetFileNameWithoutExtension(module.Path) + ".pdb";
        return new(Place("decompiled", id, name),
            new() { ["kind"] = "decompiled", ["id"] = id, ["name"] = name, ["assembly"] = module.Path });
    }

    /// <summary>The copy of a document, which is embedded or comes from its Source Link address.</summary>
    public static Need? Source(Document document)
    {
        if (Folder == null || document.Hash.Length == 0)
        {
            return null;
        }
        string id = Convert.ToHexString(document.Hash).ToLowerInvariant();
        return new(Place("sources", id, document.Name),
            new() { ["kind"] = "source", ["id"] = id, ["name"] = document.Name, ["url"] = document.Url });
    }

    /// <summary>Whether the symbol servers have said that they do not have a PDB.</summary>
    public static bool IsKnownMissing(Need symbols) => File.Exists(symbols.File + ".missing");

    /// <summary>
    /// Writes a document's embedded source to its place in the cache. Returns that file, or null if it cannot be
    /// written.
    /// </summary>
    public static string? Extract(Document document)
    {
        if (Source(document)?.File is not { } file)
        {
            return null;
        }
        try
        {
            string draft = $"{file}.{Guid.NewGuid():N}";
            Directory.CreateDirectory(Path.GetDirectoryName(file)!);
            File.WriteAllBytes(draft, document.ReadEmbedded());
            File.Move(draft, file, overwrite: true);
            File.SetAttributes(file, FileAttributes.ReadOnly);
            return file;
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException or ArgumentException
            or InvalidDataException)
        {
            return null;
        }
    }

    private static string Place(string kind, string id, string name) => Path.Join(Folder, kind, id, name);
}

/// <summary>A file that the cache may not have yet, with the description from which Flightdeck can get it.</summary>
internal sealed record Need(string File, Json Description);
