using System.Collections.Concurrent;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Flightdeck.Roslyn.Diagnostics;

/// <summary>Runs analyzers on one document, and sets aside those that throw or are slow, until the analysis restarts.</summary>
internal sealed class AnalyzerHealth
{
    // An analyzer's first run also compiles its code, so only a second slow run counts.
    private static readonly TimeSpan Slow = TimeSpan.FromSeconds(2);

    // After this long, a run is given up, and each analyzer that is not the SDK's is tried alone for a part of that.
    private static readonly TimeSpan Stuck = TimeSpan.FromSeconds(20);

    private readonly ConcurrentDictionary<DiagnosticAnalyzer, (bool IsSlow, string Why)> aside = new();
    private readonly ConcurrentDictionary<DiagnosticAnalyzer, int> slowRuns = new();

    /// <summary>A sentence for each analyzer that is set aside. Roslyn's own may need an IDE's services, and are not named.</summary>
    public List<string> SetAside =>
    [
        .. aside.Where(each => !FileAnalyses.IsRoslyns(each.Key))
            .Select(each => $"The analyzer {each.Key} of {each.Key.GetType().Assembly.GetName().Name} {each.Value.Why}, so it is set aside.")
            .Order(),
    ];

    public bool IsSlow(DiagnosticAnalyzer analyzer) => aside.GetValueOrDefault(analyzer).IsSlow;

    public async Task<List<Diagnostic>> Run(
        Document document, IEnumerable<DiagnosticAnalyzer> analyzers, Func<DiagnosticAnalyzer, bool> isTrusted, CancellationToken cancel)
    {
        var all = analyzers.ToList();
        if (await Within(all.TrueForAll(each => isTrusted(each)) ? Timeout.InfiniteTimeSpan : Stuck, document, all, cancel) is { } found)
        {
            return found;
        }
        foreach (var suspect in all.Where(each => !isTrusted(each)))
        {
            if (await Within(Stuck / 4, document, [suspect], cancel) is null)
            {
                aside[suspect] = (true, $"does not finish with {document.Name}");
            }
        }
        return (await Within(Timeout.InfiniteTimeSpan, document, all, cancel))!;
    }

    /// <summary>Gives null if the time runs out. An analyzer that ignores cancellation is then left to itself.</summary>
    private async Task<List<Diagnostic>?> Within(TimeSpan time, Document document, List<DiagnosticAnalyzer> all, CancellationToken cancel)
    {
        var chosen = all.FindAll(each => !aside.ContainsKey(each));
        if (chosen.TrueForAll(each => each is DiagnosticSuppressor))
        {
            return [];
        }
        var model = (await document.GetSemanticModelAsync(cancel))!;
        var options = new CompilationWithAnalyzersOptions(
            document.Project.AnalyzerOptions, (e, analyzer, _) => aside[analyzer] = (false, $"threw {e.GetType().Name} ({e.Message})"),
            concurrentAnalysis: false, logAnalyzerExecutionTime: true);
        using var over = CancellationTokenSource.CreateLinkedTokenSource(cancel);
        over.CancelAfter(time);
        var token = over.Token;
        try
        {
            return await Task.Run(() => Analyse(model.Compilation.WithAnalyzers([.. chosen], options), model, token), token).WaitAsync(token);
        }
        catch (OperationCanceledException) when (!cancel.IsCancellationRequested)
        {
            return null;
        }
    }

    private async Task<List<Diagnostic>> Analyse(CompilationWithAnalyzers run, SemanticModel model, CancellationToken cancel)
    {
        AnalysisResult[] results =
            [await run.GetAnalysisResultAsync(model.SyntaxTree, cancel), await run.GetAnalysisResultAsync(model, null, cancel)];
        foreach (var analyzer in run.Analyzers)
        {
            var time = results.Max(result => result.AnalyzerTelemetryInfo.GetValueOrDefault(analyzer)?.ExecutionTime ?? default);
            var runs = slowRuns[analyzer] = time > Slow ? slowRuns.GetValueOrDefault(analyzer) + 1 : 0;
            if (runs > 1)
            {
                aside[analyzer] = (true, $"takes {time.TotalSeconds:0} s for {Path.GetFileName(model.SyntaxTree.FilePath)}");
            }
        }
        return [.. results.SelectMany(result => result.GetAllDiagnostics()).Where(each => each.Location.SourceTree == model.SyntaxTree)];
    }
}
