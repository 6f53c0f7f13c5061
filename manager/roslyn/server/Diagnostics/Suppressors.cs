using System.Collections.Immutable;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Flightdeck.Roslyn.Diagnostics;

/// <summary>
/// Lets a project's suppressors take back the compiler's warnings, as EF Core's does those of DbSet properties.
/// </summary>
internal static class Suppressors
{
    /// <summary>Leaves out those of one file's diagnostics that are suppressed.</summary>
    public static async Task<List<Diagnostic>> Apply(
        Project project, SyntaxTree tree, List<Diagnostic> diagnostics, CancellationToken cancel)
    {
        // Only a warning can be suppressed, also one that is treated as an error.
        var ids = diagnostics.Where(each => each.DefaultSeverity != DiagnosticSeverity.Error).Select(each => each.Id)
            .ToHashSet();
        if (ids.Count == 0)
        {
            return diagnostics;
        }
        var suppressors = project.AnalyzerReferences.SelectMany(reference => reference.GetAnalyzers(LanguageNames.CSharp))
            .OfType<DiagnosticSuppressor>()
            .Where(suppressor => suppressor.SupportedSuppressions.Any(rule => ids.Contains(rule.SuppressedDiagnosticId)))
            .Distinct()
            .ToList();
        if (suppressors.Count == 0)
        {
            return diagnostics;
        }
        var compilation = (await project.GetCompilationAsync(cancel))!;
        var repeater = new Repeater(diagnostics.FindAll(each => ids.Contains(each.Id)));
        var options = Analyzers.Options(project, reportSuppressed: true);
        var result =
            await compilation.WithAnalyzers([repeater, .. suppressors], options).GetAnalysisResultAsync(tree, cancel);
        var suppressed = result.GetAllDiagnostics(repeater).Where(each => each.IsSuppressed).Select(KeyOf).ToHashSet();
        return diagnostics.FindAll(each => !suppressed.Contains(KeyOf(each)));
    }

    private static (string, TextSpan, string) KeyOf(Diagnostic diagnostic) =>
        (diagnostic.Id, diagnostic.Location.SourceSpan, diagnostic.GetMessage());

    /// <summary>
    /// Roslyn shows suppressors only what an analyzer reports, so this reports what the compiler has found.
    /// </summary>
    private sealed class Repeater(List<Diagnostic> diagnostics) : DiagnosticAnalyzer
    {
        public override ImmutableArray<DiagnosticDescriptor> SupportedDiagnostics =>
            [.. diagnostics.Select(diagnostic => diagnostic.Descriptor).DistinctBy(descriptor => descriptor.Id)];

        public override void Initialize(AnalysisContext context)
        {
            context.ConfigureGeneratedCodeAnalysis(
                GeneratedCodeAnalysisFlags.Analyze | GeneratedCodeAnalysisFlags.ReportDiagnostics);
            context.RegisterSyntaxTreeAction(file => diagnostics.ForEach(file.ReportDiagnostic));
        }
    }
}
