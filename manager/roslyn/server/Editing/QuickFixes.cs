using Flightdeck.Roslyn.Live;
using Flightdeck.Roslyn.Protocol;
using Microsoft.CodeAnalysis.CodeActions;

namespace Flightdeck.Roslyn.Editing;

/// <summary>A quick fix that is on offer. One that has no diagnostic is a refactoring.</summary>
internal sealed record Fix(string Id, string Title, string Diagnostic);

/// <summary>Lists fixes, and remembers the latest list so that one can be carried out.</summary>
internal sealed class QuickFixes
{
    private Offer offer = new(0, null, []);
    private int serial;

    private sealed record Offer(
        int Serial, Solution? Solution, List<(CodeAction Action, string Title, string Diagnostic)> Actions);

    public async Task<List<Fix>> List(Snapshot snapshot, Place selection, CancellationToken cancel)
    {
        var document = snapshot.DocumentOf(selection.File);
        var text = await document.GetTextAsync(cancel);
        var span = Lines.Span(text, selection);
        var lines = TextSpan.FromBounds(Lines.At(text, span.Start).Start, Lines.At(text, span.End).End);
        var diagnostics = (await document.GetSemanticModelAsync(cancel))!.GetDiagnostics(lines, cancel)
            .Where(diagnostic => diagnostic.Severity != DiagnosticSeverity.Hidden)
            .OrderByDescending(diagnostic => (diagnostic.Location.SourceSpan.IntersectsWith(span), diagnostic.Severity));
        List<(CodeAction Action, string Title, string Diagnostic)> actions = [];
        foreach (var diagnostic in diagnostics)
        {
            foreach (var provider in Providers.Fixes.Where(provider => provider.FixableDiagnosticIds.Contains(diagnostic.Id))
                .OrderBy(Rank))
            {
                await Try(() =>
                    provider.RegisterCodeFixesAsync(
                        new(document, diagnostic, (action, _) =>
                            actions.AddRange(Leaves(action, "", diagnostic.Id)), cancel)));
            }
        }
        foreach (var provider in Providers.Refactorings)
        {
            await Try(() =>
                provider.ComputeRefactoringsAsync(
                    new(document, span, action => actions.AddRange(Leaves(action, "", "")), cancel)));
        }
        var made = offer =
            new(Interlocked.Increment(ref serial), document.Project.Solution, [.. actions.DistinctBy(each => each.Title)]);
        return [.. made.Actions.Select((each, index) => new Fix($"{made.Serial}:{index}", each.Title, each.Diagnostic))];
    }

    public async Task<List<Edit>> Edits(Snapshot snapshot, string id, CancellationToken cancel)
    {
        var (number, before, actions) = offer;
        var action = actions.Where((_, index) => id == $"{number}:{index}").Select(each => each.Action).FirstOrDefault()
            ?? throw new RefusalException("that fix is no longer on offer");
        var after = (await action.GetOperationsAsync(cancel))
            .OfType<ApplyChangesOperation>()
            .FirstOrDefault()?.ChangedSolution
            ?? throw new RefusalException($"\"{action.Title}\" changes no code");
        var changed = after.GetChanges(before!)
            .GetProjectChanges()
            .SelectMany(project => project.GetChangedDocuments())
            .Select(each => before!.GetDocument(each)!);
        if (changed.Any(old =>
            !DocumentEdits.TextOf(old).ContentEquals(DocumentEdits.TextOf(snapshot.DocumentOf(old.FilePath)))))
        {
            throw new RefusalException("the text has changed since the fixes were listed");
        }
        return await Editing.Edits.Between(snapshot, before!, after, cancel) is [_, ..] edits
            ? edits
            : throw new RefusalException($"\"{action.Title}\" changes no code");
    }

    /// <summary>An error comes far more often from a missing using or a typo than from code that has yet to be generated.</summary>
    private static int Rank(object provider) =>
        provider.GetType().Name is var name && name.Contains("AddImport") ? 0 : name.Contains("Generate") ? 2 : 1;

    /// <summary>
    /// Flattens a group of actions, and gives each a title that makes sense without the group. Actions that need a dialog
    /// or rename a file are left out.
    /// </summary>
    private static IEnumerable<(CodeAction, string, string)> Leaves(CodeAction action, string group, string diagnostic)
    {
        // The property is public only in later versions of Roslyn.
        var nested =
            (typeof(CodeAction).GetProperty("NestedActions")?.GetValue(action) as IEnumerable<CodeAction> ?? []).ToList();
        var title = group == "" || action.Title.Split(' ')[0] == group.Split(' ')[0]
            ? action.Title
            : $"{group}: {action.Title}";
        return nested.Count > 0 ? nested.SelectMany(inner => Leaves(inner, title, diagnostic))
            : action is CodeActionWithOptions || title.StartsWith("Rename file", StringComparison.Ordinal) ? []
            : [(action, title, diagnostic)];
    }

    // Some providers expect services that only an IDE has. A provider that fails offers nothing, but does not stop the others.
    private static async Task Try(Func<Task> provide)
    {
        try
        {
            await provide();
        }
        catch (Exception e) when (e is not OperationCanceledException)
        {
            Console.Error.WriteLine($" a fix provider failed: {e.Message}");
        }
    }
}
