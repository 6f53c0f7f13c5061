using System.Text.RegularExpressions;

namespace Flightdeck.Roslyn.Loading;

/// <summary>An error line of MSBuild. Project is empty if it concerns the whole run.</summary>
internal sealed record BuildError(string Project, string File, int Line, string Message)
{
    private const string Pattern =
        @"^(?<file>.*?)(\((?<line>\d+),\d+\))? ?: error (?<code>\w*): (?<text>.*?)( \[(?<project>[^\[]*?proj)(::.*)?\])?\r?$";

    public static IEnumerable<BuildError> Parse(string output) =>
        from match in Regex.Matches(output, Pattern, RegexOptions.Multiline)
        let file = match.Groups["file"].Value
        select new BuildError(
            file.EndsWith("proj", StringComparison.OrdinalIgnoreCase) ? file : match.Groups["project"].Value,
            file,
            int.TryParse(match.Groups["line"].Value, out var line) ? line : 0,
            $"{match.Groups["code"].Value} {match.Groups["text"].Value}".Trim());
}
