using Flightdeck.Roslyn.Loading;

namespace Flightdeck.Roslyn.Live;

/// <summary>Puts one file's new text into a solution.</summary>
internal static class DocumentEdits
{
    /// <summary>
    /// Changes every document of a file, or removes them all if text is null. If the text is unchanged, so is the solution.
    /// </summary>
    public static Solution Set(Solution solution, string file, SourceText? text)
    {
        foreach (var id in solution.GetDocumentIdsWithFilePath(file))
        {
            if (solution.GetDocument(id) is { } document)
            {
                solution = text is null
                    ? solution.RemoveDocument(id)
                    : Differs(document, text) ? Change(document, text) : solution;
            }
            else if (text is not null && solution.GetAdditionalDocument(id) is { } additional && Differs(additional, text))
            {
                solution = solution.WithAdditionalDocumentText(id, text);
            }
            else if (text is not null && solution.GetAnalyzerConfigDocument(id) is { } config && Differs(config, text))
            {
                solution = solution.WithAnalyzerConfigDocumentText(id, text);
            }
        }
        return solution;
    }

    /// <summary>
    /// Adds a new file to the project whose folder holds it, as the SDK's default globs would. That is a guess, which
    /// holds until the next design-time build.
    /// </summary>
    public static Solution Adopt(Solution solution, string file, SourceText text)
    {
        // A file-based app holds only its own file. A project with several frameworks is there once for each.
        var owners = solution.Projects.Where(project => !Paths.IsCSharp(project.FilePath!))
            .GroupBy(project => project.FilePath!)
            .Where(same => Paths.IsUnder(Path.GetDirectoryName(same.Key)!, file))
            .MaxBy(same => Path.GetDirectoryName(same.Key)!.Length);
        if (owners is null || Path.GetRelativePath(Path.GetDirectoryName(owners.Key)!, file)
            .Split(Path.DirectorySeparatorChar).Any(name => FileListing.IsIgnored(name)))
        {
            return solution;
        }
        return solution.AddDocuments([.. owners.Select(owner => SolutionBuilder.DocumentOf(owner.Id, file, text))]);
    }

    // Every text is in memory, so this never waits.
    public static SourceText TextOf(TextDocument document) => document.GetTextAsync().GetAwaiter().GetResult();

    private static bool Differs(TextDocument document, SourceText text) => TextOf(document).ToString() != text.ToString();

    /// <summary>Says which part changed, so that only that is parsed again.</summary>
    private static Solution Change(Document document, SourceText text) =>
        document.Project.Solution.WithDocumentText(document.Id, new EditedText(TextOf(document), text.ToString()));
}
