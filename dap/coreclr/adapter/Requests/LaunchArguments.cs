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
        ReadEnvironment(arguments, folder);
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

    /// <summary>What a terminal's own environment needs for the launch. Null removes a variable.</summary>
    public Json Changes { get; } = [];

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

    private void Change(string name, string? value)
    {
        Changes[name] = value;
        Environment.Remove(name);
        if (value != null)
        {
            Environment[name] = value;
        }
    }

    private void ReadEnvFile(string path)
    {
        string[] lines = File.Exists(path) ? File.ReadAllLines(path) : throw new DebugException($"The envFile {path} does not exist.");
        for (int i = 0; i < lines.Length; i++)
        {
            if (lines[i].Trim() is "" or ['#', ..])
            {
                continue;
            }
            if (lines[i].Split('=', 2, StringSplitOptions.TrimEntries) is not [not "" and var name, var value])
            {
                throw new DebugException($"{path}:{i + 1}: the line is not NAME=value.");
            }
            Change(
                name.StartsWith("export ", StringComparison.Ordinal) ? name["export ".Length..].Trim() : name,
                value switch { ['"', .. var inside, '"'] => inside.Replace("\\n", "\n"), ['\'', .. var inside, '\''] => inside, _ => value });
        }
    }

    private void ReadEnvironment(Json arguments, string? folder)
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
        if (arguments.Text("envFile") is { Length: > 0 } file)
        {
            ReadEnvFile(Path.Combine(folder ?? "", file));
        }
        foreach (var change in arguments.Object("env"))
        {
            Change(change.Key, change.Value is bool flag ? (flag ? "true" : "false") : change.Value?.ToString());
        }
        // An apphost needs this to find a runtime that is not installed system-wide.
        Change("DOTNET_ROOT", Environment.TryGetValue("DOTNET_ROOT", out string? root) ? root : Path.GetDirectoryName(System.Environment.ProcessPath));
        foreach (string name in arguments.Flag("noDebug") ? [] : new[] { "EnableDiagnostics", "EnableDiagnostics_Debugger" })
        {
            Environment.Remove("DOTNET_" + name);
            Environment.Remove("COMPlus_" + name);
        }
    }
}
