using Flightdeck.Roslyn.Loading;
using Flightdeck.Roslyn.Navigation;

namespace Flightdeck.Roslyn.Structure;

/// <summary>A project, namespace or type.</summary>
internal sealed record SolutionNode(string Id, string Kind, string Label, string Symbol, string File, int Line, int Column,
    string? Construct, string? Parent);

/// <summary>A dependency, with the number of references behind it.</summary>
internal sealed record SolutionEdge(string From, string To, string Kind, int Weight);

/// <summary>The whole structure. Shape stays the same as long as only weights and line numbers change.</summary>
internal sealed record SolutionMap(string Shape, List<SolutionNode> Nodes, List<SolutionEdge> Edges);

/// <summary>Joins the facts of all documents.</summary>
internal sealed class StructureGraph
{
    private readonly Snapshot snapshot;
    private readonly SolutionPlan plan;
    private readonly List<DocumentFacts> facts;
    private readonly Dictionary<TypeKey, (TypeFact Fact, string Id, string Parent)> types;

    public StructureGraph(Snapshot snapshot, SolutionPlan plan, List<DocumentFacts> facts)
    {
        (this.snapshot, this.plan, this.facts) = (snapshot, plan, facts);
        // Among the files of a partial type, the one with the shortest name is usually the main one.
        types = facts.SelectMany(document => document.Types)
            .OrderBy(type => type.At.File.Length)
            .ThenBy(type => type.At.File, StringComparer.Ordinal)
            .DistinctBy(type => type.Key).ToDictionary(type => type.Key, type =>
                (type, TypeId(snapshot, type.Key), $"n:{snapshot.Display(type.Key.Project)}:{type.Namespace}"));
    }

    public static string TypeId(Snapshot snapshot, TypeKey key) => $"t:{snapshot.Display(key.Project)}:{key.Name}";

    public SolutionMap Map()
    {
        var sorted = types.Values.OrderBy(type => type.Id, StringComparer.Ordinal).ToList();
        List<SolutionNode> nodes =
        [
            .. plan.Projects.OrderBy(project => project.File, StringComparer.Ordinal).Select(project =>
                new SolutionNode(ProjectId(project.File), "project", project.Name, project.Name,
                    snapshot.Display(project.File), 1, 1, project.Kind, null)),
            .. sorted.DistinctBy(type => type.Parent).Select(type => NamespaceNode(type.Parent, type.Fact)),
            .. sorted.Select(type => TypeNode(type.Id, type.Parent, type.Fact)),
        ];
        List<SolutionEdge> edges =
            [.. ProjectEdges().Concat(TypeEdges())
                .OrderBy(e => e.From, StringComparer.Ordinal)
                .ThenBy(e => e.To, StringComparer.Ordinal)];
        return new(Digest.Of(
            [.. nodes.SelectMany(n => new[] { n.Id, n.Construct ?? "" }),
            .. edges.SelectMany(e => new[] { e.From, e.To, e.Kind })]),
            nodes, edges);
    }

    public List<Reference> References(string source, string target, int limit) =>
    [
        .. (from document in facts
            from dependency in document.Dependencies
            where IsWithin(dependency.From, source) && IsWithin(dependency.To, target)
            from use in dependency.Uses
            orderby document.File, use.Start
            select (document, use, dependency)).Take(limit > 0 ? limit : int.MaxValue)
            .Select(found => Reference.At(
                snapshot, found.document.File, found.document.Text, found.use, found.dependency.From.Name, found.dependency.To.Name)),
    ];

    private IEnumerable<Dependency> Dependencies =>
        facts.SelectMany(document => document.Dependencies).Where(dependency => types.ContainsKey(dependency.To));

    private bool IsWithin(TypeKey key, string id) =>
        types.TryGetValue(key, out var type) && (type.Id == id || type.Parent == id || ProjectId(key.Project) == id);

    private IEnumerable<SolutionEdge> TypeEdges() =>
        Dependencies.GroupBy(dependency => (dependency.From, dependency.To)).Select(same => new SolutionEdge(
            types[same.Key.From].Id, types[same.Key.To].Id, same.Any(d => d.Inherits)
                ? "inherits"
                : "uses", same.Sum(d => d.Uses.Count)));

    /// <summary>
    /// The declared project references, whether used or not, and the projects that are used through another project.
    /// </summary>
    private IEnumerable<SolutionEdge> ProjectEdges()
    {
        var weights = Dependencies.Where(dependency => dependency.From.Project != dependency.To.Project)
            .GroupBy(dependency => (dependency.From.Project, dependency.To.Project))
            .ToDictionary(same => same.Key, same => same.Sum(d => d.Uses.Count));
        var files = plan.Projects.Select(project => project.File).ToHashSet();
        return plan.Projects.SelectMany(project =>
            project.Dependencies.Where(files.Contains), (project, other) => (project.File, other)).Union(weights.Keys)
            .Select(pair =>
                new SolutionEdge(
                    ProjectId(pair.Item1), ProjectId(pair.Item2), "references", weights.GetValueOrDefault(pair)));
    }

    private SolutionNode NamespaceNode(string id, TypeFact first) =>
        new(id, "namespace", first.Namespace == "" ? "(global)" : first.Namespace, first.Namespace, first.At.File, 1, 1,
            null, ProjectId(first.Key.Project));

    private static SolutionNode TypeNode(string id, string parent, TypeFact type) =>
        new(id, "type", type.Label, type.Key.Name, type.At.File, type.At.Line, type.At.Column, type.Kind, parent);

    private string ProjectId(string project) => $"p:{snapshot.Display(project)}";
}
