using Flightdeck.Roslyn.Diagnostics;
using Flightdeck.Roslyn.Loading;
using Flightdeck.Roslyn.Protocol;
using Flightdeck.Roslyn.Razor;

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

    /// <summary>The document of a C# file, or the one that is generated from a Razor file.</summary>
    public async Task<Document> CodeOf(string? file, CancellationToken cancel)
    {
        if (!Paths.IsRazor(file ?? ""))
        {
            return DocumentOf(file);
        }
        var source = RazorFileOf(file!);
        return (await Pages.In(source.Project, cancel)).Find(page => Paths.Comparer.Equals(Pages.FileOf(page), source.FilePath))
            ?? throw new RefusalException($"{source.Name} is not compiled: restore its project");
    }

    public TextDocument RazorFileOf(string file) =>
        Solution.GetDocumentIdsWithFilePath(Absolute(file)).Select(Solution.GetAdditionalDocument).OfType<TextDocument>()
            .MinBy(document => OtherFrameworkOf(document.Project) != "")
        ?? throw new RefusalException($"{Display(Absolute(file))} belongs to no project that compiles Razor");

    public SourceText TextOf(string file) =>
        Live.DocumentEdits.TextOf(Paths.IsRazor(file) ? RazorFileOf(file) : DocumentOf(file));

    /// <summary>Whether questions about the code of a file can be answered.</summary>
    public bool Knows(string? file) =>
        Paths.HoldsCSharp(file) && (Paths.IsCSharp(file!) || ProjectsOf(Absolute(file!)).Count > 0);

    public Page? PageOf(SyntaxTree? tree) => Page.Of(Solution, tree);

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
        var document = await CodeOf(position.File, cancel);
        var (text, root) = (await document.GetTextAsync(cancel), (await document.GetSyntaxRootAsync(cancel))!);
        if (PageOf(root.SyntaxTree) is not { } page)
        {
            return new(document, text, root, Lines.Offset(text, position.Line, position.Column));
        }
        // For a position in markup, the caret is at the start of the generated code, where there is nothing to be found.
        var written = Lines.Offset(page.Text, position.Line, position.Column);
        return new(document, text, root, page.ToGenerated(written) ?? 0) { Page = page, OffsetInPage = written };
    }

    public string Absolute(string file) => Path.GetFullPath(file, Root);

    public string Display(string path) => Paths.Display(Root, path);

    /// <summary>Code that is generated from a Razor file, but was not written there, is placed at the start of that file.</summary>
    public Place PlaceOf(SyntaxTree tree, TextSpan span) => PageOf(tree) is { } page
        ? Lines.PlaceOf(Display(page.File), page.Text, page.Around(span) ?? default)
        : Lines.PlaceOf(Display(tree.FilePath), tree.GetText(), span);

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
        symbol is null ? null : Names.Definition(symbol).Locations.FirstOrDefault(Declares);

    /// <summary>Whether a person wrote the code at a location, in a C# file or in a Razor file.</summary>
    public bool IsWritten(Location location) => PageOf(location.SourceTree) is { } page
        ? page.ToSource(location.SourceSpan) is not null
        : IsWritten(location.SourceTree);

    /// <summary>Whether the name at a location is declared by a file of the solution. A Razor file declares its class.</summary>
    public bool Declares(Location location) =>
        IsWritten(location) || PageOf(location.SourceTree)?.Class?.Identifier.Span == location.SourceSpan;

    public async Task<SemanticModel?> ModelOf(SyntaxTree tree, CancellationToken cancel) =>
        Solution.GetDocument(tree) is { } document ? await Binding.Quick(document, cancel) : null;
}

/// <summary>A position, with its document, text and syntax tree.</summary>
internal sealed record Caret(Document Document, SourceText Text, SyntaxNode Root, int Offset)
{
    /// <summary>The Razor file that the position is in. The other properties are then of the code generated from it.</summary>
    public Page? Page { get; init; }

    public int OffsetInPage { get; init; }

    /// <summary>The component or parameter that the markup names at the position.</summary>
    public async Task<ISymbol?> InMarkup(CancellationToken cancel) => Page is null
        ? null
        : new Markup(Page, await Model(cancel)).Uses().FirstOrDefault(use => use.Span.IntersectsWith(OffsetInPage))?.Symbol;

    public async Task<SemanticModel> Model(CancellationToken cancel) => (await Document.GetSemanticModelAsync(cancel))!;
}
