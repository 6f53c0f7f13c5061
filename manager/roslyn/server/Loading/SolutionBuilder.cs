namespace Flightdeck.Roslyn.Loading;

/// <summary>
/// Makes a Roslyn solution match a plan, keeping every project that has not changed, with all that it has compiled.
/// </summary>
internal sealed class SolutionBuilder(ReferencePacks packs, Generators generators, Func<string, SourceText?> read)
{
    private readonly Dictionary<ProjectKey, (ProjectId Id, string Setup)> built = [];
    private readonly Dictionary<ProjectId, List<string>> idle = [];

    /// <summary>The plan of each project of the last solution.</summary>
    public IReadOnlyDictionary<ProjectId, ProjectPlan> Plans { get; private set; } =
        new Dictionary<ProjectId, ProjectPlan>();

    public Solution Apply(Solution solution, SolutionPlan plan)
    {
        var setups = plan.CSharp.ToDictionary(project => project.Description.Key, project => project.Setup);
        foreach (var (key, (id, _)) in built.Where(old => setups.GetValueOrDefault(old.Key) != old.Value.Setup).ToList())
        {
            solution = solution.RemoveProject(id);
            built.Remove(key);
            idle.Remove(id);
        }
        var added = plan.CSharp.Where(project => !built.ContainsKey(project.Description.Key))
            .AsParallel()
            .AsOrdered()
            .Select(project => (project, Info(project)))
            .ToList();
        foreach (var (project, info) in added)
        {
            solution = solution.AddProject(info);
            built[project.Description.Key] = (info.Id, setups[project.Description.Key]);
            idle[info.Id] = [.. project.Generators.Distinct()];
        }
        Plans = plan.CSharp.ToDictionary(project => built[project.Description.Key].Id);
        solution = plan.CSharp.Aggregate(solution, (result, project) => Link(MatchSources(result, project), project));
        return WakeGenerators(solution, solution.Projects.SelectMany(project => project.Documents));
    }

    /// <summary>Adds to each document's project the generators that the document has work for.</summary>
    public Solution WakeGenerators(Solution solution, IEnumerable<Document> documents)
    {
        foreach (var sources in documents.GroupBy(document => document.Project.Id, Live.DocumentEdits.TextOf))
        {
            var needed = idle[sources.Key].FindAll(file => !Generators.IsIdle(file, sources));
            idle[sources.Key].RemoveAll(needed.Contains);
            solution = solution.AddAnalyzerReferences(sources.Key, needed.ConvertAll(generators.Load));
        }
        return solution;
    }

    public static DocumentInfo DocumentOf(ProjectId project, string file, SourceText text) => DocumentInfo.Create(
        DocumentId.CreateNewId(project), Path.GetFileName(file), filePath: file,
        loader: TextLoader.From(TextAndVersion.Create(text, VersionStamp.Create(), file)));

    private ProjectInfo Info(ProjectPlan plan)
    {
        var id = ProjectId.CreateNewId();
        var project = plan.Description;
        var options = plan.Arguments.CompilationOptions
            .WithConcurrentBuild(false) // background compilation is to leave the other cores alone
            .WithAssemblyIdentityComparer(DesktopAssemblyIdentityComparer.Default)
            .WithStrongNameProvider(new DesktopStrongNameProvider([project.Folder]))
            .WithXmlReferenceResolver(new XmlFileResolver(project.Folder));
        var parsing = plan.Arguments.ParseOptions;
        var documents = Documents(id, plan.Sources);
        if (plan.ImprovisedUsings is { Length: > 0 } usings)
        {
            documents.Add(
                DocumentInfo.Create(DocumentId.CreateNewId(id), "Usings.g.cs",
                    loader: TextLoader.From(TextAndVersion.Create(SourceText.From(usings), default))));
        }
        return ProjectInfo.Create(
                id, VersionStamp.Create(), project.Name, ProjectPlan.AssemblyOf(project), LanguageNames.CSharp, project.File,
                compilationOptions: options,
                parseOptions: parsing.DocumentationMode == DocumentationMode.None
                    ? parsing.WithDocumentationMode(DocumentationMode.Parse)
                    : parsing,
                documents: documents,
                metadataReferences: plan.Assemblies.Distinct()
                    .Select(reference => packs.Load(reference.Reference, reference.Properties))
                    .ToList(),
                additionalDocuments: Documents(id, plan.AdditionalFiles))
            .WithAnalyzerConfigDocuments(Documents(id, plan.ConfigFiles));
    }

    private List<DocumentInfo> Documents(ProjectId project, IEnumerable<string> files) =>
        [.. from file in files let text = read(file) where text is not null select DocumentOf(project, file, text)];

    private Solution MatchSources(Solution solution, ProjectPlan plan)
    {
        var project = solution.GetProject(built[plan.Description.Key].Id)!;
        var wanted = plan.Sources.ToHashSet(Paths.Comparer);
        var gone = project.Documents.Where(document => document.FilePath is { } file && !wanted.Remove(file)).ToList();
        return solution.RemoveDocuments([.. gone.Select(document => document.Id)])
            .AddDocuments([.. Documents(project.Id, wanted)]);
    }

    private Solution Link(Solution solution, ProjectPlan plan)
    {
        var id = built[plan.Description.Key].Id;
        var graph = solution.GetProjectDependencyGraph();
        var dependents = graph.GetProjectsThatTransitivelyDependOnThisProject(id); // a cycle is cut where it closes
        // A framework whose reference pack is missing is not loaded, and the project's main framework is used instead.
        var wanted = (
            from link in plan.Links
            let other = built[built.ContainsKey(link.Key) ? link.Key : new(link.Key.File)].Id
            where other != id && !dependents.Contains(other)
            select new ProjectReference(other, link.Value.Aliases, link.Value.EmbedInteropTypes))
            .DistinctBy(reference => reference.ProjectId)
            .ToList();
        return solution.GetProject(id)!.ProjectReferences.ToHashSet().SetEquals(wanted)
            ? solution
            : solution.WithProjectReferences(id, wanted);
    }
}
