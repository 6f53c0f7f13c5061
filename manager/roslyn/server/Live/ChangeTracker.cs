using System.Collections.Concurrent;
using Flightdeck.Roslyn.Flow;
using Flightdeck.Roslyn.Razor;

namespace Flightdeck.Roslyn.Live;

/// <summary>
/// Two counters that say when a document has to be compiled again. Touched rises when the document's text changes, or the
/// declaration of a name in it. Doubted also rises when a declaration changes that the document could be using without
/// naming it, such as an operator.
/// </summary>
internal readonly record struct Stamp(int Touched, int Doubted);

/// <summary>
/// A snapshot, with the stamp of each of its documents and projects. A project's stamp rises when one of its files
/// changes, or a declaration that the project can see.
/// </summary>
internal sealed record Survey(
    Snapshot Snapshot, IReadOnlyList<(Document Document, Stamp Stamp)> Documents,
    IReadOnlyDictionary<ProjectId, int> Projects)
{
    /// <summary>Those of the documents that are generated from Razor files.</summary>
    public IEnumerable<DocumentId> Pages =>
        Documents.Where(item => item.Document is SourceGeneratedDocument).Select(item => item.Document.Id);
}

/// <summary>Works out which documents an edit can have affected, so that the rest need not be compiled again.</summary>
internal sealed class ChangeTracker(LiveSolution live)
{
    // Past this many changed names, as after a branch switch, searching for them costs more than it saves.
    private const int MaxNames = 64;

    private readonly SemaphoreSlim gate = new(1);
    private readonly ConcurrentDictionary<ProjectId, Dictionary<DocumentId, SyntaxNode>> generated = new();
    private readonly ConcurrentQueue<(ProjectId Project, string Name)> generatedNames = new();
    private Dictionary<DocumentId, (SyntaxNode Root, Stamp Stamp)> documents = [];
    private Dictionary<ProjectId, object?[]> setups = [];
    private Dictionary<ProjectId, (int Born, int Stamp)> projects = [];
    private int clock;

    /// <summary>Whether generators have changed a declaration since the last survey.</summary>
    public bool HasGeneratedNames => !generatedNames.IsEmpty;

    /// <summary>Compares what a project's generators declare with what they declared before, for the next survey.</summary>
    public async Task NoteGenerated(Project project, CancellationToken cancel)
    {
        Dictionary<DocumentId, SyntaxNode> roots = [];
        foreach (var document in await project.GetSourceGeneratedDocumentsAsync(cancel))
        {
            roots[document.Id] = (await document.GetSyntaxRootAsync(cancel))!;
        }
        // The generators' first output counts as a change only if the project has changed since its files were first compiled.
        var isUnchanged = projects.TryGetValue(project.Id, out var life) && life.Born == life.Stamp;
        var before = generated.GetValueOrDefault(project.Id) ?? (isUnchanged ? roots : []);
        generated[project.Id] = roots;
        foreach (var id in before.Keys.Union(roots.Keys)
            .Where(id => before.GetValueOrDefault(id) != roots.GetValueOrDefault(id)))
        {
            foreach (var name in Surface.ChangedNames(before.GetValueOrDefault(id), roots.GetValueOrDefault(id)))
            {
                generatedNames.Enqueue((project.Id, name));
            }
        }
    }

    public async Task<Survey> Survey(CancellationToken cancel)
    {
        await gate.WaitAsync(cancel);
        try
        {
            var snapshot = await live.Current(cancel);
            var all = snapshot.Solution.Projects.SelectMany(project => project.Documents).ToList();
            foreach (var project in snapshot.Solution.Projects)
            {
                all.AddRange((await Pages.In(project, cancel)).OfType<SourceGeneratedDocument>());
            }
            Dictionary<DocumentId, SyntaxNode> roots = [];
            foreach (var document in all)
            {
                roots[document.Id] = (await document.GetSyntaxRootAsync(cancel))!;
            }
            Advance(snapshot, all, roots);
            return new(snapshot, [.. all.Select(document => (document, documents[document.Id].Stamp))],
                projects.ToDictionary(project => project.Key, project => project.Value.Stamp));
        }
        finally
        {
            gate.Release();
        }
    }

    private void Advance(Snapshot snapshot, List<Document> all, Dictionary<DocumentId, SyntaxNode> roots)
    {
        var solution = snapshot.Solution;
        clock++;
        var edited = documents.Keys.Union(roots.Keys)
            .Select(id => (id.ProjectId, Before: documents.GetValueOrDefault(id).Root, After: roots.GetValueOrDefault(id)))
            .Where(change => change.Before != change.After && solution.ContainsProject(change.ProjectId))
            .ToList();
        var declared = documents.Count == 0 ? [] : edited
            .SelectMany(change => Surface.ChangedNames(change.Before, change.After).Select(name => (change.ProjectId, name)))
            .Concat(Reconfigured(snapshot))
            .ToList();
        var moved = Spread(solution, declared).Keys.Concat(edited.Select(change => change.ProjectId)).ToHashSet();
        projects = solution.ProjectIds.ToDictionary(id => id, id =>
            !projects.TryGetValue(id, out var old) ? (clock, clock) : moved.Contains(id) ? (old.Born, clock) : old);
        foreach (var gone in generated.Keys.Except(solution.ProjectIds))
        {
            generated.TryRemove(gone, out _);
        }
        while (generatedNames.TryDequeue(out var change))
        {
            declared.Add(change);
        }
        var names = Spread(solution, declared);
        setups = solution.Projects.ToDictionary(project => project.Id, project => SetupOf(snapshot, project));
        if (names.Count > 0)
        {
            Hierarchy.Forget();
        }
        documents = all.ToDictionary(document =>
            document.Id, document => (roots[document.Id], StampOf(document, roots[document.Id], names)));
    }

    private Stamp StampOf(Document document, SyntaxNode root, Dictionary<ProjectId, HashSet<string>> changedNames)
    {
        if (!documents.TryGetValue(document.Id, out var old) || old.Root != root)
        {
            return new(clock, clock);
        }
        if (!changedNames.TryGetValue(document.Project.Id, out var names))
        {
            return old.Stamp;
        }
        var text = root.SyntaxTree.GetText().ToString();
        return names.Count > MaxNames || names.Any(text.Contains) ? new(clock, clock)
            : names.Contains(Surface.Unnamed) ? old.Stamp with { Doubted = clock }
            : old.Stamp;
    }

    private IEnumerable<(ProjectId, string)> Reconfigured(Snapshot snapshot) => snapshot.Solution.Projects
        .Where(project => !setups.TryGetValue(project.Id, out var old) || !old.SequenceEqual(SetupOf(snapshot, project)))
        .Select(project => (project.Id, Surface.Everything));

    /// <summary>Gives each project the names of the changed declarations that it can see.</summary>
    private static Dictionary<ProjectId, HashSet<string>> Spread(
        Solution solution, List<(ProjectId Project, string Name)> changes)
    {
        var graph = solution.GetProjectDependencyGraph();
        return changes.Distinct().Where(change => solution.ContainsProject(change.Project))
            .SelectMany(
                change => graph.GetProjectsThatTransitivelyDependOnThisProject(change.Project).Append(change.Project),
                (change, id) => (id, change.Name))
            .GroupBy(change => change.id)
            .ToDictionary(group => group.Key, group => group.Select(change => change.Name).ToHashSet());
    }

    private static object?[] SetupOf(Snapshot snapshot, Project project) =>
    [
        snapshot.Baseline.Hides(project),
        .. project.AdditionalDocuments.Where(file => !Paths.IsRazor(file.Name)).Concat(project.AnalyzerConfigDocuments)
            .Select(DocumentEdits.TextOf),
        .. project.ProjectReferences,
        .. project.AnalyzerReferences,
    ];
}
