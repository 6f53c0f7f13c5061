using Flightdeck.Roslyn.Diagnostics;
using Flightdeck.Roslyn.Protocol;
using Flightdeck.Roslyn.Razor;
using Microsoft.CodeAnalysis.CodeActions;

namespace Flightdeck.Roslyn.Editing;

/// <summary>A quick fix that is on offer. One that has no diagnostic is a refactoring.</summary>
internal sealed record Fix(string Id, string Title, string Diagnostic);

/// <summary>A fix, with the way to its action.</summary>
internal sealed record Choice(string Title, string Diagnostic, Func<CancellationToken, Task<CodeAction?>> Action);

/// <summary>What a fix does. If it makes up a name, Name is where that stands once the edits are made.</summary>
internal sealed record FixResult(List<Edit> Edits, Position? Name);

/// <summary>Lists fixes, and remembers the latest list so that one can be carried out.</summary>
internal sealed class QuickFixes
{
    // Roslyn fixes IDE0005 through this hidden diagnostic, which covers all the using directives of a file.
    private const string UnusedUsings = "RemoveUnnecessaryImportsFixable";

    private Offer offer = new(0, null, []);
    private int serial;

    private sealed record Offer(int Serial, Solution? Solution, List<Choice> Choices);

    /// <summary>Whether a provider knows one of the diagnostics that are visible on a caret's line. No analyzer is run.</summary>
    public static async Task<bool> AreAt(Snapshot snapshot, FileAnalyses analyses, Caret caret, CancellationToken cancel)
    {
        var line = Lines.At(caret.Text, caret.Offset).Span;
        var known = analyses.Known(caret.Document).Where(each => each.Location.SourceSpan.IntersectsWith(line));
        return (await caret.Model(cancel)).GetDiagnostics(line, cancel).Concat(known)
            .Where(each => each.Severity != DiagnosticSeverity.Hidden || each.Id == UnusedUsings)
            .Any(each => Providers.Fixes(each, analyses.Assemblies(snapshot, caret.Document.Project)).Any());
    }

    public async Task<List<Fix>> List(Snapshot snapshot, FileAnalyses analyses, Place selection, CancellationToken cancel)
    {
        var analysed = await analyses.Of(snapshot, snapshot.Absolute(selection.File), cancel);
        snapshot = await Pages.Editable(snapshot, selection.File, cancel);
        var (document, text, _, start) = await snapshot.CaretAt(new(selection.File, selection.Line, selection.Column), cancel);
        var end = (await snapshot.CaretAt(new(selection.File, selection.EndLine, selection.EndColumn), cancel)).Offset;
        var span = TextSpan.FromBounds(start, Math.Max(start, end));
        var lines = TextSpan.FromBounds(Lines.At(text, span.Start).Start, Lines.At(text, span.End).End);
        var diagnostics = (await document.GetSemanticModelAsync(cancel))!.GetDiagnostics(lines, cancel)
            .Where(diagnostic => diagnostic.Severity != DiagnosticSeverity.Hidden)
            .Concat(analysed.Where(each => IsAt(each, span, lines)))
            .OrderByDescending(diagnostic => (diagnostic.Location.SourceSpan.IntersectsWith(span), diagnostic.Severity));
        List<Choice> choices = [], everywhere = [];
        foreach (var diagnostic in diagnostics)
        {
            foreach (var provider in Providers.Fixes(diagnostic, analyses.Assemblies(snapshot, document.Project)).OrderBy(Rank))
            {
                List<(CodeAction Action, string Title)> actions = [];
                await Try(() => provider.RegisterCodeFixesAsync(new(document, diagnostic, (action, _) => actions.AddRange(Leaves(action, "")), cancel)));
                choices.AddRange(actions.Select(each => Ready(each, diagnostic.Id)));
                // Only the first fix that can be repeated is offered for more, which keeps the list short.
                if (everywhere.Count == 0 && actions is [var first, ..] && Paths.IsCSharp(selection.File) && Rank(provider) == 1)
                {
                    everywhere.AddRange(new FixAll(snapshot, analyses, diagnostic).Choices(document, provider, first.Action, first.Title));
                }
            }
        }
        choices.AddRange(everywhere);
        // Refactorings would also rearrange what Razor's generator wrote.
        foreach (var provider in Providers.Refactorings.Where(_ => Paths.IsCSharp(selection.File)))
        {
            await Try(() => provider.ComputeRefactoringsAsync(
                new(document, span, action => choices.AddRange(Leaves(action, "").Select(each => Ready(each, ""))), cancel)));
        }
        var made = offer =
            new(Interlocked.Increment(ref serial), document.Project.Solution, [.. choices.DistinctBy(each => each.Title)]);
        return [.. made.Choices.Select((each, index) =>
            new Fix($"{made.Serial}:{index}", each.Title, each.Diagnostic.Replace(UnusedUsings, "IDE0005")))];
    }

    public async Task<FixResult> Edits(Snapshot snapshot, string id, CancellationToken cancel)
    {
        var (number, before, choices) = offer;
        var choice = choices.Where((_, index) => id == $"{number}:{index}").FirstOrDefault()
            ?? throw new RefusalException("that fix is no longer on offer");
        var operations = await choice.Action(cancel) is { } action ? await action.GetOperationsAsync(cancel) : [];
        var after = operations.OfType<ApplyChangesOperation>().FirstOrDefault()?.ChangedSolution ?? before!;
        var changed = after.GetChanges(before!).GetProjectChanges().SelectMany(project => project.GetChangedDocuments()).ToList();
        var listed = snapshot with { Solution = before! };
        if (changed.Select(each => Pages.FileOf(before!.GetDocument(each)!)!).Any(file => !listed.TextOf(file).ContentEquals(snapshot.TextOf(file))))
        {
            throw new RefusalException("the text has changed since the fixes were listed");
        }
        return await Editing.Edits.Between(snapshot, before!, after, cancel) is [_, ..] edits
            ? new(edits, await NewName(snapshot, changed.Select(each => after.GetDocument(each)!), cancel))
            : throw new RefusalException($"\"{choice.Title}\" changes no code");
    }

    private static Choice Ready((CodeAction Action, string Title) leaf, string diagnostic) =>
        new(leaf.Title, diagnostic, _ => Task.FromResult<CodeAction?>(leaf.Action));

    // What an analyzer keeps hidden is offered only where the cursor is on it.
    private static bool IsAt(Diagnostic diagnostic, TextSpan selection, TextSpan lines) =>
        diagnostic.Location.SourceSpan.IntersectsWith(diagnostic.Severity == DiagnosticSeverity.Hidden ? selection : lines);

    private static async Task<Position?> NewName(Snapshot snapshot, IEnumerable<Document> documents, CancellationToken cancel)
    {
        foreach (var document in documents.Where(each => !Page.IsGenerated(each.FilePath)))
        {
            var root = (await document.GetSyntaxRootAsync(cancel))!;
            if (root.GetAnnotatedTokens(RenameAnnotation.Kind).ToList() is [var name, ..])
            {
                var at = snapshot.PlaceOf(name.GetLocation());
                return new(snapshot.Display(document.FilePath!), at.Line, at.Column);
            }
        }
        return null;
    }

    /// <summary>An error comes far more often from a missing using or a typo than from code that has yet to be generated.</summary>
    private static int Rank(object provider) =>
        provider.GetType().Name is var name && name.Contains("AddImport") ? 0 : name.Contains("Generate") ? 2 : 1;

    /// <summary>
    /// Flattens a group of actions, and gives each a title that makes sense without the group. Actions that need a dialog
    /// or rename a file are left out.
    /// </summary>
    private static IEnumerable<(CodeAction, string)> Leaves(CodeAction action, string group)
    {
        // The property is public only in later versions of Roslyn.
        var nested =
            (typeof(CodeAction).GetProperty("NestedActions")?.GetValue(action) as IEnumerable<CodeAction> ?? []).ToList();
        var title = group == "" || action.Title.Split(' ')[0] == group.Split(' ')[0]
            ? action.Title
            : $"{group}: {action.Title}";
        return nested.Count > 0 ? nested.SelectMany(inner => Leaves(inner, title))
            : action is CodeActionWithOptions || title.StartsWith("Rename file", StringComparison.Ordinal) ? []
            : [(action, title)];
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
