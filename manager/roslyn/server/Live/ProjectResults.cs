using System.Collections.Concurrent;
using Flightdeck.Roslyn.Diagnostics;

namespace Flightdeck.Roslyn.Live;

/// <summary>
/// The findings of one kind of check that looks at a whole project. They are computed again only when the project's stamp
/// has changed.
/// </summary>
internal sealed class ProjectResults(
    RightOfWay way, Func<Snapshot, Project, CancellationToken, Task<List<KeptFinding>>> check)
{
    private readonly ConcurrentDictionary<ProjectId, Entry> entries = new();

    /// <summary>The last findings of some projects, with their positions adjusted for later edits.</summary>
    public List<Finding> Known(Snapshot snapshot, IEnumerable<Project> projects) =>
    [
        .. projects.SelectMany(project => entries.GetValueOrDefault(project.Id)?.Findings ?? [])
            .Select(kept => kept.In(snapshot))
            .OfType<Finding>(),
    ];

    /// <summary>
    /// Brings a project up to date, and says whether its findings may have changed. If a request and the background both
    /// want the project, the second waits for the first one's work.
    /// </summary>
    public async Task<bool> Update(Survey survey, Project project, CancellationToken cancel)
    {
        foreach (var gone in entries.Keys.Where(id => !survey.Projects.ContainsKey(id)))
        {
            entries.TryRemove(gone, out _);
        }
        if (!survey.Projects.TryGetValue(project.Id, out var stamp))
        {
            return false;
        }
        var entry = entries.GetOrAdd(project.Id, _ => new());
        await entry.Gate.WaitAsync(cancel);
        try
        {
            if (entry.Stamp >= stamp)
            {
                return false;
            }
            var found = await way.GiveWay(interrupted => check(survey.Snapshot, project, interrupted), cancel);
            var changed = found.Count + entry.Findings.Count > 0;
            (entry.Stamp, entry.Findings) = (stamp, found);
            return changed;
        }
        finally
        {
            entry.Gate.Release();
        }
    }

    private sealed class Entry
    {
        public SemaphoreSlim Gate { get; } = new(1);

        public int Stamp { get; set; }

        public List<KeptFinding> Findings { get; set; } = [];
    }
}
