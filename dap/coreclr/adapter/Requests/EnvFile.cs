using System.Text.RegularExpressions;

namespace Flightdeck.Adapter.Requests;

/// <summary>
/// Reads an envFile as VS Code's C# extension does. A value is the rest of its line, with no comments and no variables.
/// A quote at either end is dropped, and between double quotes \n is a line break. Unlike the extension, this reader
/// also takes a line that starts with `export`, and a name with a colon.
/// </summary>
internal static class EnvFile
{
    public static void Read(string path, Action<string, string> set, Action<string> warn)
    {
        string[] lines = File.Exists(path)
            ? File.ReadAllLines(path)
            : throw new DebugException($"The envFile {path} does not exist.");
        for (int i = 0; i < lines.Length; i++)
        {
            var assignment = Regex.Match(lines[i], @"^\s*(?:export\s+)?([^\s=#'""\0]+)\s*=\s*([^\0]*)$");
            if (assignment.Success)
            {
                set(assignment.Groups[1].Value, Unquoted(assignment.Groups[2].Value));
            }
            else if (lines[i].Trim() is not ("" or ['#', ..]))
            {
                warn($"{path}:{i + 1}: the line is left out: write it as NAME=value");
            }
        }
    }

    private static string Unquoted(string value)
    {
        value = value is ['"', .., '"'] ? value.Replace("\\n", "\n") : value;
        value = value is ['"' or '\'', .. var rest] ? rest : value;
        return value is [.. var start, '"' or '\''] ? start : value;
    }
}
