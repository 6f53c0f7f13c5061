using System.IO.Enumeration;

namespace Flightdeck.Roslyn.Loading;

/// <summary>The source and build files under some folders, at one moment.</summary>
internal sealed class FileListing(IEnumerable<string> folders)
{
    private readonly SortedSet<string> files = new(folders.SelectMany(Scan), Paths.Comparer);

    public bool Contains(string file) => files.Contains(file);

    public IEnumerable<string> Files => files;

    public void Forget(string file) => files.Remove(file);

    /// <summary>Files that any project may import.</summary>
    public IEnumerable<string> SharedBuildFiles => files.Where(file => IsBuildFile(file) && !IsProject(file));

    public IEnumerable<string> SourcesOf(string project) => Under(Path.GetDirectoryName(project)!).Where(IsSource);

    public IEnumerable<string> Under(string folder)
    {
        var prefix = folder + Path.DirectorySeparatorChar;
        return files.GetViewBetween(prefix, prefix + char.MaxValue);
    }

    public static bool IsSource(string file) => Path.GetExtension(file).ToLowerInvariant() is ".cs" or ".razor" or ".cshtml";

    public static bool IsBuildFile(string file) =>
        IsProject(file)
        || Path.GetExtension(file)
            .ToLowerInvariant() is ".props" or ".targets" or ".projitems" or ".editorconfig" or ".globalconfig"
        || Path.GetFileName(file).ToLowerInvariant() is "global.json" or "nuget.config";

    /// <summary>Whether a folder of this name holds only tools' files.</summary>
    public static bool IsIgnored(ReadOnlySpan<char> name) => name is "bin" or "obj" or "node_modules" or ['.', ..];

    public static IEnumerable<string> Scan(string folder) =>
        Walk(folder, deep: true).Where(file => IsSource(file) || IsBuildFile(file));

    /// <summary>
    /// The files of a folder. If deep is set, they include those of its subfolders, except the subfolders that tools own.
    /// </summary>
    public static IEnumerable<string> Walk(string folder, bool deep)
    {
        try
        {
            var options = new EnumerationOptions { RecurseSubdirectories = deep, AttributesToSkip = 0 };
            return new FileSystemEnumerable<string>(folder, (ref FileSystemEntry entry) => entry.ToFullPath(), options)
            {
                ShouldIncludePredicate = (ref FileSystemEntry entry) => !entry.IsDirectory,
                ShouldRecursePredicate = (ref FileSystemEntry entry) =>
                    !IsIgnored(entry.FileName) && !entry.Attributes.HasFlag(FileAttributes.ReparsePoint),
            };
        }
        catch (IOException)
        {
            return []; // There is no such folder.
        }
    }

    private static bool IsProject(string file) =>
        Path.GetExtension(file).ToLowerInvariant() is ".csproj" or ".fsproj" or ".vbproj";
}
