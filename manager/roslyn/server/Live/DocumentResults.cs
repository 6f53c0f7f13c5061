using System.Collections.Concurrent;

namespace Flightdeck.Roslyn.Live;

/// <summary>One result for each document, which is computed again only when the document's stamp has changed.</summary>
internal sealed class DocumentResults<T>(
    Foreground foreground, RightOfWay way, Func<Snapshot, Document, CancellationToken, Task<T>> compute)
{
    // One core is left for requests. More than a few workers would use more memory for little more speed.
    private static readonly int Workers = Math.Clamp(Environment.ProcessorCount - 1, 1, 4);

    private readonly ConcurrentDictionary<DocumentId, (Stamp Stamp, Lazy<Task<T>> Work)> started = new();
    private readonly ConcurrentDictionary<DocumentId, (Stamp Stamp, T Result)> finished = new();

    public IEnumerable<T> Known => finished.Values.Select(entry => entry.Result);

    /// <summary>
    /// Brings the touched documents up to date, and the doubted ones too if thorough is set. It ends early when stop
    /// returns true. Gives the number of documents that it worked on.
    /// </summary>
    public async Task<int> Update(Survey survey, bool thorough, Func<bool> stop, CancellationToken cancel)
    {
        Drop(survey);
        var pending = survey.Documents.Where(item => !IsFresh(item.Document.Id, item.Stamp, thorough))
            .OrderByDescending(item => item.Stamp.Touched);
        var count = 0;
        var options = new ParallelOptions { MaxDegreeOfParallelism = Workers, CancellationToken = cancel };
        await Parallel.ForEachAsync(pending.TakeWhile(_ => !stop()), options, async (item, _) =>
        {
            await foreground.Idle(cancel);
            await Of(survey.Snapshot, item.Document, item.Stamp, thorough);
            foreground.Worked.Raise();
            Interlocked.Increment(ref count);
        });
        return count;
    }

    /// <summary>The result for each document of a survey, once it has been updated.</summary>
    public async Task<List<T>> Of(Survey survey, bool thorough, CancellationToken cancel)
    {
        await Update(survey, thorough, () => false, cancel);
        List<T> results = [];
        foreach (var (document, _) in survey.Documents)
        {
            results.Add(
                await (started.TryGetValue(document.Id, out var entry)
                    ? entry.Work.Value
                    : compute(survey.Snapshot, document, cancel)));
        }
        return results;
    }

    /// <summary>
    /// The result for one document. If a request and the background both want it, the second waits for the first one's work.
    /// </summary>
    public Task<T> Of(Snapshot snapshot, Document document, Stamp stamp, bool thorough)
    {
        var mine = (stamp, new Lazy<Task<T>>(() => Task.Run(async () =>
        {
            var result = await way.GiveWay(interrupted => compute(snapshot, document, interrupted), default);
            finished.AddOrUpdate(document.Id, (stamp, result), (_, old) =>
                old.Stamp.Doubted > stamp.Doubted ? old : (stamp, result));
            return result;
        })));
        return started.AddOrUpdate(document.Id, mine, (_, old) =>
            Covers(old.Stamp, stamp, thorough) ? old : mine).Work.Value;
    }

    public bool IsFresh(DocumentId id, Stamp wanted, bool thorough) =>
        started.TryGetValue(id, out var entry)
            && Covers(entry.Stamp, wanted, thorough)
            && entry.Work is { IsValueCreated: true, Value.IsCompleted: true };

    private static bool Covers(Stamp have, Stamp wanted, bool thorough) =>
        have.Touched >= wanted.Touched && (!thorough || have.Doubted >= wanted.Doubted);

    private void Drop(Survey survey)
    {
        foreach (var id in started.Keys.Where(id => !survey.Snapshot.Solution.ContainsDocument(id)).Except(survey.Pages))
        {
            started.TryRemove(id, out _);
            finished.TryRemove(id, out _);
        }
    }
}
