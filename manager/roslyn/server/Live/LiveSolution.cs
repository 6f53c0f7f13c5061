using System.Reflection;
using Flightdeck.Roslyn.Diagnostics;
using Flightdeck.Roslyn.Loading;
using Flightdeck.Roslyn.Protocol;
using Microsoft.CodeAnalysis.Host.Mef;

namespace Flightdeck.Roslyn.Live;

/// <summary>Owns the current snapshot, and replaces it as buffers, files on disk and the plan change.</summary>
internal sealed class LiveSolution
{
    // Only a checkout changes more source files than this at once. A person's edit does not.
    private const int MostEditedAtOnce = 16;

    private readonly object gate = new();
    private readonly TaskCompletionSource loaded = new(TaskCreationOptions.RunContinuationsAsynchronously);
    private readonly Lazy<Workspace> workspace = new(NewWorkspace);
    private readonly FileTexts texts = new();
    private readonly string root;
    private readonly string cache;
    private readonly Action planOutdated;
    private readonly DiskWatcher watcher;
    private readonly SolutionBuilder builder;
    private readonly StrayFiles strays;
    private CancellationTokenSource superseded = new();
    private Snapshot? snapshot;
    private List<Wildcard> wildcards = [];

    public LiveSolution(string root, string cache, ReferencePacks packs, Generators generators, Action planOutdated)
    {
        (this.root, this.cache, this.planOutdated) = (root, cache, planOutdated);
        watcher = new(Changed.Raise);
        builder = new(packs, generators, texts.Read);
        strays = new(workspace, packs);
    }

    /// <summary>Raised when the next snapshot may differ from the last.</summary>
    public Signal Changed { get; } = new();

    /// <summary>A token that is cancelled when the current snapshot is replaced.</summary>
    public CancellationToken Superseded => Volatile.Read(ref superseded).Token;

    public bool HasBuffers => texts.Open.Any();

    public SolutionPlan? Plan { get; private set; }

    /// <summary>Counts the changes on disk that have changed a file's text or called for another plan.</summary>
    public int ChangesOnDisk { get; private set; }

    public bool IsOpen(string file) => texts.BufferOf(file) is not null;

    public void Watch(IEnumerable<string> folders) => folders.ToList().ForEach(watcher.Watch);

    public void Fail(Exception reason) => loaded.TrySetException(reason);

    /// <summary>The solution with every change that has been reported, once it has been loaded.</summary>
    public async Task<Snapshot> Current(CancellationToken cancel)
    {
        await loaded.Task.WaitAsync(cancel);
        lock (gate)
        {
            var files = watcher.Take().SelectMany(FilesAt).Distinct().ToList();
            var before = snapshot!;
            files.ForEach(ChangedOnDisk);
            if (before.Baseline != Baseline.None && files.Count(Paths.IsCSharp) > MostEditedAtOnce
                && IsCheckout(before.Solution, snapshot!.Solution))
            {
                snapshot = snapshot with { Baseline = new(AsSaved(snapshot.Solution), Plan!.Spoiled) };
            }
            return snapshot!;
        }
    }

    /// <summary>Looks at the disk, so that a change made a moment ago counts even if it has not been reported yet.</summary>
    public async Task CatchUp(CancellationToken cancel)
    {
        await loaded.Task.WaitAsync(cancel);
        lock (gate)
        {
            watcher.Look(Plan!.Listing.Files);
        }
        await Current(cancel);
    }

    /// <summary>Takes the client's word that some files have been written, which is quicker than looking at the disk.</summary>
    public void NoteWritten(string[] files) => watcher.Note(files);

    /// <summary>A snapshot without its unsaved edits.</summary>
    public Snapshot Saved(Snapshot edited) => edited with { Solution = AsSaved(edited.Solution) };

    /// <summary>A snapshot that holds nothing but one made-up file.</summary>
    public Snapshot Scratch(string code) =>
        new(strays.Document(Path.Combine(root, "Scratch.cs"), SourceText.From(code)).Project.Solution, root, cache,
            Baseline.None, new Dictionary<ProjectId, ProjectPlan>(), Stray);

    public void SetBuffers(IEnumerable<OpenBuffer> buffers)
    {
        lock (gate)
        {
            foreach (var buffer in buffers)
            {
                var file = Path.GetFullPath(buffer.File, root);
                texts.Set(file, buffer);
                Refresh(file);
            }
        }
    }

    public void Apply(SolutionPlan plan)
    {
        lock (gate)
        {
            // The folders' watchers report only the files in the listing. They may miss a generated or linked file, so
            // those are polled.
            var unlisted = plan.CSharp
                .SelectMany(project => project.Sources.Concat(project.AdditionalFiles).Concat(project.ConfigFiles))
                .Where(file => !plan.Listing.Contains(file))
                .ToHashSet(Paths.Comparer);
            watcher.Follow(unlisted.Concat(plan.Inputs));
            wildcards = [.. plan.Inputs.Where(Wildcard.Is).Select(pattern => new Wildcard(pattern))];
            Plan = plan;
            texts.UseCodePages(plan.CSharp);
            var solution = builder.Apply(snapshot?.Solution ?? workspace.Value.CurrentSolution, plan);
            if (snapshot is not null)
            {
                solution = unlisted.Aggregate(solution, (result, file) => DocumentEdits.Set(result, file, texts.Read(file)));
            }
            var baseline = plan.Spoiled.Count == 0
                ? Baseline.None
                : (snapshot?.Baseline ?? Baseline.None).After(AsSaved(solution), plan.Spoiled);
            Publish(new(solution, root, cache, baseline, builder.Plans, Stray));
            texts.Open.ToList().ForEach(Refresh);
        }
        loaded.TrySetResult();
    }

    // Lists the parts itself, because the default host would also load Visual Basic's services, which delays the first map.
    private static Workspace NewWorkspace()
    {
        string[] parts = ["Workspaces", "CSharp.Workspaces", "Features", "CSharp.Features"];
        return new AdhocWorkspace(
            MefHostServices.Create(parts.Select(part => Assembly.Load("Microsoft.CodeAnalysis." + part))));
    }

    private static bool IsCheckout(Solution before, Solution after) => after.GetChanges(before).GetProjectChanges()
        .Sum(project => project.GetChangedDocuments(onlyGetDocumentsWithTextChanges: true).Count()) > MostEditedAtOnce;

    private Document Stray(string file) =>
        strays.Document(file, texts.Read(file) ?? throw new RefusalException($"{Paths.Display(root, file)} does not exist"));

    /// <summary>The solution without its unsaved edits.</summary>
    private Solution AsSaved(Solution solution) =>
        texts.Open.Aggregate(solution, (result, file) =>
            DocumentEdits.Set(result, file, FileTexts.Source(texts.OnDisk(file))));

    private void Publish(Snapshot next)
    {
        snapshot = next;
        _ = Interlocked.Exchange(ref superseded, new()).CancelAsync();
        Changed.Raise();
    }

    private void Refresh(string file)
    {
        if (snapshot is not { Solution: var before })
        {
            return;
        }
        var known = before.GetDocumentIdsWithFilePath(file).Length > 0;
        var solution = known ? DocumentEdits.Set(before, file, texts.Read(file))
            : Paths.IsCSharp(file) && !Plan!.Listing.Contains(file) && texts.Read(file) is { } text
                ? DocumentEdits.Adopt(before, file, text)
            : before;
        if (solution != before)
        {
            var documents = solution.GetDocumentIdsWithFilePath(file).Select(solution.GetDocument).OfType<Document>();
            Publish(snapshot with { Solution = builder.WakeGenerators(solution, documents) });
        }
    }

    private void ChangedOnDisk(string file)
    {
        var (before, outdatesPlan) = (snapshot, OutdatesPlan(file));
        if (outdatesPlan)
        {
            planOutdated();
        }
        Refresh(file);
        if (outdatesPlan || !ReferenceEquals(before, snapshot))
        {
            ChangesOnDisk++;
        }
        if (!File.Exists(file))
        {
            Plan!.Listing.Forget(file); // A checkout deletes a file and then writes it anew.
        }
    }

    private bool OutdatesPlan(string file)
    {
        var (exists, isLoaded) = (File.Exists(file), snapshot!.Solution.GetDocumentIdsWithFilePath(file).Length > 0);
        if (Plan!.Inputs.Contains(file) || (isLoaded && !exists))
        {
            return true;
        }
        return !InToolFolder(file)
            && (FileListing.IsBuildFile(file)
                || (FileListing.IsSource(file) && watcher.Covers(file) && exists != Plan.Listing.Contains(file))
                || (!isLoaded && wildcards.Exists(wildcard => wildcard.Matches(file))));
    }

    private bool InToolFolder(string path) =>
        Paths.IsUnder(root, path) && Path.GetRelativePath(root, path)
            .Split(Path.DirectorySeparatorChar)[..^1].Any(name => FileListing.IsIgnored(name));

    /// <summary>The files that a changed path stands for: the path itself and, if it is or was a folder, the files in it.</summary>
    private IEnumerable<string> FilesAt(string path) =>
        InToolFolder(Path.Combine(path, "_")) || !Directory.Exists(path) || !watcher.Covers(path)
            ? [path, .. Plan!.Listing.Under(path)]
            : [path, .. Plan!.Listing.Under(path), .. FileListing.Scan(path)];
}
