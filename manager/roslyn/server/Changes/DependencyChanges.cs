using Flightdeck.Roslyn.Live;
using Flightdeck.Roslyn.Structure;

namespace Flightdeck.Roslyn.Changes;

/// <summary>
/// Compares the dependencies of the types in the changed files, as the solution map counts them. It reads other files only
/// for the other parts of those types, and to follow a new dependency round a cycle.
/// </summary>
internal sealed class DependencyChanges(Comparison comparison, KnownFacts facts, CancellationToken cancel)
{
    private readonly Snapshot now = comparison.Versions.After;
    private readonly Dictionary<string, ILookup<string, INamedTypeSymbol>> typesOfProject = [];
    private readonly Dictionary<TypeKey, HashSet<TypeKey>> usedElsewhere = [];
    private readonly HashSet<string> changedTrees = [.. comparison.Files.Select(file => file.After?.Model.SyntaxTree.FilePath).OfType<string>()];

    public static TypeKey KeyOf(Member member) =>
        new(member.File.Document.Project.FilePath!, Comparison.Outermost(member.Symbol).ToDisplayString());

    public static string IdOf(Snapshot snapshot, TypeKey key) => $"t:{snapshot.Display(key.Project)}:{key.Name}";

    public async Task<List<ChangedDependency>> Find()
    {
        var renamed = comparison.Before.Where(member => member is { IsType: true, Parent: null, Other: not null })
            .DistinctBy(KeyOf).ToDictionary(KeyOf, member => KeyOf(member.Other!));
        TypeKey Now(TypeKey key) => renamed.GetValueOrDefault(key, key);
        var reading = new[] { Read(comparison.Files.Select(file => file.Before)), Read(comparison.Files.Select(file => file.After)) };
        var before = (await reading[0]).Select(edge => (From: Now(edge.From), To: Now(edge.To))).Where(edge => edge.From != edge.To).ToHashSet();
        var after = (await reading[1]).ToHashSet();
        var used = after.ToLookup(edge => edge.From, edge => edge.To);
        List<ChangedDependency> changes = [];
        foreach (var (from, to) in after.Except(before).Concat(before.Except(after)))
        {
            if (!(await UsedElsewhere(from)).Contains(to))
            {
                var isAdded = after.Contains((from, to));
                changes.Add(new(from.Name, to.Name, IdOf(now, from), IdOf(now, to), isAdded ? Judge.Added : Judge.Removed,
                    isAdded && await Leads(to, from, used)));
            }
        }
        return [.. changes.OrderBy(change => change.Change, StringComparer.Ordinal)
            .ThenBy(change => change.From, StringComparer.Ordinal).ThenBy(change => change.To, StringComparer.Ordinal)];
    }

    private Task<List<(TypeKey From, TypeKey To)>> Read(IEnumerable<SourceFile?> files) => Task.Run(async () =>
    {
        List<(TypeKey, TypeKey)> edges = [];
        foreach (var file in files.OfType<SourceFile>())
        {
            // What the background has is of the same text, unless the person has typed since the request was made.
            var isCurrent = file.Snapshot == now && facts.Snapshot.Solution == now.Solution;
            var known = (isCurrent ? await facts.Of(file.Document.Id, cancel) : null) ?? await DocumentFacts.Of(file.Snapshot, file.Document, cancel);
            edges.AddRange(known.Dependencies.Select(dependency => (dependency.From, dependency.To)));
        }
        return edges;
    }, cancel);

    /// <summary>Whether one type depends on another through any others. Projects make no cycle, so it stays within theirs.</summary>
    private async Task<bool> Leads(TypeKey from, TypeKey to, ILookup<TypeKey, TypeKey> usedInChanged)
    {
        HashSet<TypeKey> seen = [from];
        Queue<TypeKey> next = new(from.Project == to.Project ? [from] : []);
        while (!seen.Contains(to) && next.TryDequeue(out var type))
        {
            foreach (var used in usedInChanged[type].Concat(await UsedElsewhere(type)).Where(used => used.Project == to.Project).Where(seen.Add))
            {
                next.Enqueue(used);
            }
        }
        return seen.Contains(to);
    }

    /// <summary>The types that a type uses in its files that have not changed.</summary>
    private async Task<HashSet<TypeKey>> UsedElsewhere(TypeKey key)
    {
        if (usedElsewhere.TryGetValue(key, out var used))
        {
            return used;
        }
        used = usedElsewhere[key] = [];
        var trees = (await TypesOf(key.Project))[key.Name].SelectMany(type => type.DeclaringSyntaxReferences).Select(part => part.SyntaxTree);
        foreach (var id in trees.Where(tree => !changedTrees.Contains(tree.FilePath)).Select(now.Solution.GetDocumentId).OfType<DocumentId>())
        {
            used.UnionWith((await facts.Of(id, cancel))?.Dependencies.Where(each => each.From == key).Select(each => each.To) ?? []);
        }
        return used;
    }

    private async Task<ILookup<string, INamedTypeSymbol>> TypesOf(string file)
    {
        static IEnumerable<INamedTypeSymbol> In(INamespaceSymbol space) => space.GetTypeMembers().Concat(space.GetNamespaceMembers().SelectMany(In));
        if (!typesOfProject.TryGetValue(file, out var types))
        {
            var project = now.Solution.Projects.FirstOrDefault(each => each.FilePath == file && now.OtherFrameworkOf(each) == "");
            var all = project is null ? [] : In((await project.GetCompilationAsync(cancel))!.Assembly.GlobalNamespace);
            types = typesOfProject[file] = all.ToLookup(type => type.ToDisplayString());
        }
        return types;
    }
}
