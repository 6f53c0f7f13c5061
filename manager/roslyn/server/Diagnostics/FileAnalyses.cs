using System.Collections.Concurrent;
using System.Reflection;
using System.Runtime.CompilerServices;
using Flightdeck.Roslyn.Editing;
using Flightdeck.Roslyn.Live;
using Flightdeck.Roslyn.Loading;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Flightdeck.Roslyn.Diagnostics;

/// <summary>
/// Runs every analyzer on the files that are open: those of the SDK and the packages, and Roslyn's own for code style.
/// For whole projects that would take too much memory, so <see cref="ProjectChecks"/> runs fewer.
/// </summary>
internal sealed class FileAnalyses(LiveSolution live, Generators loader)
{
    // Roslyn's analyzers for these rules are slow and say nothing by default, so they run only where a file configures them.
    private static readonly string[] OnRequest = ["IDE0001", "IDE0002", "IDE0055", "IDE0079", "IDE0130", "JSON001", "JSON002", "RE0001"];

    private static readonly Lazy<List<DiagnosticAnalyzer>> Roslyns = new(() =>
        Providers.Make<DiagnosticAnalyzer, DiagnosticAnalyzerAttribute>(Providers.RoslynsTypes, export => export.Languages));

    private readonly ConditionalWeakTable<Document, List<Diagnostic>> results = [];
    private readonly ConcurrentDictionary<string, List<KeptFinding>> kept = new(Paths.Comparer);

    public AnalyzerHealth Health { get; } = new();

    public static bool IsRoslyns(DiagnosticAnalyzer analyzer) =>
        analyzer.GetType().Assembly.GetName().Name!.EndsWith(".Features", StringComparison.Ordinal);

    /// <summary>The warnings and errors of the last run on each file that is still open.</summary>
    public IEnumerable<Finding> Known(Snapshot snapshot) =>
        kept.Where(file => live.IsOpen(file.Key)).SelectMany(file => file.Value).Select(each => each.In(snapshot)).OfType<Finding>();

    /// <summary>What has been found in a document, without running anything.</summary>
    public List<Diagnostic> Known(Document document) => results.TryGetValue(document, out var found) ? found : [];

    public async Task<List<Diagnostic>> Of(Snapshot snapshot, string path, CancellationToken cancel)
    {
        if (!Paths.IsCSharp(path))
        {
            return [];
        }
        var document = snapshot.DocumentOf(path);
        if (!results.TryGetValue(document, out var found))
        {
            found = await Run(snapshot, document, null, cancel);
            results.AddOrUpdate(document, found);
        }
        var text = await document.GetTextAsync(cancel);
        kept[path] =
        [
            .. found.Where(each => Findings.IsShown(snapshot, each))
                .Select(each => new KeptFinding(Findings.Of(snapshot, each), document.Id, text, each.Location.SourceSpan)),
        ];
        return found;
    }

    /// <summary>
    /// Runs the analyzers again on the open files that have findings, which an edit anywhere may have mended. Gives whether
    /// the findings have changed.
    /// </summary>
    public async Task<bool> Recheck(Snapshot snapshot, CancellationToken cancel)
    {
        var before = Known(snapshot).Select(finding => finding.Identity).ToHashSet();
        foreach (var file in kept.Where(file => file.Value.Count > 0 && live.IsOpen(file.Key)))
        {
            await Of(snapshot, file.Key, cancel);
        }
        return !before.SetEquals(Known(snapshot).Select(finding => finding.Identity));
    }

    /// <summary>Runs the analyzers of some rules, or else all of them.</summary>
    public async Task<List<Diagnostic>> Run(Snapshot snapshot, Document document, IReadOnlySet<string>? rules, CancellationToken cancel)
    {
        var project = document.Project;
        if (!snapshot.Plans.TryGetValue(project.Id, out var plan) || snapshot.Baseline.Hides(project)
            || DocumentEdits.TextOf(document).Length > Binding.MaxLength)
        {
            return [];
        }
        var references = plan.Arguments.SkipAnalyzers ? [] : References(snapshot, project).ToList();
        var foreign = references.Where(reference => !loader.IsTheSdks(reference.FullPath!)).SelectMany(AnalyzersOf).ToHashSet();
        var configured = string.Concat(project.AnalyzerConfigDocuments.Where(file => !loader.IsTheSdks(file.FilePath!)).Select(DocumentEdits.TextOf));
        var roslyns = Roslyns.Value.Where(analyzer => analyzer is not DiagnosticSuppressor && IsWanted(analyzer, configured));
        var all = references.SelectMany(AnalyzersOf).Concat(roslyns).DistinctBy(analyzer => analyzer.GetType().FullName)
            .Where(analyzer => rules is null || analyzer is DiagnosticSuppressor || RulesOf(analyzer).Any(rules.Contains));
        var found = await Health.Run(document, all, analyzer => !foreign.Contains(analyzer), cancel);
        return [.. found.DistinctBy(each => (each.Id, each.Location.SourceSpan, each.GetMessage()))];
    }

    /// <summary>The assemblies that hold a project's analyzers, and so their fixes.</summary>
    public IEnumerable<Assembly> Assemblies(Snapshot snapshot, Project project) =>
        References(snapshot, project).OfType<AnalyzerFileReference>().Select(reference => reference.GetAssembly());

    private static IEnumerable<DiagnosticAnalyzer> AnalyzersOf(AnalyzerReference reference) => reference.GetAnalyzers(LanguageNames.CSharp);

    private static bool IsWanted(DiagnosticAnalyzer analyzer, string configured) =>
        RulesOf(analyzer) is var rules && rules.Count > 0
        && (!rules.Overlaps(OnRequest) || rules.Any(rule => configured.Contains(rule, StringComparison.OrdinalIgnoreCase)));

    private static HashSet<string> RulesOf(DiagnosticAnalyzer analyzer)
    {
        try
        {
            return [.. analyzer.SupportedDiagnostics.Select(rule => rule.Id)];
        }
        catch (Exception)
        {
            return []; // Roslyn reports an analyzer that throws when it is run.
        }
    }

    // The SDK's code style analyzers are a copy of Roslyn's own, which are loaded already.
    private IEnumerable<AnalyzerReference> References(Snapshot snapshot, Project project) =>
        project.AnalyzerReferences.Union((snapshot.Plans.GetValueOrDefault(project.Id)?.SdkAnalyzers ?? [])
            .Where(file => !Path.GetFileName(file).Contains(".CodeStyle", StringComparison.Ordinal))
            .Select(loader.Load));
}
