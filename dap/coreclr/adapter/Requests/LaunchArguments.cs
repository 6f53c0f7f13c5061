using System.Collections;
using System.Text;
using Flightdeck.Adapter.Platform;

namespace Flightdeck.Adapter.Requests;

/// <summary>A launch request, checked and turned into a command, a folder and an environment.</summary>
internal sealed class LaunchArguments
{
    public LaunchArguments(Json arguments)
    {
        if (PipeTransport.IsAskedFor(arguments))
        {
            throw new DebugException(
                "A session that has begun on this machine cannot move to a pipeTransport. Start a new one.");
        }
        string program = arguments.RequiredText("program");
        string? folder = arguments.Text("cwd") is not "" and var given ? given : null;
        if (folder != null && !Directory.Exists(folder))
        {
            throw new DebugException($"The working folder {folder} does not exist.");
        }
        InClientTerminal = arguments.Text("console") is "integratedTerminal" or "externalTerminal";
        ReadEnvironment(arguments, folder);
        Program = Locate(program, folder)
            ?? throw new DebugException($"The program {program} does not exist. Build the project first.");
        Folder = Path.GetFullPath(folder ?? Path.GetDirectoryName(Program)!);
        Command = IsAssembly(Program) ? [Dotnet(), Program] : [Executable(Program)];
        Command.AddRange(arguments.Member("args") is string line ? Split(line) : arguments.List<string>("args"));
        ProjectAssembly = arguments.Text("projectAssembly") is { Length: > 0 } assembly
            ? Path.GetFullPath(assembly, Folder)
            : null;
        IsHosted = !arguments.Flag("noDebug") && !RunsTheProject();
    }

    public string Program { get; }

    public List<string> Command { get; }

    public string Folder { get; }

    public bool InClientTerminal { get; }

    /// <summary>The assembly that the user means to debug, if the client has said.</summary>
    public string? ProjectAssembly { get; }

    /// <summary>
    /// Whether the code to debug is started or loaded by another program, the host, which the command runs.
    /// </summary>
    public bool IsHosted { get; }

    /// <summary>What the user should know, although the launch goes ahead.</summary>
    public List<string> Warnings { get; } = [];

    public Dictionary<string, string> Environment { get; } = InheritedEnvironment();

    /// <summary>What a terminal's own environment needs for the launch. Null removes a variable.</summary>
    public Json Changes { get; } = [];

    /// <summary>
    /// The environment that the adapter was started in, without the variables that tune its own runtime.
    /// </summary>
    public static Dictionary<string, string> InheritedEnvironment()
    {
        var environment = new Dictionary<string, string>(
            OperatingSystem.IsWindows() ? StringComparer.OrdinalIgnoreCase : null);
        foreach (DictionaryEntry variable in System.Environment.GetEnvironmentVariables())
        {
            environment[(string)variable.Key] = (string)variable.Value!;
        }
        if (environment.Remove("FLIGHTDECK_ADAPTER_ONLY", out string? tuning))
        {
            Array.ForEach(tuning.Split(' '), name => environment.Remove(name));
        }
        return environment;
    }

    /// <summary>A JSON value as that of an environment variable.</summary>
    public static string? VariableText(object? value) => value is bool flag ? (flag ? "true" : "false") : value?.ToString();

    private static string Executable(string path) =>
        OperatingSystem.IsWindows() || (File.GetUnixFileMode(path) & UnixFileMode.UserExecute) != 0
            ? path
            : throw new DebugException($"{path} is neither a .dll nor an executable file.");

    /// <summary>Splits at spaces outside double quotes.</summary>
    public static List<string> Split(string line)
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

    private static bool IsAssembly(string path) => path.EndsWith(".dll", StringComparison.OrdinalIgnoreCase);

    /// <summary>A path without the suffix that an assembly or, on Windows, its launcher has.</summary>
    private static string Stem(string path) =>
        IsAssembly(path) || path.EndsWith(".exe", StringComparison.OrdinalIgnoreCase) ? path[..^4] : path;

    /// <summary>
    /// Whether the command itself starts a .NET program, and that is the project's if the client has named one.
    /// </summary>
    private bool RunsTheProject()
    {
        string? entry = Program;
        if (Path.GetFileName(Stem(Command[0])) == "dotnet")
        {
            // The options of `dotnet exec` come before the assembly. Any other first word is a command of the SDK.
            string first = Command.ElementAtOrDefault(1) ?? "";
            entry = first == "exec" || first.StartsWith('-') || IsAssembly(first) ? Command.Find(IsAssembly) : null;
        }
        else if (!File.Exists(Stem(Program) + ".runtimeconfig.json") && !Launcher.IsDotnet(Program))
        {
            return false;
        }
        return entry != null
            && (ProjectAssembly == null || Path.GetFileName(Stem(entry)) == Path.GetFileName(Stem(ProjectAssembly)));
    }

    private string? Locate(string program, string? folder)
    {
        string path = Path.GetFullPath(Path.Combine(folder ?? "", program));
        return File.Exists(path)
            ? path
            : File.Exists(program) ? Path.GetFullPath(program) : program == "dotnet" ? Dotnet() : null;
    }

    /// <summary>The host that DOTNET_ROOT names in the program's environment, or else the adapter's own.</summary>
    private string Dotnet()
    {
        string own = System.Environment.ProcessPath!;
        string named = Path.Combine(Environment["DOTNET_ROOT"], Path.GetFileName(own));
        return File.Exists(named) ? named : own;
    }

    /// <summary>Sets a variable for the program. Null removes it.</summary>
    public void Change(string name, string? value)
    {
        Changes[name] = value;
        Environment.Remove(name);
        if (value != null)
        {
            Environment[name] = value;
        }
    }

    private void ReadEnvironment(Json arguments, string? folder)
    {
        if (!InClientTerminal)
        {
            // The client shows output as plain text, so the program must not count on moving a cursor.
            Environment["TERM"] = "dumb";
        }
        if (arguments.Text("envFile") is { Length: > 0 } file)
        {
            EnvFile.Read(Path.Combine(folder ?? "", file), Change, Warnings.Add);
        }
        foreach (var change in arguments.Object("env"))
        {
            Change(change.Key, VariableText(change.Value));
        }
        // An apphost needs this to find a runtime that is not installed system-wide.
        Change("DOTNET_ROOT", Environment.TryGetValue("DOTNET_ROOT", out string? root)
            ? root
            : Path.GetDirectoryName(System.Environment.ProcessPath));
        foreach (string name in arguments.Flag("noDebug")
            ? []
            : new[] { "EnableDiagnostics", "EnableDiagnostics_Debugger" })
        {
            Change("DOTNET_" + name, null);
            Change("COMPlus_" + name, null);
        }
    }
}
