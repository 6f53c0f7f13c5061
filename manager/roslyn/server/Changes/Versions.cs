using Flightdeck.Roslyn.Live;
using Flightdeck.Roslyn.Loading;

namespace Flightdeck.Roslyn.Changes;

/// <summary>
/// The solution as it was in the base, and as it is now. Both are compiled with the projects' present settings, and share
/// every file that has not changed.
/// </summary>
internal sealed record Versions(Snapshot Before, Snapshot After, List<string> Files, List<string> Unknown)
{
    public static Versions Of(Snapshot now, FileVersions[] changed)
    {
        var files = changed.Select(file => file with { File = now.Absolute(file.File) }).ToList();
        var sources = files.FindAll(file => Paths.HoldsCSharp(file.File));
        var after = sources.Aggregate(now.Solution, (solution, file) => With(solution, file.File, file.After));
        var (before, homes) = HomesOf(now, after, [.. files.Except(sources)]);
        List<string> known = [], unknown = [];
        foreach (var file in sources)
        {
            var isKnown = after.GetDocumentIdsWithFilePath(file.File).Length > 0;
            if (isKnown)
            {
                before = With(before, file.File, file.Before);
            }
            else if (file is { After: null, Before: { } text } && OwnersOf(file.File, homes) is [_, ..] owners)
            {
                (before, isKnown) = (Restore(before, owners, file.File, text), true);
            }
            (isKnown ? known : unknown).Add(file.File);
        }
        return new(now with { Solution = before }, now with { Solution = after }, known, unknown);
    }

    private static Solution With(Solution solution, string file, string? text) =>
        text is not null || Paths.IsCSharp(file)
            ? DocumentEdits.Set(solution, file, FileTexts.Source(text))
            : solution.RemoveAdditionalDocuments(solution.GetDocumentIdsWithFilePath(file));

    private static Solution Restore(Solution solution, List<ProjectId> owners, string file, string text)
    {
        var documents = owners.ConvertAll(owner => SolutionBuilder.DocumentOf(owner, file, FileTexts.Source(text)!));
        return Paths.IsCSharp(file) ? solution.AddDocuments([.. documents]) : solution.AddAdditionalDocuments([.. documents]);
    }

    /// <summary>The projects that a deleted file was in, going by its folder as the SDK's default globs do.</summary>
    private static List<ProjectId> OwnersOf(string file, List<(string Folder, ProjectId Id)> homes)
    {
        foreach (var folder in Paths.Ancestors(Path.GetDirectoryName(file)))
        {
            var owners = homes.Where(home => Paths.Comparer.Equals(home.Folder, folder)).Select(home => home.Id).ToList();
            if (owners.Count > 0 || Directory.Exists(folder) && Directory.EnumerateFiles(folder, "*.csproj").Any())
            {
                return owners;
            }
        }
        return [];
    }

    /// <summary>
    /// The folder of each project in the base. A project that was moved or renamed also has its old folder, and one that
    /// was deleted is made again.
    /// </summary>
    private static (Solution, List<(string Folder, ProjectId Id)>) HomesOf(Snapshot now, Solution solution, List<FileVersions> projectFiles)
    {
        var projects = solution.Projects.Where(project => !Paths.IsCSharp(project.FilePath!)).ToList();
        var homes = projects.ConvertAll(project => (Folder: Path.GetDirectoryName(project.FilePath)!, project.Id));
        var added = projectFiles.Where(file => file.Before is null).Select(file => file.File).ToList();
        var removed = projectFiles.Where(file => file.After is null && Paths.IsUnder(now.Root, file.File)).ToList();
        foreach (var gone in projects.Count == 0 ? [] : removed)
        {
            var successor = added.Find(file => Path.GetFileName(file) == Path.GetFileName(gone.File))
                ?? projectFiles.Find(file => file.Before is null && file.After == gone.Before)?.File
                ?? (added.Count == 1 && removed.Count == 1 ? added[0] : null);
            var owners = projects.Where(project => Paths.Comparer.Equals(project.FilePath, successor))
                .Select(project => project.Id).ToList();
            if (owners.Count == 0)
            {
                var info = Remade(gone.File, [.. projects.Where(project => now.OtherFrameworkOf(project) == "")]);
                (solution, owners) = (solution.AddProject(info), [info.Id]);
            }
            homes.AddRange(owners.Select(id => (Path.GetDirectoryName(gone.File)!, id)));
        }
        return (solution, homes);
    }

    // The settings of a deleted project are not known, so it takes those of another, and may use every other project.
    private static ProjectInfo Remade(string file, List<Project> others)
    {
        var name = Path.GetFileNameWithoutExtension(file);
        return ProjectInfo.Create(ProjectId.CreateNewId(), VersionStamp.Create(), name, name, LanguageNames.CSharp, file,
            compilationOptions: others[0].CompilationOptions, parseOptions: others[0].ParseOptions,
            metadataReferences: others[0].MetadataReferences,
            projectReferences: others.Select(project => new ProjectReference(project.Id)));
    }
}
