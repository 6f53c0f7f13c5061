using System.IO.Enumeration;

namespace Flightdeck.Roslyn.Loading;

/// <summary>
/// The files that an absolute MSBuild pattern may match. A wildcard in a folder's name is taken to match any folders, so
/// the result may have too many files but never too few.
/// </summary>
internal sealed record Wildcard(string Pattern)
{
    /// <summary>The deepest folder that holds every match.</summary>
    public string Folder { get; } =
        Paths.Ancestors(Path.GetDirectoryName(Pattern)).FirstOrDefault(folder => !Is(folder)) ?? Pattern;

    public string Name { get; } = Path.GetFileName(Pattern).Replace("**", "*");

    private bool IsDeep => Pattern.Contains("**") || Is(Path.GetDirectoryName(Pattern) ?? "");

    public static bool Is(string path) => path.Contains('*');

    public bool Matches(string file) =>
        (IsDeep ? Paths.IsUnder(Folder, file) : Paths.Comparer.Equals(Path.GetDirectoryName(file), Folder))
        && FileSystemName.MatchesSimpleExpression(Name, Path.GetFileName(file));

    public IEnumerable<string> Files() =>
        Is(Pattern) ? FileListing.Walk(Folder, IsDeep).Where(Matches) : new[] { Pattern }.Where(File.Exists);
}
