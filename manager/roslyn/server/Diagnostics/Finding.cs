using Flightdeck.Roslyn.Live;
using Flightdeck.Roslyn.Loading;

namespace Flightdeck.Roslyn.Diagnostics;

/// <summary>An error or a warning. Framework is empty unless it was found for another than the project's main one.</summary>
internal sealed class Finding(Place at, string id, bool isError, string message, string framework = "") : Located(at)
{
    public string Id => id;

    public string Severity => isError ? "error" : "warning";

    public string Message => framework == "" ? message : $"{message} [{framework}]";

    internal bool IsOfMainFramework => framework == "";

    /// <summary>What is the same in each project and framework that reports it.</summary>
    internal (string, int, int, string, string) Identity => (File, Line, Column, id, message);

    public static Finding Of(Place at, Diagnostic diagnostic, string framework = "") =>
        new(at, diagnostic.Id, diagnostic.Severity == DiagnosticSeverity.Error, diagnostic.GetMessage(), framework);

    public static Finding Of(Snapshot snapshot, Fault fault) =>
        new(Place.StartOf(snapshot.Display(fault.File), fault.Line), fault.Id, fault.IsError, fault.Text);

    public Finding At(Place place) => new(place, id, isError, message, framework);
}

/// <summary>A finding that is shown until its project has been checked again, with the text that it was found in.</summary>
internal sealed record KeptFinding(
    Finding Finding, DocumentId? Document = null, SourceText? Text = null, TextSpan Span = default)
{
    /// <summary>
    /// The finding at its place in a later snapshot, or null if the code that it is about has been edited.
    /// </summary>
    public Finding? In(Snapshot snapshot)
    {
        if (Text is null)
        {
            return Finding;
        }
        if (snapshot.Solution.GetDocument(Document) is not { } document)
        {
            return null;
        }
        var now = DocumentEdits.TextOf(document);
        if (now == Text)
        {
            return Finding;
        }
        var change = EditedText.Difference(Text.ToString(), now.ToString());
        var moved = new TextSpan(Math.Max(0, Span.Start + change.NewLength - change.Span.Length), Span.Length);
        return Span.End <= change.Span.Start ? Finding
            : Span.Start >= change.Span.End ? Finding.At(Lines.PlaceOf(Finding.File, now, moved))
            : null;
    }
}
