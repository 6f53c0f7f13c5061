using Flightdeck.Roslyn.Structure;

namespace Flightdeck.Roslyn.Live;

/// <summary>Gives a request the facts of single documents, from what the background work has found or is finding.</summary>
internal sealed class KnownFacts(Survey survey, DocumentResults<DocumentFacts> results)
{
    private readonly Dictionary<DocumentId, (Document Document, Stamp Stamp)> documents =
        survey.Documents.ToDictionary(item => item.Document.Id);

    public Snapshot Snapshot => survey.Snapshot;

    /// <summary>Whether the facts of a document are there without binding it.</summary>
    public bool Has(DocumentId id) => documents.TryGetValue(id, out var item) && results.IsFresh(id, item.Stamp, thorough: false);

    /// <summary>Gives null for a document that the solution map leaves out, such as a generator's.</summary>
    public async Task<DocumentFacts?> Of(DocumentId id, CancellationToken cancel) => documents.TryGetValue(id, out var item)
        ? await results.Of(Snapshot, item.Document, item.Stamp, thorough: false).WaitAsync(cancel)
        : null;
}
