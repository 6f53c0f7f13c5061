using System.Diagnostics;
using Flightdeck.Roslyn.Diagnostics;
using Flightdeck.Roslyn.Navigation;
using Flightdeck.Roslyn.Structure;

namespace Flightdeck.Roslyn.Live;

/// <summary>
/// Keeps the structure and the diagnostics of the whole solution up to date, in the pauses between requests.
/// </summary>
internal sealed class Background(LiveSolution live, Foreground foreground, RightOfWay way, Progress progress)
{
    // Longer than the gap between two keystrokes.
    private static readonly TimeSpan Pause = TimeSpan.FromMilliseconds(400);

    // How often a long pass shows what it has found so far.
    private static readonly TimeSpan Instalment = TimeSpan.FromSeconds(3);

    private readonly Lazy<Task> warmCompletion = new(() => WarmUp.Completion(live, way));
    private readonly ChangeTracker tracker = new(live);
    private readonly DocumentResults<DocumentFacts> facts = new(foreground, way, DocumentFacts.Of);
    private readonly DocumentResults<List<Finding>> findings = new(foreground, way, Findings.OfDocument);

    /// <summary>
    /// Parses every file and declares every type, which is what the first request about each would otherwise wait
    /// for.
    /// </summary>
    public async Task CompileDeclarations()
    {
        var solution = (await live.Current(default)).Solution;
        foreach (var project in solution.GetProjectDependencyGraph()
            .GetTopologicallySortedProjects()
            .Select(solution.GetProject))
        {
            await foreground.Idle();
            var compilation = await project!.GetCompilationAsync();
            _ = compilation!.GlobalNamespace.GetMembers().Count();
        }
        Flow.BaseLists.Complete(solution);
    }

    public void Start() => _ = Task.Run(async () =>
    {
        while (true)
        {
            await live.Changed.Settled(Pause);
            try
            {
                await Compile();
            }
            catch (Exception e)
            {
                Console.Error.WriteLine(e); // the next edit tries again
            }
        }
    });

    public async Task<SolutionMap> Structure(CancellationToken cancel)
    {
        var survey = await tracker.Survey(cancel);
        return new StructureGraph(survey.Snapshot, live.Plan!, await facts.Of(survey, thorough: false, cancel)).Map();
    }

    public async Task<List<Reference>> EdgeReferences(string from, string to, int limit, CancellationToken cancel)
    {
        var survey = await tracker.Survey(cancel);
        return new StructureGraph(survey.Snapshot, live.Plan!, await facts.Of(survey, thorough: false, cancel))
            .References(from, to, limit);
    }

    public async Task<List<Finding>> AllDiagnostics(CancellationToken cancel) =>
        Findings.Merge(await findings.Of(await tracker.Survey(cancel), thorough: true, cancel));

    /// <summary>
    /// One file's diagnostics, now. The background keeps them, and so neither repeats the work nor reports older
    /// ones.
    /// </summary>
    public async Task<List<Finding>> Diagnostics(Snapshot snapshot, string file, CancellationToken cancel)
    {
        if (!Paths.IsCSharp(file))
        {
            return [];
        }
        var document = snapshot.DocumentOf(file);
        var survey = await tracker.Survey(cancel);
        return survey.Documents.FirstOrDefault(item => item.Document.Id == document.Id) is ({ } tracked, var stamp)
            ? await findings.Of(survey.Snapshot, tracked, stamp, thorough: true).WaitAsync(cancel)
            : await Findings.OfDocument(snapshot, document, cancel);
    }

    public List<Finding> KnownDiagnostics() => Findings.Merge(findings.Known);

    /// <summary>
    /// What an edit touched comes first, then what it may have. A newer edit ends the pass, and the next takes up
    /// what is left.
    /// </summary>
    private async Task Compile()
    {
        await foreground.Idle();
        if (live.HasBuffers) // without an editor, nothing will be completed
        {
            await Task.WhenAny(warmCompletion.Value); // a failure there must not stop this
        }
        var survey = await tracker.Survey(default);
        bool Outdated() => live.Changed.IsRaised;
        foreach (var thorough in new[] { false, true })
        {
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
    }
}
