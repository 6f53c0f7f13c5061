using System.Diagnostics;
using Flightdeck.Roslyn.Diagnostics;
using Flightdeck.Roslyn.Loading;
using Flightdeck.Roslyn.Navigation;
using Flightdeck.Roslyn.Structure;

namespace Flightdeck.Roslyn.Live;

/// <summary>
/// Keeps the structure and the diagnostics of the whole solution up to date, in the pauses between requests. One task
/// compiles documents and runs generators after each pause in typing. Another checks whole projects after a longer
/// pause, and stops at the next edit.
/// </summary>
internal sealed class Background
{
    // Longer than the gap between two keystrokes.
    private static readonly TimeSpan Pause = TimeSpan.FromMilliseconds(400);

    // Added to Pause, this is longer than the gap between two words.
    private static readonly TimeSpan LongPause = TimeSpan.FromMilliseconds(800);

    // How often a long pass shows what it has found so far.
    private static readonly TimeSpan Instalment = TimeSpan.FromSeconds(3);

    private readonly LiveSolution live;
    private readonly Foreground foreground;
    private readonly Progress progress;
    private readonly Signal documentsCompiled = new();
    private readonly RightOfWay way;
    private readonly Lazy<Task> warmCompletion;
    private readonly ChangeTracker tracker;
    private readonly DocumentResults<DocumentFacts> facts;
    private readonly DocumentResults<List<Finding>> findings;
    private readonly ProjectResults generated;
    private readonly ProjectResults analysed;

    public Background(LiveSolution live, Foreground foreground, RightOfWay way, Progress progress, Generators generators)
    {
        (this.live, this.foreground, this.way, this.progress) = (live, foreground, way, progress);
        warmCompletion = new(() => WarmUp.Completion(live, way));
        OpenFiles = new(live, generators);
        tracker = new(live);
        facts = new(foreground, way, DocumentFacts.Of);
        findings = new(foreground, way, Findings.OfDocument);
        generated = new(way, RunGenerators);
        analysed = new(way, new ProjectChecks(generators, OpenFiles.Health).OfWhole);
    }

    public FileAnalyses OpenFiles { get; }

    /// <summary>
    /// Parses every file and declares every type, which is what the first request about each would otherwise wait
    /// for.
    /// </summary>
    public async Task CompileDeclarations()
    {
        var solution = (await live.Current(default)).Solution;
        foreach (var project in InOrder(solution))
        {
            await foreground.Idle();
            var compilation = await project.GetCompilationAsync();
            _ = compilation!.GlobalNamespace.GetMembers().Count();
        }
        Flow.BaseLists.Complete(solution);
    }

    public void Start()
    {
        _ = Task.Run(() => Repeat(live.Changed, Pause, Compile));
        _ = Task.Run(() => Repeat(documentsCompiled, LongPause, Analyse));
    }

    public async Task<SolutionMap> Structure(CancellationToken cancel)
    {
        var survey = await tracker.Survey(cancel);
        return new StructureGraph(survey.Snapshot, live.Plan!, await facts.Of(survey, thorough: false, cancel)).Map();
    }

    public async Task<KnownFacts> Facts(CancellationToken cancel) => new(await tracker.Survey(cancel), facts);

    public async Task<List<Reference>> EdgeReferences(string from, string to, int limit, CancellationToken cancel)
    {
        var survey = await tracker.Survey(cancel);
        return new StructureGraph(survey.Snapshot, live.Plan!, await facts.Of(survey, thorough: false, cancel))
            .References(from, to, limit);
    }

    /// <summary>
    /// Every finding in a file, or in the whole solution if path is null. It waits for the analyzers, however long they take.
    /// </summary>
    public async Task<List<Finding>> Check(string? path, CancellationToken cancel)
    {
        IEnumerable<Project> Chosen(Snapshot snapshot) =>
            path is null ? InOrder(snapshot.Solution) : snapshot.ProjectsOf(path);
        var survey = await Generate(snapshot => WithReferenced(snapshot.Solution, Chosen(snapshot)), cancel);
        if (path is null)
        {
            await OpenFiles.Recheck(survey.Snapshot, cancel);
        }
        else if (live.IsOpen(path))
        {
            await OpenFiles.Of(survey.Snapshot, path, cancel);
        }
        foreach (var project in Chosen(survey.Snapshot))
        {
            await AnalyseProject(survey, project, cancel);
        }
        return path is null
            ? Findings.Merge([.. await findings.Of(survey, thorough: true, cancel), OfProjects(survey.Snapshot)])
            : await OfFile(survey, path, cancel);
    }

    /// <summary>
    /// One file's findings, without waiting for the analyzers. It gives fresh findings of the compiler and the
    /// generators, and the analyzers' last ones. The background work keeps the result, so it neither repeats the work nor
    /// reports older findings.
    /// </summary>
    public async Task<List<Finding>> Diagnostics(string path, CancellationToken cancel) =>
        await OfFile(await Generate(snapshot => snapshot.ProjectsOf(path), cancel), path, cancel);

    /// <summary>Runs the analyzers on an open file. Their warnings join the known diagnostics. An edit stops them.</summary>
    public async Task<FileHints> Hints(string file, CancellationToken cancel)
    {
        await foreground.Idle(cancel);
        var snapshot = await live.Current(cancel);
        using var untilEdited = CancellationTokenSource.CreateLinkedTokenSource(cancel, live.Superseded);
        var before = OpenFiles.Known(snapshot).Select(finding => finding.Identity).ToHashSet();
        List<Diagnostic> found;
        try
        {
            found = await way.GiveWay(interrupted => OpenFiles.Of(snapshot, snapshot.Absolute(file), interrupted), untilEdited.Token);
        }
        catch (OperationCanceledException) when (!cancel.IsCancellationRequested)
        {
            throw new Protocol.RefusalException("the code was edited while the analyzers ran");
        }
        foreground.Worked.Raise();
        if (!before.SetEquals(OpenFiles.Known(snapshot).Select(finding => finding.Identity)))
        {
            progress.Compiled();
        }
        return FileHints.Of(snapshot, found, OpenFiles.Health.SetAside);
    }

    public async Task<List<Finding>> KnownDiagnostics(CancellationToken cancel) =>
        Findings.Merge([.. findings.Known, OfProjects(await live.Current(cancel))]);

    private static async Task Repeat(Signal signal, TimeSpan quiet, Func<Task> work)
    {
        while (true)
        {
            await signal.Settled(quiet);
            try
            {
                await work();
            }
            catch (OperationCanceledException)
            {
                // An edit cancelled this pass. The next pass does what is left.
            }
            catch (Exception e)
            {
                Console.Error.WriteLine(e); // The next edit tries again.
            }
        }
    }

    private static IEnumerable<Project> InOrder(Solution solution) =>
        solution.GetProjectDependencyGraph().GetTopologicallySortedProjects().Select(id => solution.GetProject(id)!);

    private static IEnumerable<Project> WithReferenced(Solution solution, IEnumerable<Project> projects)
    {
        var graph = solution.GetProjectDependencyGraph();
        var wanted = projects
            .SelectMany(project => graph.GetProjectsThatThisProjectTransitivelyDependsOn(project.Id).Add(project.Id))
            .ToHashSet();
        return InOrder(solution).Where(project => wanted.Contains(project.Id));
    }

    private async Task<List<Finding>> OfFile(Survey survey, string path, CancellationToken cancel)
    {
        var (snapshot, file) = (survey.Snapshot, survey.Snapshot.Display(path));
        List<List<Finding>> all = [OfProjects(snapshot).FindAll(finding => finding.File == file)];
        var documents = survey.Documents.Where(item => Paths.Comparer.Equals(Razor.Pages.FileOf(item.Document), path)).ToList();
        foreach (var (document, stamp) in documents)
        {
            all.Add(await findings.Of(snapshot, document, stamp, thorough: true).WaitAsync(cancel));
        }
        if (documents.Count == 0 && Paths.IsCSharp(path))
        {
            all.Add(await Findings.OfDocument(snapshot, snapshot.DocumentOf(path), cancel));
        }
        return Findings.Merge(all);
    }

    private List<Finding> OfProjects(Snapshot snapshot) =>
    [
        .. generated.Known(snapshot, snapshot.Solution.Projects), .. analysed.Known(snapshot, snapshot.Solution.Projects),
        .. OpenFiles.Known(snapshot), .. live.Plan!.Warnings.Select(warning => Finding.Of(snapshot, warning)),
    ];

    /// <summary>Runs the generators of some projects, and gives a survey that includes what they declared.</summary>
    private async Task<Survey> Generate(Func<Snapshot, IEnumerable<Project>> projects, CancellationToken cancel)
    {
        var survey = await tracker.Survey(cancel);
        foreach (var project in projects(survey.Snapshot))
        {
            await GenerateProject(survey, project, cancel);
        }
        return tracker.HasGeneratedNames ? await tracker.Survey(cancel) : survey;
    }

    private async Task GenerateProject(Survey survey, Project project, CancellationToken cancel)
    {
        var changed = await generated.Update(survey, project, cancel);
        if (changed)
        {
            progress.Compiled();
        }
    }

    private async Task AnalyseProject(Survey survey, Project project, CancellationToken cancel)
    {
        var changed = await analysed.Update(survey, project, cancel);
        foreground.Worked.Raise();
        if (changed)
        {
            progress.Compiled();
        }
    }

    private async Task<List<KeptFinding>> RunGenerators(Snapshot snapshot, Project project, CancellationToken cancel)
    {
        if (project.AnalyzerReferences.Count == 0)
        {
            return [];
        }
        await tracker.NoteGenerated(project, cancel);
        return await ProjectChecks.OfGenerators(snapshot, project, cancel);
    }

    /// <summary>
    /// Compiles the documents that an edit touched, and then those that it may have affected. A newer edit ends the pass,
    /// and the next pass does what is left.
    /// </summary>
    private async Task Compile()
    {
        await foreground.Idle();
        if (live.HasBuffers) // without an editor, nothing will be completed
        {
            await Task.WhenAny(warmCompletion.Value); // a failure there must not stop this
        }
        var survey = await tracker.Survey(default);
        await CompileDocuments(survey, thorough: false);
        foreach (var project in InOrder(survey.Snapshot.Solution).TakeWhile(_ => !live.Changed.IsRaised))
        {
            await foreground.Idle();
            await GenerateProject(survey, project, default);
        }
        await CompileDocuments(await tracker.Survey(default), thorough: true);
        if (!live.Changed.IsRaised)
        {
            documentsCompiled.Raise();
        }
    }

    private async Task CompileDocuments(Survey survey, bool thorough)
    {
        bool Outdated() => live.Changed.IsRaised;
        var worked = await facts.Update(survey, thorough, Outdated, default);
        bool more;
        do
        {
            var clock = Stopwatch.StartNew();
            worked += await findings.Update(survey, thorough, () => Outdated() || clock.Elapsed > Instalment, default);
            more = clock.Elapsed > Instalment && !Outdated();
            if (!thorough || worked > 0)
            {
                progress.Compiled();
            }
        }
        while (more);
    }

    /// <summary>Checks each project that has changed as a whole, the most recently edited first.</summary>
    private async Task Analyse()
    {
        var edited = live.Superseded;
        var survey = await tracker.Survey(edited);
        foreach (var project in InOrder(survey.Snapshot.Solution).OrderByDescending(project => survey.Projects[project.Id]))
        {
            await foreground.Idle(edited);
            await AnalyseProject(survey, project, edited);
        }
        var changed = await way.GiveWay(interrupted => OpenFiles.Recheck(survey.Snapshot, interrupted), edited);
        if (changed)
        {
            progress.Compiled();
        }
        progress.Checked();
    }
}
