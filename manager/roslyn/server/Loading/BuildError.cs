using System.Text.RegularExpressions;

namespace Flightdeck.Roslyn.Loading;

/// <summary>An error that MSBuild printed. Project is empty if the error concerns the whole run.</summary>
internal sealed record BuildError(string Project, string File, int Line, string Code, string Message)
{
    private const string Pattern =
        @"^(?<file>.*?)(\((?<line>\d+)[\d,-]*\))? ?: error ?(?<code>\w*) ?: (?<text>.*?)"
        + @"( \[(?<project>[^\[]*?proj)(::.*)?\])?\r?$";

    /// <summary>The code and the message, as MSBuild prints them.</summary>
    public string Text => $"{Code} {Message}".Trim();

    public static BuildError OfRun(string message) => new("", "", 0, "", message);

    /// <summary>Reads MSBuild's output, which repeats an error's heading on each line of its message.</summary>
    public static List<BuildError> Parse(string output) =>
    [
        .. from match in Regex.Matches(output, Pattern, RegexOptions.Multiline)
           let file = match.Groups["file"].Value.Trim()
           let project = file.EndsWith("proj", StringComparison.OrdinalIgnoreCase) ? file : match.Groups["project"].Value
           let line = int.TryParse(match.Groups["line"].Value, out var number) ? number : 0
           group match.Groups["text"].Value.Trim() by new BuildError(project, file, line, match.Groups["code"].Value, "")
           into lines
           select lines.Key with { Message = string.Join(' ', lines.Distinct()) },
    ];

    /// <summary>Reads the form in which a description keeps an error.</summary>
    public static BuildError FromLine(string line) => line.Split('\t', 4) is [var file, var number, var code, var message]
        ? new("", file, int.Parse(number), code, message)
        : OfRun(line);

    public string ToLine() => $"{File}\t{Line}\t{Code}\t{Message}";

    /// <summary>The errors of one project, or if it has none, those of the whole run.</summary>
    public static List<BuildError> Of(string project, List<BuildError> errors) =>
        errors.FindAll(error => Paths.Comparer.Equals(error.Project, project)) is [_, ..] own
            ? own
            : errors.FindAll(error => error.Project == "");
}
