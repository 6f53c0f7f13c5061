using Flightdeck.Roslyn.Live;

namespace Flightdeck.Roslyn.Diagnostics;

/// <summary>A compiler's error or warning.</summary>
internal sealed class Finding(Place at, Diagnostic diagnostic) : Located(at)
{
    public string Id { get; } = diagnostic.Id;

    public string Severity { get; } = diagnostic.Severity == DiagnosticSeverity.Error ? "error" : "warning";

    public string Message { get; } = diagnostic.GetMessage();
}

/// <summary>The diagnostics that are worth showing.</summary>
internal static class Findings
{
    public static async Task<List<Finding>> OfDocument(Snapshot snapshot, Document document, CancellationToken cancel) =>
        document.FilePath is null
            ? []
            : Merge([[.. (await In(snapshot, document, null, cancel)).Select(diagnostic => Of(snapshot, diagnostic))]]);

    public static Finding Of(Snapshot snapshot, Diagnostic diagnostic) =>
        new(snapshot.PlaceOf(diagnostic.Location), diagnostic);

    public static async Task<List<Diagnostic>> ErrorsIn(
        Snapshot snapshot, Document document, TextSpan span, CancellationToken cancel) =>
        (await In(snapshot, document, span, cancel)).FindAll(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error);

    /// <summary>Sorts findings, errors first. A file that several projects share is reported once.</summary>
    public static List<Finding> Merge(IEnumerable<List<Finding>> all) =>
    [
        .. all.SelectMany(findings => findings).DistinctBy(f => (f.File, f.Line, f.Column, f.Id, f.Message))
            .OrderBy(f => f.Severity != "error")
            .ThenBy(f => f.File, StringComparer.Ordinal)
            .ThenBy(f => f.Line)
            .ThenBy(f => f.Column),
    ];

    private static async Task<List<Diagnostic>> In(
        Snapshot snapshot, Document document, TextSpan? span, CancellationToken cancel)
    {
        var model = (await document.GetSemanticModelAsync(cancel))!;
        // A file outside every project lacks its references, so only its syntax can be judged.
        var syntaxOnly = StrayFiles.IsStray(document) || (span?.Length ?? model.SyntaxTree.Length) > Binding.MaxLength;
        var all = syntaxOnly ? model.GetSyntaxDiagnostics(span, cancel) : model.GetDiagnostics(span, cancel);
        var shown = all.Where(IsShown).OrderBy(diagnostic => diagnostic.Location.SourceSpan.Start).ToList();
        return await snapshot.Baseline.Discount(document, shown, cancel);
    }

    // CS1701 and CS1705 compare assembly versions, which differ here only because one framework stands for all of a
    // project's.
    private static bool IsShown(Diagnostic diagnostic) =>
        diagnostic is { Severity: >= DiagnosticSeverity.Warning, IsSuppressed: false, Location.IsInSource: true }
        && diagnostic.Id is not ("CS1701" or "CS1705");
}
