namespace Flightdeck.Adapter.Libraries;

/// <summary>
/// Finds the PDBs that NuGet packages carry beside their assemblies, by way of the program's deps.json.
/// </summary>
internal sealed class PackageSymbols
{
    /// <summary>The path of each PDB from a package folder, by the name of its assembly's file.</summary>
    private readonly Dictionary<string, string> _pdbs = [];
    private readonly List<string> _folders = [];

    public PackageSymbols(string program)
    {
        try
        {
            ReadAssets(Read(Path.ChangeExtension(program, ".deps.json")));
            string home = Environment.GetFolderPath(Environment.SpecialFolder.UserProfile);
            _folders.Add(Environment.GetEnvironmentVariable("NUGET_PACKAGES") ?? Path.Join(home, ".nuget", "packages"));
            // A nuget.config may name another folder, which the restore has recorded.
            string? restored = Files.Ancestors(program).Select(folder => Path.Join(folder, "obj", "project.assets.json"))
                .FirstOrDefault(File.Exists);
            _folders.AddRange(restored == null || _pdbs.Count == 0
                ? []
                : Read(restored).Object("packageFolders").Keys.ToArray());
        }
        catch (Exception failure) when (failure is FormatException or DebugException)
        {
            // The runtime has accepted the file, so the file is just in a form that the adapter does not know. The
            // symbol servers can still be asked.
        }
    }

    public Symbols? Open(Module module)
    {
        if (module.Pdb == null || !_pdbs.TryGetValue(module.Name, out string? path))
        {
            return null;
        }
        return _folders
            .Select(folder => Files.TryRead(Path.Join(folder, path)) is { } pdb
                ? Symbols.FromBytes(module, pdb, SymbolOrigin.Package)
                : null)
            .FirstOrDefault(symbols => symbols != null);
    }

    private static Json Read(string file) =>
        Files.TryRead(file) is { } content ? JsonReader.Parse(Files.Text(content)) : [];

    private void ReadAssets(Json dependencies)
    {
        var target = dependencies.Object("targets").Object(dependencies.Object("runtimeTarget").Text("name") ?? "");
        foreach (string library in target.Keys)
        {
            if (dependencies.Object("libraries").Object(library).Text("path") is not { } package)
            {
                continue;
            }
            foreach (string assembly in target.Object(library).Object("runtime").Keys)
            {
                _pdbs[SourceMap.FileName(assembly)] = Path.Join(package, Path.ChangeExtension(assembly, ".pdb"));
            }
        }
    }
}
