using System.Runtime.CompilerServices;

namespace Flightdeck.Roslyn.Diagnostics;

/// <summary>
/// The solution before the user's edits. A project that lacks some of its references is full of errors that are
/// not in its code, and these are told from the user's own by having been there from the start.
/// </summary>
internal sealed class Baseline(Solution? start, IReadOnlySet<string> spoiledProjects)
{
    public static readonly Baseline None = new(null, new HashSet<string>());

    // "Type or namespace not found", in its forms: with references missing, any new use of one gives these.
    private static readonly HashSet<string> Unresolved = ["CS0012", "CS0234", "CS0246", "CS0400", "CS0518", "CS1069"];

    private readonly ConditionalWeakTable<DocumentId, HashSet<string>> known = [];

    public Baseline With(Func<Solution, Solution> change) => new(change(start!), spoiledProjects);

    /// <summary>Leaves out those of a document's diagnostics that the user did not cause.</summary>
    public async Task<List<Diagnostic>> Discount(Document document, List<Diagnostic> diagnostics, CancellationToken cancel)
    {
        if (diagnostics.Count == 0 || !spoiledProjects.Contains(document.Project.FilePath ?? ""))
        {
            return diagnostics;
        }
        var original = start!.GetDocument(document.Id);
        var tree = (await document.GetSyntaxTreeAsync(cancel))!;
        var syntactic = tree.GetDiagnostics(cancel).Select(Key).ToHashSet();
        if (original is not null
            && await original.Project.GetCompilationAsync(cancel) == await document.Project.GetCompilationAsync(cancel))
        {
            // Nothing that it can see has been edited, so the whole file need not be bound to know that.
            return diagnostics.FindAll(diagnostic => syntactic.Contains(Key(diagnostic)));
        }
        var old = original is null ? [] : await KeysOf(original, cancel);
        // A file that found all its types needs nothing that is missing, so one that it does not find now is the
        // user's slip.
        var needy = original is null || old.Any(key => Unresolved.Contains(key.Split(' ')[0]));
        return diagnostics.FindAll(diagnostic =>
            syntactic.Contains(Key(diagnostic))
                || !((needy && Unresolved.Contains(diagnostic.Id)) || old.Contains(Key(diagnostic))));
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

    // Without the place, which edits move.
    private static string Key(Diagnostic diagnostic) => $"{diagnostic.Id} {diagnostic.GetMessage()}";
}
