using Flightdeck.Roslyn.Diagnostics;
using Flightdeck.Roslyn.Loading;
using Flightdeck.Roslyn.Protocol;

namespace Flightdeck.Roslyn.Source;

/// <summary>
/// The solution at one moment, on which a request works from start to end. Stray makes a document of a file that no
/// project has.
/// </summary>
internal sealed record Snapshot(
    Solution Solution, string Root, string Cache, Baseline Baseline,
    IReadOnlyDictionary<ProjectId, ProjectPlan> Plans, Func<string, Document> Stray)
{
    /// <summary>
    /// The document of a file. If several projects share the file, this is the first project's document for its main framework.
    /// </summary>
    public Document DocumentOf(string? file)
    {
        if (string.IsNullOrEmpty(file) || !Paths.IsCSharp(file))
        {
            throw new RefusalException(
                $"{(string.IsNullOrEmpty(file) ? "that" : Display(Absolute(file)))} is not a C# file");
        }
        var path = Absolute(file);
        var documents = Solution.GetDocumentIdsWithFilePath(path).Select(Solution.GetDocument).OfType<Document>();
        return documents.OrderBy(document => OtherFrameworkOf(document.Project) != "").FirstOrDefault() ?? Stray(path);
    }

    /// <summary>The projects that compile a file or hand it to their generators, or whose project file it is.</summary>
    public List<Project> ProjectsOf(string path)
    {
        var ids = Solution.GetDocumentIdsWithFilePath(path).Select(id => id.ProjectId).ToHashSet();
        return [.. Solution.Projects.Where(project => ids.Contains(project.Id)
            || Paths.Comparer.Equals(project.FilePath, path))];
    }

    /// <summary>The target framework of a project, if that is not the main framework, which the editor and the maps use.</summary>
    public string OtherFrameworkOf(Project project) => Plans.GetValueOrDefault(project.Id)?.Description.OtherFramework ?? "";

    public async Task<Caret> CaretAt(Position position, CancellationToken cancel)
    {
        var document = DocumentOf(position.File);
        var text = await document.GetTextAsync(cancel);
        return new(document, text, (await document.GetSyntaxRootAsync(cancel))!,
            Lines.Offset(text, position.Line, position.Column));
    }

    public string Absolute(string file) => Path.GetFullPath(file, Root);

    public string Display(string path) => Paths.Display(Root, path);

    public Place PlaceOf(SyntaxTree tree, TextSpan span) => Lines.PlaceOf(Display(tree.FilePath), tree.GetText(), span);

    public Place PlaceOf(SyntaxNode node) => PlaceOf(node.SyntaxTree, node.Span);

    public Place PlaceOf(Location location) =>
        location.SourceTree is { } tree ? PlaceOf(tree, location.SourceSpan) : Place.Nowhere;

    /// <summary>Whether a file lies where builds keep the code that they generate.</summary>
    public bool IsBuildOutput(string path) => Path.GetRelativePath(Root, path).Split('/', '\\').Contains("obj");

    /// <summary>Whether a tree comes from a file that a person can open, and not from a source generator.</summary>
    public bool IsWritten(SyntaxTree? tree) =>
        tree is not null && Solution.GetDocumentIdsWithFilePath(tree.FilePath).Length > 0;

    /// <summary>
    /// Where a symbol is declared in the files of the solution. For a partial method, this is the part with the body.
    /// </summary>
    public Location? DeclarationOf(ISymbol? symbol) =>
        symbol is null
            ? null
            : Names.Definition(symbol).Locations.FirstOrDefault(location => IsWritten(location.SourceTree));

    public async Task<SemanticModel?> ModelOf(SyntaxTree tree, CancellationToken cancel) =>
        Solution.GetDocument(tree) is { } document ? await Binding.Quick(document, cancel) : null;
}

/// <summary>A position, with its document, text and syntax tree.</summary>
internal sealed record Caret(Document Document, SourceText Text, SyntaxNode Root, int Offset)
{
    public async Task<SemanticModel> Model(CancellationToken cancel) => (await Document.GetSemanticModelAsync(cancel))!;
}
