using System.Reflection;
using Flightdeck.Roslyn.Diagnostics;
using Flightdeck.Roslyn.Loading;
using Flightdeck.Roslyn.Protocol;
using Microsoft.CodeAnalysis.Host.Mef;

namespace Flightdeck.Roslyn.Live;

/// <summary>Owns the current snapshot, and moves it on as buffers, files on disk and the plan change.</summary>
internal sealed class LiveSolution
{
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
    private Snapshot? snapshot;
    private HashSet<string> planInputs = [];

    public LiveSolution(string root, string cache, ReferencePacks packs, Generators generators, Action planOutdated)
    {
        (this.root, this.cache, this.planOutdated) = (root, cache, planOutdated);
        watcher = new(Changed.Raise);
        builder = new(packs, generators, texts.Read);
        strays = new(workspace, packs);
    }

    /// <summary>Raised when the next snapshot may differ from the last.</summary>
    public Signal Changed { get; } = new();

    public bool HasBuffers => texts.Open.Any();

    public SolutionPlan? Plan { get; private set; }

    public void Watch(IEnumerable<string> folders) => folders.ToList().ForEach(watcher.Watch);

    public void Fail(Exception reason) => loaded.TrySetException(reason);

    /// <summary>The solution with every change that has been heard of, once it has been loaded.</summary>
    public async Task<Snapshot> Current(CancellationToken cancel)
    {
        await loaded.Task.WaitAsync(cancel);
        lock (gate)
        {
            foreach (var file in watcher.Take().SelectMany(FilesAt).Distinct().ToList())
            {
                ChangedOnDisk(file);
            }
            return snapshot!;
        }
    }

    /// <summary>A snapshot that holds nothing but one made-up file.</summary>
    public Snapshot Scratch(string code) =>
        new(strays.Document(Path.Combine(root, "Scratch.cs"), SourceText.From(code)).Project.Solution, root, cache,
            Baseline.None, Stray);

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
            Plan = plan;
            planInputs =
                new([.. plan.Projects.Select(project => project.Assets),
                    .. plan.CSharp.SelectMany(p => p.Missing.Concat(p.Generators))],
                    Paths.Comparer);
            texts.UseCodePages(plan.CSharp);
            var solution = builder.Apply(snapshot?.Solution ?? workspace.Value.CurrentSolution, plan);
            var saved = texts.Open.Aggregate(solution, (result, file) =>
                DocumentEdits.Set(result, file, FileTexts.Source(texts.OnDisk(file))));
            snapshot = new(solution, root, cache, plan.Spoiled.Count == 0 ? Baseline.None : new(saved, plan.Spoiled), Stray);
            texts.Open.ToList().ForEach(Refresh);
        }
        loaded.TrySetResult();
        Changed.Raise();
    }

    // The default host also composes Visual Basic's services, on the way to the first map.
    private static Workspace NewWorkspace()
    {
        string[] parts = ["Workspaces", "CSharp.Workspaces", "Features", "CSharp.Features"];
        return new AdhocWorkspace(
            MefHostServices.Create(parts.Select(part => Assembly.Load("Microsoft.CodeAnalysis." + part))));
    }

    private Document Stray(string file) =>
        strays.Document(file, texts.Read(file) ?? throw new RefusalException($"{Paths.Display(root, file)} does not exist"));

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
            snapshot = snapshot with { Solution = builder.WakeGenerators(solution, documents) };
            Changed.Raise();
        }
    }

    private void ChangedOnDisk(string file)
    {
        var isSource = FileListing.IsSource(file);
        if (planInputs.Contains(file)
            || (!InToolFolder(file)
                && (FileListing.IsBuildFile(file) || (isSource && File.Exists(file) != Plan!.Listing.Contains(file)))))
        {
            planOutdated();
        }
        // Saving a buffer is the user's doing; any other change, such as a branch switch, is not.
        if (isSource && snapshot!.Baseline != Baseline.None && texts.BufferOf(file) is var buffer
            && texts.OnDisk(file) is var saved && buffer != saved)
        {
            var baseline = snapshot.Baseline.With(solution => DocumentEdits.Set(solution, file, FileTexts.Source(saved)));
            snapshot = snapshot with { Baseline = baseline };
        }
        Refresh(file);
        if (!File.Exists(file))
        {
            Plan!.Listing.Forget(file); // a checkout deletes a file and then writes it anew
        }
    }

    private bool InToolFolder(string path) =>
        Paths.IsUnder(root, path) && Path.GetRelativePath(root, path)
            .Split(Path.DirectorySeparatorChar)[..^1].Any(name => FileListing.IsIgnored(name));

    /// <summary>The files that a changed path stands for: itself, and if it is or was a folder, those in it.</summary>
    private IEnumerable<string> FilesAt(string path) =>
        InToolFolder(Path.Combine(path, "_")) ? [path] : [path, .. Plan!.Listing.Under(path), .. FileListing.Scan(path)];
}
