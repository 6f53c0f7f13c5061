using Flightdeck.Roslyn.Live;
using Flightdeck.Roslyn.Loading;

namespace Flightdeck.Roslyn.Reloading;

/// <summary>
/// Derives the solutions that a program's deltas are made between: the one that the program was built from, and the one with
/// today's text. Both keep the same projects and documents, whatever the live solution reloads meanwhile.
/// </summary>
internal sealed class ProgramSource
{
    private readonly Dictionary<ProjectId, ProjectKey> keys = [];

    /// <summary>The projects whose modules take no edit, each with the reason.</summary>
    private readonly Dictionary<ProjectId, string> closed = [];

    /// <summary>For each project, the versions in the applied and the live solution that were last found to be equal.</summary>
    private readonly Dictionary<ProjectId, (object Applied, object Live)> equal = [];

    /// <summary>The snapshot must have no unsaved edits.</summary>
    public ProgramSource(Snapshot saved, EditRequest request, IEnumerable<BuiltModule> modules)
    {
        var originals = request.Originals.ToDictionary(file => file.File, file => file.Content, Paths.Comparer);
        Built = saved.Solution;
        foreach (var module in modules)
        {
            var namesakes = saved.Solution.Projects
                .Where(project => project.AssemblyName == module.Name && !Modules.ContainsKey(project.Id)).ToList();
            var project = namesakes.OrderByDescending(module.HasSymbolsOf)
                .ThenByDescending(project => Sources(saved, project).Any(module.Holds)).FirstOrDefault();
            if (project is not null)
            {
                (Modules[project.Id], keys[project.Id]) = (module, saved.Plans[project.Id].Description.Key);
                Rewind(saved, project, module, originals, request.Started);
            }
        }
    }

    public Solution Built { get; private set; }

    /// <summary>The files whose text at the time of the build is not known.</summary>
    public HashSet<string> Unknown { get; } = new(Paths.Comparer);

    public Dictionary<ProjectId, BuiltModule> Modules { get; } = [];

    public static IEnumerable<TextDocument> Documents(Project project) =>
        project.Documents.Concat(project.AdditionalDocuments).Concat(project.AnalyzerConfigDocuments)
            .Where(document => document.FilePath is not null);

    /// <summary>
    /// Gives a solution with the text that the live one has, and notes in the edit which files differ from those of the
    /// applied solution, and which of the differences no delta can carry.
    /// </summary>
    public Solution Update(Solution applied, Snapshot live, Edit edit)
    {
        var solution = applied;
        foreach (var (id, key) in keys)
        {
            var old = applied.GetProject(id)!;
            var current = live.Plans.Where(plan => plan.Value.Description.Key == key)
                .Select(plan => live.Solution.GetProject(plan.Key)).FirstOrDefault();
            var (versions, filesBefore) = ((VersionOf(old), VersionOf(current)), edit.Files.Count);
            if (equal.TryGetValue(id, out var known) && known.Equals(versions))
            {
                continue;
            }
            if (current is null || !HaveSameSettings(old, current))
            {
                edit.Blocked.Add(Obstacle.In(key.File, "The project's settings or references have changed."));
                continue;
            }
            var wanted = Documents(current).Where(IsFollowed).ToDictionary(document => document.FilePath!, Paths.Comparer);
            foreach (var document in Documents(old).Where(IsFollowed))
            {
                wanted.Remove(document.FilePath!, out var now);
                var text = now is null ? null : DocumentEdits.TextOf(now);
                if (text is null || !DocumentEdits.TextOf(document).ContentEquals(text))
                {
                    solution = text is null ? Remove(solution, document) : Set(solution, document, text);
                    Note(document, text);
                }
            }
            foreach (var document in wanted.Values)
            {
                solution = Add(solution, id, document, DocumentEdits.TextOf(document));
                Note(document, DocumentEdits.TextOf(document));
            }
            var generators = current.AnalyzerReferences.Except(old.AnalyzerReferences).ToList();
            solution = solution.AddAnalyzerReferences(id, generators);
            if (edit.Files.Count == filesBefore && generators.Count == 0)
            {
                equal[id] = versions;
            }

            void Note(TextDocument document, SourceText? text)
            {
                var file = document.FilePath!;
                edit.Files.Add(new(file, text?.ToString() ?? ""));
                var reason = closed.GetValueOrDefault(id) ?? (document is Document && live.IsBuildOutput(file)
                    ? "Code that the build generates has changed." : null);
                edit.Blocked.AddRange(reason is null ? [] : [Obstacle.In(file, reason)]);
            }
        }
        return solution;
    }

    private static object VersionOf(Project? project) =>
        (project?.Version, project?.GetLatestDocumentVersionAsync().GetAwaiter().GetResult());

    /// <summary>A build writes its version and commit into AssemblyInfo.cs, which therefore changes with no edit.</summary>
    private static bool IsFollowed(TextDocument document) =>
        !document.FilePath!.EndsWith(document.Project.Name + ".AssemblyInfo.cs", StringComparison.Ordinal);

    private static IEnumerable<string> Sources(Snapshot saved, Project project) =>
        project.Documents.Select(document => document.FilePath).OfType<string>()
            .Where(file => !saved.IsBuildOutput(file) && !Paths.IsUnder(saved.Cache, file));

    private static bool HaveSameSettings(Project old, Project current)
    {
        static IEnumerable<string?> References(Project project) => project.MetadataReferences.Select(reference => reference.Display)
            .Concat(project.ProjectReferences.Select(reference => project.Solution.GetProject(reference.ProjectId)?.FilePath));
        static object Options(Project project) => project.CompilationOptions is CSharpCompilationOptions options
            ? (project.AssemblyName, options.OutputKind, options.CheckOverflow, options.NullableContextOptions, options.AllowUnsafe)
            : "";
        return old.ParseOptions == current.ParseOptions && Options(old).Equals(Options(current))
            && References(old).ToHashSet().SetEquals(References(current));
    }

    private static Solution Set(Solution solution, TextDocument document, SourceText text) => document switch
    {
        Document => solution.WithDocumentText(document.Id, text),
        AnalyzerConfigDocument => solution.WithAnalyzerConfigDocumentText(document.Id, text),
        _ => solution.WithAdditionalDocumentText(document.Id, text),
    };

    private static Solution Remove(Solution solution, TextDocument document) => document switch
    {
        Document => solution.RemoveDocument(document.Id),
        AnalyzerConfigDocument => solution.RemoveAnalyzerConfigDocument(document.Id),
        _ => solution.RemoveAdditionalDocument(document.Id),
    };

    private static Solution Add(Solution solution, ProjectId project, TextDocument like, SourceText text)
    {
        var info = SolutionBuilder.DocumentOf(project, like.FilePath!, text);
        return like switch
        {
            Document => solution.AddDocument(info),
            AnalyzerConfigDocument => solution.AddAnalyzerConfigDocuments([info]),
            _ => solution.AddAdditionalDocument(info),
        };
    }

    private static SourceText Decode(byte[] content, ProjectPlan plan) =>
        FileTexts.Source(SourceText.From(content, content.Length, plan.Arguments.Encoding).ToString())!;

    /// <summary>Puts a project's files back to how they were when its module was built.</summary>
    private void Rewind(
        Snapshot saved, Project project, BuiltModule module, Dictionary<string, byte[]> originals, DateTimeOffset started)
    {
        var sources = Sources(saved, project).ToHashSet(Paths.Comparer);
        var reason = module.IsOptimised ? "The program was built with optimisation, as in the Release configuration."
            : !module.HasSymbolsOf(project) ? "The program was built for another framework or configuration than the editor shows."
            : sources.Count > 0 && !sources.Any(module.Holds) ? "The program's symbols name its files by other paths, as PathMap makes them."
            : null;
        if (reason is null)
        {
            Built = BuiltOutput.Set(Built, project, module);
        }
        else
        {
            closed[project.Id] = reason;
        }
        var plan = saved.Plans[project.Id];
        foreach (var document in project.Documents.Where(document => sources.Contains(document.FilePath ?? ""))
            .Concat(project.AdditionalDocuments))
        {
            var file = document.FilePath!;
            var original = originals.GetValueOrDefault(file);
            var isNew = document is Document && reason is null || File.GetLastWriteTimeUtc(file) > started;
            if (original is null && !module.Holds(file) && isNew)
            {
                Built = Remove(Built, document);
            }
            else if (module.Holds(file) && !module.WasBuiltFrom(file, original ?? File.ReadAllBytes(file)))
            {
                Unknown.Add(file);
            }
            else if (original is not null)
            {
                Built = Set(Built, document, Decode(original, plan));
            }
        }
        foreach (var (file, content) in originals.Where(gone => module.Holds(gone.Key) && !File.Exists(gone.Key)))
        {
            var info = SolutionBuilder.DocumentOf(project.Id, file, Decode(content, plan));
            Built = Paths.IsCSharp(file) ? Built.AddDocument(info) : Built.AddAdditionalDocument(info);
        }
    }
}
