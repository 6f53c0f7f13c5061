using Flightdeck.Roslyn.Live;

namespace Flightdeck.Roslyn.Diagnostics;

/// <summary>The compiler's diagnostics of one document that are worth showing.</summary>
internal static class Findings
{
    public static async Task<List<Finding>> OfDocument(Snapshot snapshot, Document document, CancellationToken cancel)
    {
        var found = document.FilePath is null ? [] : await In(snapshot, document, null, cancel);
        var framework = snapshot.OtherFrameworkOf(document.Project);
        if (snapshot.PageOf(await document.GetSyntaxTreeAsync(cancel)) is { } page)
        {
            found = OfPage(page, found);
        }
        return Merge(
            [found.ConvertAll(diagnostic => Finding.Of(snapshot.PlaceOf(diagnostic.Location), diagnostic, framework))]);
    }

    public static Finding Of(Snapshot snapshot, Diagnostic diagnostic) =>
        Finding.Of(snapshot.PlaceOf(diagnostic.Location), diagnostic);

    public static async Task<List<Diagnostic>> ErrorsIn(
        Snapshot snapshot, Document document, TextSpan span, CancellationToken cancel) =>
        (await In(snapshot, document, span, cancel)).FindAll(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error);

    /// <summary>Sorts findings, errors first. What several projects or frameworks find is reported once.</summary>
    public static List<Finding> Merge(IEnumerable<List<Finding>> all) =>
    [
        .. all.SelectMany(findings => findings)
            .OrderBy(f => (f.Severity != "error", !f.IsOfMainFramework))
            .DistinctBy(f => f.Identity)
            .OrderBy(f => f.Severity != "error")
            .ThenBy(f => f.File, StringComparer.Ordinal)
            .ThenBy(f => f.Line)
            .ThenBy(f => f.Column),
    ];

    /// <summary>Whether a build would print a diagnostic.</summary>
    public static bool IsShown(Snapshot snapshot, Diagnostic diagnostic) =>
        diagnostic is { Severity: >= DiagnosticSeverity.Warning, IsSuppressed: false }
        // These compare assembly versions, which differ wherever one framework stands in for another.
        && !(diagnostic.Id is "CS1701" or "CS1702" or "CS1705" && snapshot.Plans.Values.Any(plan => plan.StandsIn));

    /// <summary>
    /// The generator repeats what is written, and with it each error. An error in the generator's own code is therefore
    /// shown only if the page has no other. Those of an imports file are reported by that file's own code.
    /// </summary>
    private static List<Diagnostic> OfPage(Razor.Page page, List<Diagnostic> all)
    {
        var own = all.FindAll(each => each.Location.GetMappedLineSpan() is var at
            && (!Paths.IsRazor(at.Path) || Paths.Comparer.Equals(at.Path, page.File)));
        var written = own.FindAll(each => page.Around(each.Location.SourceSpan) is not null);
        return written.Exists(each => each.Severity == DiagnosticSeverity.Error)
            ? written
            : [.. written, .. own.ExceptBy(written.Select(each => each.Id), each => each.Id)];
    }

    private static async Task<List<Diagnostic>> In(
        Snapshot snapshot, Document document, TextSpan? span, CancellationToken cancel)
    {
        var model = (await document.GetSemanticModelAsync(cancel))!;
        // A file outside every project lacks its references, so only its syntax can be judged.
        var syntaxOnly = StrayFiles.IsStray(document) || (span?.Length ?? model.SyntaxTree.Length) > Binding.MaxLength;
        var all = syntaxOnly ? model.GetSyntaxDiagnostics(span, cancel) : model.GetDiagnostics(span, cancel);
        var shown = all.Where(diagnostic => diagnostic.Location.IsInSource && IsShown(snapshot, diagnostic))
            .OrderBy(diagnostic => diagnostic.Location.SourceSpan.Start)
            .ToList();
        shown = await snapshot.Baseline.Discount(snapshot, document, model, shown, cancel);
        return await Suppressors.Apply(document.Project, model.SyntaxTree, shown, cancel);
    }
}
