using System.Collections.Immutable;
using System.Text.RegularExpressions;
using Flightdeck.Roslyn.Live;
using Flightdeck.Roslyn.Loading;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Flightdeck.Roslyn.Diagnostics;

/// <summary>
/// Chooses the analyzers to run on one project. Those of the solution and its packages run if they can warn. The SDK
/// gives hundreds to every project, and they run only if they can fail the build. The choice errs towards running one,
/// as Roslyn works out each diagnostic's true severity.
/// </summary>
internal sealed class Analyzers
{
    private const string Setting =
        @"^\s*dotnet_(diagnostic\.(?<id>\w+)|analyzer_diagnostic[\w.-]*?)\.severity\s*=\s*(?<level>error|warning)";

    // Stands for every rule, where a whole category is configured.
    private const string Any = "";

    private readonly Project project;
    private readonly bool warningsAreErrors;
    private readonly HashSet<string> errors = new(StringComparer.OrdinalIgnoreCase);
    private readonly HashSet<string> warnings = new(StringComparer.OrdinalIgnoreCase);

    public Analyzers(Project project)
    {
        this.project = project;
        var options = project.CompilationOptions!;
        warningsAreErrors = options.GeneralDiagnosticOption == ReportDiagnostic.Error;
        var levels = options.SpecificDiagnosticOptions.ToLookup(rule => rule.Value, rule => rule.Key);
        errors.UnionWith(levels[ReportDiagnostic.Error]);
        warnings.UnionWith(levels[ReportDiagnostic.Warn]);
        foreach (var match in project.AnalyzerConfigDocuments.SelectMany(file =>
            Regex.Matches(DocumentEdits.TextOf(file).ToString(), Setting, RegexOptions.Multiline | RegexOptions.IgnoreCase)))
        {
            (match.Groups["level"].Value.ToLowerInvariant() == "error" ? errors : warnings).Add(match.Groups["id"].Value);
        }
    }

    public static CompilationWithAnalyzersOptions Options(Project project, bool reportSuppressed) =>
        new(project.AnalyzerOptions, onAnalyzerException: null, concurrentAnalysis: false, logAnalyzerExecutionTime: false,
            reportSuppressedDiagnostics: reportSuppressed);

    /// <summary>Whether one of some warnings of the compiler can fail the build.</summary>
    public bool CanFail(IEnumerable<string> ids) => warningsAreErrors || errors.Overlaps(ids);

    /// <summary>The analyzers to run. Suppressors are among them, but are no reason for a run by themselves.</summary>
    public ImmutableArray<DiagnosticAnalyzer> Choose(ProjectPlan plan, Generators loader)
    {
        var large = !plan.Arguments.SkipAnalyzers && SdkRulesCanFail() ? plan.SdkAnalyzers.Select(loader.Load) : [];
        return
        [
            .. from reference in project.AnalyzerReferences.Concat(large).Distinct()
               let mustFail = loader.IsTheSdks(reference.FullPath!)
               from analyzer in reference.GetAnalyzers(LanguageNames.CSharp)
               where analyzer is DiagnosticSuppressor || (!plan.Arguments.SkipAnalyzers && IsWanted(analyzer, mustFail))
               select analyzer,
        ];
    }

    private bool SdkRulesCanFail() =>
        warningsAreErrors
        || errors.Any(id => id == Any || Regex.IsMatch(id, "^(CA|IDE)", RegexOptions.IgnoreCase))
        || DefaultErrors.ArePossible(project);

    private bool IsWanted(DiagnosticAnalyzer analyzer, bool mustFail)
    {
        try
        {
            return analyzer.SupportedDiagnostics.Any(rule =>
                Reaches(rule, DiagnosticSeverity.Error, errors)
                || ((warningsAreErrors || !mustFail) && Reaches(rule, DiagnosticSeverity.Warning, warnings)));
        }
        catch (Exception)
        {
            return true; // Roslyn reports an analyzer that throws, as it does in a build.
        }
    }

    private static bool Reaches(DiagnosticDescriptor rule, DiagnosticSeverity level, HashSet<string> configured) =>
        configured.Contains(rule.Id)
            || (rule.IsEnabledByDefault && (rule.DefaultSeverity >= level || configured.Contains(Any)));
}
