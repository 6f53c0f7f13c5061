using System.Text.Json;

namespace Flightdeck.Roslyn.Diagnostics;

/// <summary>What an analyzer says below the level of a warning. Kind is suggestion, or unused for code that can go.</summary>
internal sealed class Hint(Place at, Diagnostic diagnostic, string kind) : Located(at)
{
    public string Id => diagnostic.Id;

    public string Message => diagnostic.GetMessage();

    public string Kind => kind;
}

/// <summary>The hints of a file, and a sentence for each analyzer that has been set aside.</summary>
internal sealed record FileHints(List<Hint> Hints, List<string> SetAside)
{
    // Unused using directives, unreachable code, and private members that are never used or never read.
    private static readonly HashSet<string> Unused = ["IDE0005", "IDE0035", "IDE0051", "IDE0052"];

    public static FileHints Of(Snapshot snapshot, List<Diagnostic> diagnostics, List<string> setAside) => new(
    [
        .. from diagnostic in diagnostics
           let isUnused = Unused.Contains(diagnostic.Id)
           where isUnused || diagnostic.Severity == DiagnosticSeverity.Info
           from location in isUnused ? UnusedParts(diagnostic) : [diagnostic.Location]
           orderby location.SourceSpan.Start
           select new Hint(snapshot.PlaceOf(location), diagnostic, isUnused ? "unused" : "suggestion"),
    ], setAside);

    // A diagnostic may say which of its further locations are the ones to dim.
    private static IEnumerable<Location> UnusedParts(Diagnostic diagnostic) =>
        diagnostic.Properties.GetValueOrDefault(WellKnownDiagnosticTags.Unnecessary) is { } indices
            ? JsonSerializer.Deserialize<int[]>(indices)!.Select(index => diagnostic.AdditionalLocations[index])
            : [diagnostic.Location];
}
