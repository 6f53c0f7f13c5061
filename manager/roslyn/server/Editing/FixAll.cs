using Flightdeck.Roslyn.Diagnostics;
using Microsoft.CodeAnalysis.CodeActions;
using Microsoft.CodeAnalysis.CodeFixes;

namespace Flightdeck.Roslyn.Editing;

/// <summary>Repeats a fix wherever its diagnostic is found in a file, a project or the solution.</summary>
internal sealed class FixAll(Snapshot snapshot, FileAnalyses analyses, Diagnostic like) : FixAllContext.DiagnosticProvider
{
    private static readonly (FixAllScope Scope, string Name)[] Scopes =
        [(FixAllScope.Document, "file"), (FixAllScope.Project, "project"), (FixAllScope.Solution, "solution")];

    public IEnumerable<Choice> Choices(Document document, CodeFixProvider provider, CodeAction action, string title) =>
        from scope in Scopes
        let all = provider.GetFixAllProvider()
        where all is not null && all.GetSupportedFixAllScopes().Contains(scope.Scope)
        select new Choice($"Fix all in the {scope.Name}: {title}", like.Id, cancel =>
            all.GetFixAsync(new(document, provider, scope.Scope, action.EquivalenceKey, [like.Id], this, cancel)));

    public override async Task<IEnumerable<Diagnostic>> GetDocumentDiagnosticsAsync(Document document, CancellationToken cancellationToken)
    {
        if (document.FilePath is not { } file || snapshot.IsBuildOutput(file) || Packages.Of(file) is not null
            || Razor.Page.IsGenerated(file) || snapshot.OtherFrameworkOf(document.Project) != "")
        {
            return [];
        }
        IEnumerable<Diagnostic> all = like.Descriptor.CustomTags.Contains(WellKnownDiagnosticTags.Compiler)
            ? (await document.GetSemanticModelAsync(cancellationToken))!.GetDiagnostics(null, cancellationToken)
            : await analyses.Run(snapshot, document, new HashSet<string> { like.Id }, cancellationToken);
        return all.Where(each => each.Id == like.Id);
    }

    public override Task<IEnumerable<Diagnostic>> GetProjectDiagnosticsAsync(Project project, CancellationToken cancellationToken) =>
        Task.FromResult<IEnumerable<Diagnostic>>([]);

    public override async Task<IEnumerable<Diagnostic>> GetAllDiagnosticsAsync(Project project, CancellationToken cancellationToken)
    {
        List<Diagnostic> all = [];
        foreach (var document in project.Documents)
        {
            all.AddRange(await GetDocumentDiagnosticsAsync(document, cancellationToken));
        }
        return all;
    }
}
