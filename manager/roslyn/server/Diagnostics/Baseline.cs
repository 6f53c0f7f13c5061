using System.Runtime.CompilerServices;
using Flightdeck.Roslyn.Live;

namespace Flightdeck.Roslyn.Diagnostics;

/// <summary>
/// The solution as it was when some of its projects were found to lack something. Such a project is full of errors that
/// are not in its code. An error is hidden only if it could follow from what is missing, and no edit since has caused it.
/// </summary>
internal sealed class Baseline(Solution? start, IReadOnlySet<string> spoiledProjects)
{
    public static readonly Baseline None = new(null, new HashSet<string>());

    private readonly ConditionalWeakTable<DocumentId, HashSet<string>> known = [];

    /// <summary>Whether some errors of a project are hidden.</summary>
    public bool Hides(Project project) => spoiledProjects.Contains(project.FilePath ?? "");

    /// <summary>The baseline after a load. While the same projects are spoiled, their files keep their first text.</summary>
    public Baseline After(Solution saved, IReadOnlySet<string> spoiled)
    {
        var kept = spoiled.SetEquals(spoiledProjects) ? start!.Projects.SelectMany(project => project.Documents) : [];
        foreach (var first in kept)
        {
            var text = DocumentEdits.TextOf(first);
            if (saved.GetDocument(first.Id) is { } now && DocumentEdits.TextOf(now) != text)
            {
                saved = saved.WithDocumentText(first.Id, text);
            }
        }
        return new(saved, spoiled);
    }

    /// <summary>Leaves out those of a document's diagnostics that follow from what its project lacks.</summary>
    public async Task<List<Diagnostic>> Discount(
        Snapshot snapshot, Document document, SemanticModel model, List<Diagnostic> diagnostics, CancellationToken cancel)
    {
        if (diagnostics.Count == 0 || !Hides(document.Project))
        {
            return diagnostics;
        }
        var consequences = new Consequences(snapshot, document.Project, model);
        var syntactic = model.SyntaxTree.GetDiagnostics(cancel).Select(Key).ToHashSet();
        var doubtful = diagnostics.Where(each => !syntactic.Contains(Key(each)) && consequences.Include(each)).ToHashSet();
        var original = start!.GetDocument(document.Id);
        // A new file has nothing to be compared with. If nothing that a file can see has been edited, it is as it was.
        if (doubtful.Count == 0 || original is null
            || await original.Project.GetCompilationAsync(cancel) == model.Compilation)
        {
            return diagnostics.FindAll(each => !doubtful.Contains(each));
        }
        var old = await KeysOf(original, cancel);
        // A file that found all its types needs nothing that is missing, so a type that it does not find now is a slip.
        var isNeedy = old.Any(key => Consequences.Unresolved.Contains(key.Split(' ')[0])) || consequences.HasBrokenUsing();
        return diagnostics.FindAll(each =>
            !doubtful.Contains(each)
                || !(old.Contains(Key(each)) || (isNeedy && Consequences.Unresolved.Contains(each.Id))));
    }

    private async Task<HashSet<string>> KeysOf(Document original, CancellationToken cancel)
    {
        if (!known.TryGetValue(original.Id, out var keys))
        {
            keys = [.. (await original.GetSemanticModelAsync(cancel))!.GetDiagnostics(null, cancel).Select(Key)];
            known.AddOrUpdate(original.Id, keys);
        }
        return keys;
    }

    // The key leaves out the place, which edits move.
    private static string Key(Diagnostic diagnostic) => $"{diagnostic.Id} {diagnostic.GetMessage()}";
}
