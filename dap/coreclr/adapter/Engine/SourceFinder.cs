namespace Flightdeck.Adapter.Engine;

/// <summary>
/// Finds the file on this machine that a document was compiled from, when the path in the PDB does not simply name it:
/// after a build with PathMap, through a symbolic link, or in a folder that has been moved or copied.
/// </summary>
internal sealed class SourceFinder(Options options, ModuleSet modules)
{
    // The search holds up one stop, so it gives up in a folder that is far larger than a solution.
    private const int MaxEntries = 100_000;

    private Dictionary<string, List<string>>? _filesByName;

    /// <summary>The document's file on this machine, or null.</summary>
    public string? FileOf(Document document)
    {
        if (document is { LocalPath: null, WasSearchedFor: false })
        {
            document.WasSearchedFor = true;
            document.LocalPath = Search(document);
        }
        return document.LocalPath;
    }

    /// <summary>
    /// Whether a file that the client names, which has the document's name, is the document's file. Equal contents
    /// are not enough, because another project may have an identical file.
    /// </summary>
    public bool IsFileOf(Document document, string path)
    {
        if (path == document.LocalPath || path == options.Sources.Mapped(document.Path))
        {
            return true;
        }
        if (LibraryCache.Holds(path))
        {
            return document.MatchesFile(path);
        }
        string? known = FileOf(document);
        if (known == null || LibraryCache.Holds(known))
        {
            return document.MatchesFile(path);
        }
        return Files.AreSame(known, path) || IsInCopyOfBuild(document, path);
    }

    /// <summary>The number of names at the end of two paths that are the same.</summary>
    private static int CommonEnd(string[] a, string[] b)
    {
        int count = 0;
        while (count < a.Length && count < b.Length && a[^(count + 1)] == b[^(count + 1)])
        {
            count++;
        }
        return count;
    }

    private static string[] Names(string path) => path.Split('/', '\\');

    /// <summary>
    /// If a file is the document, then the folders before their common end stand for each other. Returns the local
    /// one of those folders if it also holds the module's PDB where the build wrote it, which is strong evidence.
    /// </summary>
    private static string? BuildFolder(Document document, string file)
    {
        string[] recorded = Names(document.Path), local = Names(file);
        int common = Math.Min(CommonEnd(recorded, local), Math.Min(recorded.Length, local.Length) - 1);
        string[] recordedFolder = recorded[..^common], pdb = Names(document.Module.Pdb?.Path ?? "");
        if (!pdb.AsSpan().StartsWith(recordedFolder))
        {
            return null;
        }
        string folder = string.Join(Path.DirectorySeparatorChar, local[..^common]) + Path.DirectorySeparatorChar;
        return File.Exists(folder + string.Join(Path.DirectorySeparatorChar, pdb[recordedFolder.Length..])) ? folder : null;
    }

    /// <summary>
    /// Whether the module runs from a copy of the folder in which it was built, and the file is in that copy.
    /// </summary>
    private static bool IsInCopyOfBuild(Document document, string file) =>
        BuildFolder(document, file) is { } folder && Files.IsUnder(folder, document.Module.Path);

    /// <summary>
    /// The repository or solution around a program, or else the folder that holds its project's folder.
    /// </summary>
    private static string? SolutionFolder(string program)
    {
        static bool Has(string folder, string pattern) =>
            Directory.EnumerateFiles(folder, pattern, new EnumerationOptions()).Any();
        var folders = Files.Ancestors(program).Where(Directory.Exists).ToList();
        return folders.Find(folder =>
            Path.Exists(Path.Combine(folder, ".git")) || Has(folder, "*.sln") || Has(folder, "*.slnx"))
            ?? Path.GetDirectoryName(folders.Find(folder => Has(folder, "*.*proj")));
    }

    private string? Search(Document document)
    {
        string mapped = options.Sources.Mapped(document.Path);
        string? file = Path.IsPathRooted(mapped) && File.Exists(mapped) ? mapped : null;
        if (file == null && document.Symbols.Origin == SymbolOrigin.Build)
        {
            file = BestNamesake(document);
        }
        // A developer edits their own files while debugging. A package's file that differs is just another version.
        bool hasOriginal = !document.Module.IsBuiltForDebugging && (document.IsEmbedded || document.Url != null);
        return file != null && hasOriginal && !document.MatchesFile(file) ? null : file;
    }

    private string? BestNamesake(Document document)
    {
        string[] recorded = Names(document.Path), module = [.. Names(document.Module.Path).AsEnumerable().Reverse()];
        var candidates = new List<string>(FilesByName().GetValueOrDefault(document.Name) ?? []);
        foreach (string folder in Files.Ancestors(document.Module.Path))
        {
            for (int count = 1; count < recorded.Length; count++)
            {
                candidates.Add(Path.Join([folder, .. recorded[^count..]]));
            }
        }
        return candidates
            .Where(File.Exists)
            .Select(file => (File: file, HoldsBuild: BuildFolder(document, file) != null))
            .Where(candidate => candidate.HoldsBuild || (document.Hash.Length > 0 && document.MatchesFile(candidate.File)))
            .OrderByDescending(candidate => candidate.HoldsBuild)
            .ThenByDescending(candidate => CommonEnd(recorded, Names(candidate.File)))
            .ThenByDescending(candidate => IsInProjectOf(document.Module, candidate.File))
            .ThenByDescending(candidate => CommonEnd(module, [.. Names(candidate.File).AsEnumerable().Reverse()]))
            .Select(candidate => candidate.File)
            .FirstOrDefault();
    }

    private static bool IsInProjectOf(Module module, string file) =>
        Files.Ancestors(file).Any(folder => File.Exists(Path.Combine(folder, module.AssemblyName + ".csproj")));

    /// <summary>Lists the files of the workspace once, nearest folders first.</summary>
    private Dictionary<string, List<string>> FilesByName()
    {
        if (_filesByName != null)
        {
            return _filesByName;
        }
        _filesByName = [];
        string? solution = modules.Program is { } program ? SolutionFolder(program.Path) : null;
        string?[] roots = [options.WorkspaceFolder, solution];
        var folders = new Queue<string>(roots.OfType<string>().Where(Directory.Exists));
        var visited = new HashSet<string>();
        var plainEntries = new EnumerationOptions { AttributesToSkip = FileAttributes.Hidden };
        for (int entries = 0; entries < MaxEntries && folders.Count > 0;)
        {
            string folder = folders.Dequeue();
            if (!visited.Add(folder) || !Directory.Exists(folder))
            {
                continue;
            }
            foreach (var entry in new DirectoryInfo(folder).EnumerateFileSystemInfos("*", plainEntries))
            {
                entries++;
                if (entry is FileInfo)
                {
                    _filesByName.TryAdd(entry.Name, []);
                    _filesByName[entry.Name].Add(entry.FullName);
                }
                else if (entry.Name is not ("bin" or "node_modules") && entry.LinkTarget == null)
                {
                    folders.Enqueue(entry.FullName);
                }
            }
        }
        return _filesByName;
    }
}
