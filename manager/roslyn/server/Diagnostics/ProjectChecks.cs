using System.Collections.Immutable;
using System.Reflection;
using Flightdeck.Roslyn.Live;
using Flightdeck.Roslyn.Loading;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Flightdeck.Roslyn.Diagnostics;

/// <summary>Finds the diagnostics of a build that no single document shows.</summary>
internal sealed class ProjectChecks(Generators generators, AnalyzerHealth health)
{
    // The compiler reports these only when it has seen the whole project: unused members, and entry points.
    private static readonly HashSet<string> OfWholeProject =
        ["CS0017", "CS0028", "CS0067", "CS0169", "CS0402", "CS0414", "CS0649", "CS7022", "CS8892", "CS9113"];

    // The workspace has run the generators already, and only this internal method gives what they reported.
    private static readonly MethodInfo GeneratorDiagnostics =
        typeof(Project).GetMethod(
            "GetSourceGeneratorDiagnosticsAsync", BindingFlags.Instance | BindingFlags.NonPublic | BindingFlags.Public)!;

    /// <summary>What the project's source generators report. It is quick, as the generators' work is kept.</summary>
    public static async Task<List<KeptFinding>> OfGenerators(Snapshot snapshot, Project project, CancellationToken cancel)
    {
        var reported = await (ValueTask<ImmutableArray<Diagnostic>>)GeneratorDiagnostics.Invoke(project, [cancel])!;
        return await Keep(snapshot, project, reported, cancel);
    }

    /// <summary>
    /// What the analyzers report, the errors in generated code, and those of the project as a whole. This compiles the
    /// whole project only if it has analyzers, or if a warning that needs the whole project can fail the build.
    /// </summary>
    public async Task<List<KeptFinding>> OfWhole(Snapshot snapshot, Project project, CancellationToken cancel)
    {
        var plan = snapshot.Plans[project.Id];
        var compilation = (await project.GetCompilationAsync(cancel))!;
        var isSound = !snapshot.Baseline.Hides(project);
        var choice = new Analyzers(project);
        var analyzers = isSound ? choice.Choose(plan, generators).RemoveAll(health.IsSlow) : [];
        var lacksEntryPoint =
            compilation.Options.OutputKind is OutputKind.ConsoleApplication or OutputKind.WindowsApplication
            && compilation.GetEntryPoint(cancel) is null;

        List<Diagnostic> found =
            plan.Description.HasArguments ? [.. plan.Arguments.Errors, .. compilation.Options.Errors] : [];
        if (isSound && (lacksEntryPoint || choice.CanFail(OfWholeProject)
            || analyzers.Any(each => each is not DiagnosticSuppressor)))
        {
            var all = analyzers.IsEmpty
                ? compilation.GetDiagnostics(cancel)
                : await compilation.WithAnalyzers(analyzers, Analyzers.Options(project, false))
                    .GetAllDiagnosticsAsync(cancel);
            found.AddRange(all.Where(diagnostic => !IsFoundInDocument(snapshot, diagnostic)));
        }
        else
        {
            foreach (var tree in compilation.SyntaxTrees.Where(tree => tree.FilePath != "" && !IsSurveyed(snapshot, tree)))
            {
                var own = compilation.GetSemanticModel(tree).GetDiagnostics(null, cancel)
                    .Where(each => Findings.IsShown(snapshot, each));
                found.AddRange(await Suppressors.Apply(project, tree, [.. own], cancel));
            }
        }
        return [.. await Keep(snapshot, project, found, cancel), .. AbsentSources(snapshot, project, plan)];
    }

    private static bool IsFoundInDocument(Snapshot snapshot, Diagnostic diagnostic) =>
        diagnostic.Descriptor.CustomTags.Contains(WellKnownDiagnosticTags.Compiler)
            && !OfWholeProject.Contains(diagnostic.Id)
        && IsSurveyed(snapshot, diagnostic.Location.SourceTree);

    private static bool IsSurveyed(Snapshot snapshot, SyntaxTree? tree) =>
        snapshot.IsWritten(tree) || snapshot.PageOf(tree) is not null;

    private static IEnumerable<KeptFinding> AbsentSources(Snapshot snapshot, Project project, ProjectPlan plan) =>
        from file in plan.Sources.Concat(plan.AdditionalFiles).Except(plan.Missing)
        where !plan.Description.IsFileBased && snapshot.Solution.GetDocumentIdsWithFilePath(file).IsEmpty
            && !File.Exists(file)
        let message = $"Source file '{snapshot.Display(file)}' could not be found."
        select new KeptFinding(new(Place.StartOf(snapshot.Display(project.FilePath!), 1), "CS2001", true, message));

    private static async Task<List<KeptFinding>> Keep(
        Snapshot snapshot, Project project, IEnumerable<Diagnostic> diagnostics, CancellationToken cancel)
    {
        List<KeptFinding> kept = [];
        var compilation = (await project.GetCompilationAsync(cancel))!;
        foreach (var diagnostic in diagnostics.Where(diagnostic => Findings.IsShown(snapshot, diagnostic)))
        {
            // A generator's location may be only a path, or lie in an earlier version of a file.
            var path = diagnostic.Location.GetLineSpan().Path;
            var document = snapshot.Solution.GetDocument(
                snapshot.Solution.GetDocumentIdsWithFilePath(path).FirstOrDefault(id => id.ProjectId == project.Id));
            var tree = document is null ? diagnostic.Location.SourceTree : await document.GetSyntaxTreeAsync(cancel);
            var model = tree is not null && compilation.ContainsSyntaxTree(tree)
                && diagnostic.Location.SourceSpan.End <= tree.Length
                ? compilation.GetSemanticModel(tree)
                : null;
            if (model is null || !snapshot.Baseline.Hides(project)
                || !new Consequences(snapshot, project, model).Include(diagnostic))
            {
                kept.Add(Locate(snapshot, project, model is null ? null : document, diagnostic));
            }
        }
        return kept;
    }

    private static KeptFinding Locate(Snapshot snapshot, Project project, Document? document, Diagnostic diagnostic)
    {
        var framework = snapshot.OtherFrameworkOf(project);
        if (document is not null)
        {
            var (text, span) = (DocumentEdits.TextOf(document), diagnostic.Location.SourceSpan);
            var place = Lines.PlaceOf(snapshot.Display(document.FilePath!), text, span);
            return new(Finding.Of(place, diagnostic, framework), document.Id, text, span);
        }
        // Generated code may say which line it was made from, as that of a Razor file does.
        var lines = diagnostic.Location.GetMappedLineSpan();
        var file = lines.IsValid ? Path.GetFullPath(lines.Path, Path.GetDirectoryName(project.FilePath)!) : "";
        if (File.Exists(file) && (lines.HasMappedPath || !diagnostic.Location.IsInSource))
        {
            var (start, end) = (lines.StartLinePosition, lines.EndLinePosition);
            var place =
                new Place(snapshot.Display(file), start.Line + 1, start.Character + 1, end.Line + 1, end.Character + 1);
            return new(Finding.Of(place, diagnostic, framework));
        }
        var where =
            file == "" ? "" : $" (in the generated {Path.GetFileName(file)}, line {lines.StartLinePosition.Line + 1})";
        // AD0001 says that an analyzer threw, which it may do only here and not in a build.
        var isError = diagnostic is { Severity: DiagnosticSeverity.Error, Id: not "AD0001" };
        var top = Place.StartOf(snapshot.Display(project.FilePath!), 1);
        return new(new(top, diagnostic.Id, isError, diagnostic.GetMessage() + where, framework));
    }
}
