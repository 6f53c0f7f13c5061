using Flightdeck.Roslyn.Live;
using Flightdeck.Roslyn.Loading;

namespace Flightdeck.Roslyn.Razor;

/// <summary>Finds the documents that are generated from Razor files.</summary>
internal static class Pages
{
    public static bool AreIn(Project project) => project.AdditionalDocuments.Any(file => Paths.IsRazor(file.Name));

    public static async Task<List<Document>> In(Project project, CancellationToken cancel) => !AreIn(project) ? [] :
    [
        .. project.Documents.Concat(await project.GetSourceGeneratedDocumentsAsync(cancel))
            .Where(document => Page.IsGenerated(document.FilePath)),
    ];

    /// <summary>The file that a person edits to change a document.</summary>
    public static string? FileOf(Document document) =>
        Page.IsGenerated(document.FilePath) ? Page.FileOf(DocumentEdits.TextOf(document)) : document.FilePath;

    /// <summary>
    /// A copy of a snapshot in which the code of the Razor files is in ordinary documents, since Roslyn's fixes and its
    /// rename leave generated ones alone. <see cref="PageEdits"/> carries their changes back.
    /// </summary>
    public static async Task<Snapshot> Editable(Snapshot snapshot, IEnumerable<Project> projects, CancellationToken cancel)
    {
        var solution = snapshot.Solution;
        foreach (var project in projects.Where(AreIn))
        {
            var copies = (await In(project, cancel)).Select(page =>
                SolutionBuilder.DocumentOf(project.Id, page.FilePath!, DocumentEdits.TextOf(page)));
            var others = project.AnalyzerReferences.Where(reference =>
                !Path.GetFileName(reference.FullPath!).Contains(".Razor.", StringComparison.Ordinal));
            solution = solution.WithProjectAnalyzerReferences(project.Id, others).AddDocuments([.. copies]);
        }
        return snapshot with { Solution = solution };
    }

    /// <summary>A snapshot in which a file's own code can be changed.</summary>
    public static async Task<Snapshot> Editable(Snapshot snapshot, string file, CancellationToken cancel) =>
        Paths.IsRazor(file) ? await Editable(snapshot, snapshot.ProjectsOf(snapshot.Absolute(file)), cancel) : snapshot;
}
