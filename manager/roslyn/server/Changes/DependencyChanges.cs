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
    private readonly Dictionary<TypeKey, HashSet<TypeKey>> reaches = [];
    private readonly Dictionary<(TypeKey, bool), List<TypeKey>> uses = [];
    private readonly HashSet<string> changedTrees = [.. comparison.Files.Select(file => file.After?.Model.SyntaxTree.FilePath).OfType<string>()];

    public static string IdOf(Snapshot snapshot, TypeKey key) => $"t:{snapshot.Display(key.Project)}:{key.Name}";

    public async Task<List<ChangedDependency>> Find()
    {
        var renamed = comparison.Before.Where(member => member is { IsType: true, Parent: null, Other: { Parent: null } })
            .DistinctBy(TypeUses.KeyOf).ToDictionary(TypeUses.KeyOf, member => TypeUses.KeyOf(member.Other!));
        TypeKey Now(TypeKey key) => renamed.GetValueOrDefault(key, key);
        var (before, after) = (new TypeUses(comparison.Before, Now, cancel), new TypeUses(comparison.After, key => key, cancel));
        var rebound = comparison.Differences.Where(each => each.Answer.Note is not null && each.Answer.Change != Judge.Cosmetic)
            .SelectMany(each => new[] { each.Before, each.After }).ToHashSet();
        bool IsSuspect(Member member) => rebound.Contains(member) || HasLeft(member);
        HashSet<(TypeKey From, TypeKey To)> Only(TypeUses own, TypeUses other) =>
        [
            .. own.Candidates(IsSuspect).DistinctBy(use => (use.From, use.To)).Where(use => !other.Uses(use.From, use.To, use.Type))
                .Select(use => (use.From, use.To)),
        ];
        var (added, removed) = (Only(after, before), Only(before, after));
        var (pagesBefore, pagesAfter) = (await OfPages(file => file.Before), await OfPages(file => file.After));
        pagesBefore = [.. pagesBefore.Select(edge => (Now(edge.From), Now(edge.To)))];
        added.UnionWith(pagesAfter.Except(pagesBefore));
        removed.UnionWith(pagesBefore.Except(pagesAfter));
        List<ChangedDependency> changes = [];
        foreach (var (from, to) in added.Concat(removed))
        {
            if (!(await UsedBy(from, inChanged: false)).Contains(to))
            {
                var isAdded = added.Contains((from, to));
                changes.Add(new(from.Name, to.Name, IdOf(now, from), IdOf(now, to), isAdded ? Judge.Added : Judge.Removed,
                    isAdded && from.Project == to.Project && (await ReachOf(to)).Contains(from)));
            }
        }
        return [.. changes.OrderBy(change => change.Change, StringComparer.Ordinal)
            .ThenBy(change => change.From, StringComparer.Ordinal).ThenBy(change => change.To, StringComparer.Ordinal)];
    }

    /// <summary>Whether a declaration, or a type around it, is in another type in the other version.</summary>
    private static bool HasLeft(Member member) =>
        member.Parent?.Other != member.Other?.Parent || member.Parent is not null && HasLeft(member.Parent);

    // A page uses types in its markup too, so it is read as a whole.
    private async Task<List<(TypeKey From, TypeKey To)>> OfPages(Func<(string Path, SourceFile? Before, SourceFile? After), SourceFile?> version)
    {
        List<(TypeKey, TypeKey)> edges = [];
        foreach (var file in comparison.Files.Select(version).OfType<SourceFile>().Where(file => file.Page is not null))
        {
            edges.AddRange((await DocumentFacts.Of(file.Snapshot, file.Document, cancel)).Dependencies.Select(each => (each.From, each.To)));
        }
        return edges;
    }

    /// <summary>The types of its own project that a type depends on, through any others. Projects make no cycle.</summary>
    private async Task<HashSet<TypeKey>> ReachOf(TypeKey from)
    {
        if (reaches.TryGetValue(from, out var seen))
        {
            return seen;
        }
        seen = reaches[from] = [from];
        for (Queue<TypeKey> next = new(seen); next.TryDequeue(out var type);)
        {
            foreach (var used in (await UsedBy(type, inChanged: true)).Where(used => used.Project == from.Project).Where(seen.Add))
            {
                next.Enqueue(used);
            }
        }
        return seen;
    }

    /// <summary>The types that a type uses now, in all its files or only in those that have not changed.</summary>
    private async Task<List<TypeKey>> UsedBy(TypeKey key, bool inChanged)
    {
        if (uses.TryGetValue((key, inChanged), out var used))
        {
            return used;
        }
        used = uses[(key, inChanged)] = [];
        var trees = (await SymbolOf(key))?.DeclaringSyntaxReferences.Select(part => part.SyntaxTree) ?? [];
        foreach (var id in trees.Where(tree => inChanged || !changedTrees.Contains(tree.FilePath)).Select(now.Solution.GetDocumentId).OfType<DocumentId>())
        {
            used.AddRange((await facts.Of(id, cancel))?.Dependencies.Where(each => each.From == key).Select(each => each.To) ?? []);
        }
        return used;
    }

    private async Task<INamedTypeSymbol?> SymbolOf(TypeKey key)
    {
        if (now.Solution.Projects.FirstOrDefault(each => each.FilePath == key.Project && now.OtherFrameworkOf(each) == "") is not { } project)
        {
            return null;
        }
        IEnumerable<INamespaceOrTypeSymbol> found = [(await project.GetCompilationAsync(cancel))!.Assembly.GlobalNamespace];
        foreach (var name in key.Name.Split('<')[0].Split('.'))
        {
            found = [.. found.SelectMany(holder => holder.GetMembers(name.TrimStart('@'))).OfType<INamespaceOrTypeSymbol>()];
        }
        return found.OfType<INamedTypeSymbol>().FirstOrDefault(type => type.ToDisplayString() == key.Name);
    }
}
