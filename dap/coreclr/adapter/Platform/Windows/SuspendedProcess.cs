using System.Text.RegularExpressions;

namespace Flightdeck.Adapter.Platform.Windows;

/// <summary>Creates a process whose first thread waits to be resumed.</summary>
internal static unsafe class SuspendedProcess
{
    private const int Suspended = 0x4, OwnGroup = 0x200, UnicodeEnvironment = 0x400, UseStandardHandles = 0x100;

    // Windows starts no process from a longer path, or in a longer folder.
    private const int LongestPath = 258;

    /// <summary>The texts that describe a start to <see cref="Create"/>: command line, environment and folder.</summary>
    public static string[] Describe(ProgramStart start) =>
    [
        string.Join(' ', start.Command.Skip(1).Prepend(Shortened(start.Command[0])).Select(Quote)),
        string.Concat(start.Environment.OrderBy(variable => variable.Key, StringComparer.OrdinalIgnoreCase)
            .Select(variable => variable.Key + "=" + variable.Value + '\0')),
        Shortened(start.Folder),
    ];

    /// <param name="texts">What <see cref="Describe"/> gave.</param>
    /// <param name="streams">Inheritable handles for the standard input, output and error.</param>
    /// <param name="ownGroup">Whether the process leads a group. Windows keeps Ctrl+C from such a process.</param>
    public static Kernel32.Started Create(string[] texts, nint[] streams, bool ownGroup)
    {
        Kernel32.Started started = default;
        Kernel32.Startup startup = new()
        {
            Size = sizeof(Kernel32.Startup),
            Flags = UseStandardHandles,
            Input = streams[0],
            Output = streams[1],
            Errors = streams[2],
        };
        int flags = Suspended | UnicodeEnvironment | (ownGroup ? OwnGroup : 0);
        fixed (char* line = (texts[0] + '\0').ToCharArray())
        fixed (char* environment = texts[1], folder = texts[2])
        {
            Kernel32.Check(
                Kernel32.CreateProcessW(null, line, 0, 0, 1, flags, environment, folder, &startup, &started),
                "start " + Regex.Match(texts[0], "^(\"[^\"]*\"|\\S*)").Value); // the arguments may be secrets
        }
        return started;
    }

    /// <summary>Backslashes are special only before a quote, which includes the closing one.</summary>
    private static string Quote(string word) => word != "" && word.AsSpan().IndexOfAny(" \t\"&|<>^()") < 0
        ? word
        : '"' + Regex.Replace(word, @"(\\*)(""|\z)", found => found.Groups[1].Value + found.Groups[1].Value
            + found.Groups[2].Value.Replace("\"", "\\\"")) + '"';

    /// <summary>Gives the folders of a path that is too long their 8.3 names.</summary>
    private static string Shortened(string path)
    {
        if (path.Length <= LongestPath)
        {
            return path;
        }
        string folder = Path.GetDirectoryName(path)!;
        string prefix = folder.StartsWith(@"\\", StringComparison.Ordinal) ? @"\\?\UNC" : @"\\?\";
        char[] shortened = new char[prefix.Length + path.Length];
        fixed (char* from = prefix + (folder[0] == '\\' ? folder[1..] : folder), to = shortened)
        {
            int length = Kernel32.GetShortPathNameW(from, to, shortened.Length);
            return length == 0 || length >= shortened.Length
                ? path
                : Path.Join((folder[0] == '\\' ? @"\" : "") + new string(shortened, prefix.Length, length - prefix.Length),
                    Path.GetFileName(path));
        }
    }
}
