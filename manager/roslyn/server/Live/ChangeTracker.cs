using Flightdeck.Roslyn.Flow;

namespace Flightdeck.Roslyn.Live;

/// <summary>
/// How far a document's meaning has moved. Touched moves when its text does, or the declaration of a name in it.
/// Doubted moves also with a declaration that it could be using without naming it, such as an operator.
/// </summary>
internal readonly record struct Stamp(int Touched, int Doubted);

/// <summary>A snapshot, with the stamp of each of its documents.</summary>
internal sealed record Survey(Snapshot Snapshot, IReadOnlyList<(Document Document, Stamp Stamp)> Documents);

/// <summary>Works out which documents an edit can have affected, so that the rest need not be compiled again.</summary>
internal sealed class ChangeTracker(LiveSolution live)
{
    // Past this many changed names, as after a branch switch, searching for them costs more than it saves.
    private const int MaxNames = 64;

    private readonly SemaphoreSlim gate = new(1);
    private Dictionary<DocumentId, (SyntaxNode Root, Stamp Stamp)> documents = [];
    private Dictionary<ProjectId, object?[]> setups = [];
    private int clock;

    public async Task<Survey> Survey(CancellationToken cancel)
    {
        await gate.WaitAsync(cancel);
        try
        {
            var snapshot = await live.Current(cancel);
            var all = snapshot.Solution.Projects.SelectMany(project => project.Documents).ToList();
            Dictionary<DocumentId, SyntaxNode> roots = [];
            foreach (var document in all)
            {
                roots[document.Id] = (await document.GetSyntaxRootAsync(cancel))!;
            }
            Advance(snapshot.Solution, all, roots);
            return new(snapshot, [.. all.Select(document => (document, documents[document.Id].Stamp))]);
        }
        finally
        {
            gate.Release();
        }
    }

    private void Advance(Solution solution, List<Document> all, Dictionary<DocumentId, SyntaxNode> roots)
    {
        clock++;
        var names = documents.Count == 0 ? [] : ChangedNames(solution, roots);
        setups = solution.Projects.ToDictionary(project => project.Id, SetupOf);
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

    /// <summary>For each project that can see a changed declaration, the names declared.</summary>
    private Dictionary<ProjectId, HashSet<string>> ChangedNames(Solution solution, Dictionary<DocumentId, SyntaxNode> roots)
    {
        var edited = documents.Keys.Union(roots.Keys)
            .Select(id => (id.ProjectId, Before: documents.GetValueOrDefault(id).Root, After: roots.GetValueOrDefault(id)))
            .Where(change => change.Before != change.After && solution.ContainsProject(change.ProjectId))
            .SelectMany(change =>
                Surface.ChangedNames(change.Before, change.After).Select(name => (change.ProjectId, Name: name)));
        var reconfigured = solution.Projects
            .Where(project => !setups.TryGetValue(project.Id, out var old) || !old.SequenceEqual(SetupOf(project)))
            .Select(project => (ProjectId: project.Id, Name: Surface.Everything));
        var graph = solution.GetProjectDependencyGraph();
        return edited.Concat(reconfigured).Distinct()
            .SelectMany(change =>
                graph.GetProjectsThatTransitivelyDependOnThisProject(change.ProjectId)
                    .Append(change.ProjectId), (change, id) =>
                    (id, change.Name))
            .GroupBy(change => change.id)
            .ToDictionary(group => group.Key, group => group.Select(change => change.Name).ToHashSet());
    }

    private static object?[] SetupOf(Project project) =>
    [
        .. project.AdditionalDocuments.Concat(project.AnalyzerConfigDocuments).Select(DocumentEdits.TextOf),
        .. project.ProjectReferences.Select(reference => reference.ProjectId),
        .. project.AnalyzerReferences,
    ];
}
