using System.Collections;
using System.Text;

namespace Flightdeck.Adapter.Requests;

/// <summary>A launch request, checked and turned into a command, a folder and an environment.</summary>
internal sealed class LaunchArguments
{
    public LaunchArguments(Json arguments)
    {
        string program = arguments.RequiredText("program");
        string? folder = arguments.Text("cwd") is not "" and var given ? given : null;
        if (folder != null && !Directory.Exists(folder))
        {
            throw new DebugException($"The working folder {folder} does not exist.");
        }
        InClientTerminal = arguments.Text("console") is "integratedTerminal" or "externalTerminal";
        ReadEnvironment(arguments);
        Program = Locate(program, folder) ?? throw new DebugException($"The program {program} does not exist. Build the project first.");
        Folder = Path.GetFullPath(folder ?? Path.GetDirectoryName(Program)!);
        Command = Program.EndsWith(".dll", StringComparison.OrdinalIgnoreCase) ? [Dotnet(), Program] : [Executable(Program)];
        Command.AddRange(arguments.Member("args") is string line ? Split(line) : arguments.List<string>("args"));
    }

    public string Program { get; }

    public List<string> Command { get; }

    public string Folder { get; }

    public bool InClientTerminal { get; }

    public Dictionary<string, string> Environment { get; } = [];

    private static string Executable(string path) => OperatingSystem.IsWindows() || (File.GetUnixFileMode(path) & UnixFileMode.UserExecute) != 0
        ? path
        : throw new DebugException($"{path} is neither a .dll nor an executable file.");

    /// <summary>Splits at spaces outside double quotes.</summary>
    private static List<string> Split(string line)
    {
        var words = new List<string>();
        StringBuilder? word = null;
        bool quoted = false;
        for (int i = 0; i <= line.Length; i++)
        {
            if (i == line.Length || (char.IsWhiteSpace(line[i]) && !quoted))
            {
                words.AddRange(word == null ? [] : [word.ToString()]);
                word = null;
                continue;
            }
            word ??= new();
            quoted ^= line[i] == '"';
            if (line[i] != '"')
            {
                word.Append(line[i] == '\\' && line.AsSpan(i + 1).StartsWith("\"") ? line[++i] : line[i]);
            }
        }
        return words;
    }

    private string? Locate(string program, string? folder)
    {
        string path = Path.GetFullPath(Path.Combine(folder ?? "", program));
        return File.Exists(path) ? path : File.Exists(program) ? Path.GetFullPath(program) : program == "dotnet" ? Dotnet() : null;
    }

    /// <summary>The host that DOTNET_ROOT names in the program's environment, or else the adapter's own.</summary>
    private string Dotnet()
    {
        string own = System.Environment.ProcessPath!, named = Path.Combine(Environment["DOTNET_ROOT"], Path.GetFileName(own));
        return File.Exists(named) ? named : own;
    }

    private void ReadEnvironment(Json arguments)
    {
        foreach (DictionaryEntry variable in System.Environment.GetEnvironmentVariables())
        {
            Environment[(string)variable.Key] = (string)variable.Value!;
        }
        // The starter tunes the adapter's runtime through variables, and lists them in this one.
        if (Environment.Remove("FLIGHTDECK_ADAPTER_ONLY", out string? ours))
        {
            Array.ForEach(ours.Split(' '), name => Environment.Remove(name));
        }
        if (!InClientTerminal)
        {
            // The client shows output as plain text, so the program must not count on moving a cursor.
            Environment["TERM"] = "dumb";
        }
        foreach (var change in arguments.Object("env"))
        {
            Environment.Remove(change.Key);
            if (change.Value != null)
            {
                Environment[change.Key] = change.Value is bool flag ? (flag ? "true" : "false") : change.Value.ToString()!;
            }
        }
        // An apphost needs this to find a runtime that is not installed system-wide.
        Environment.TryAdd("DOTNET_ROOT", Path.GetDirectoryName(System.Environment.ProcessPath)!);
        foreach (string name in arguments.Flag("noDebug") ? [] : new[] { "EnableDiagnostics", "EnableDiagnostics_Debugger" })
        {
            Environment.Remove("DOTNET_" + name);
            Environment.Remove("COMPlus_" + name);
        }
    }
}
