namespace Flightdeck.Roslyn.Loading;

/// <summary>The descriptions of one load, and how they refer to each other.</summary>
internal sealed class ProjectSet
{
    private readonly Dictionary<ProjectKey, Description> described = [];

    public IEnumerable<Description> All => described.Values;

    /// <summary>One description of each project: the one for its main framework.</summary>
    public IEnumerable<Description> Main => All.Where(project => project.OtherFramework == "");

    public Description? Find(ProjectKey key) => described.GetValueOrDefault(key);

    public void Add(Description project) => described[project.Key] = project;

    /// <summary>
    /// The key of the description that a ProjectUse needs. Until the project has been described, that is its main description.
    /// </summary>
    public ProjectKey KeyOf(ProjectUse use) =>
        Find(new(use.Project)) is { } main && main.One("framework") != use.Framework
            && main.Frameworks.Contains(use.Framework)
            ? new(use.Project, use.Framework)
            : new(use.Project);

    /// <summary>The projects that some descriptions need, and that are not in the set yet.</summary>
    public IEnumerable<ProjectKey> Unknown() => All
        .SelectMany(project => project.Dependencies.Select(file => new ProjectKey(file)).Concat(project.Uses.Select(KeyOf)))
        .Where(key => Find(key) is null && File.Exists(key.File))
        .Distinct();

    /// <summary>The main descriptions that a project reaches by some kind of link, without the project itself.</summary>
    public List<Description> Closure(Description project, Func<Description, IEnumerable<string>> links)
    {
        List<Description> found = [project];
        for (var i = 0; i < found.Count; i++)
        {
            var linked = links(found[i]).Where(file => file != project.File).Select(file => Find(new(file)));
            found.AddRange([.. linked.OfType<Description>().Except(found)]);
        }
        return found[1..];
    }
}
