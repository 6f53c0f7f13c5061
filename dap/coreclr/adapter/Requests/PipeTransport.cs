using System.ComponentModel;
using System.Diagnostics;
using System.Text.Json.Nodes;

namespace Flightdeck.Adapter.Requests;

/// <summary>
/// Carries a session to an adapter in a container or on another machine, through the pipe program of a configuration's
/// pipeTransport. This adapter then debugs nothing itself: the reader thread forwards the client's messages, one more
/// thread forwards the other adapter's, and the process exits when the pipe program has.
/// </summary>
internal sealed class PipeTransport
{
    private const string Key = "pipeTransport", CommandVariable = "${debuggerCommand}";

    // How long the other adapter gets to end its program once the client has gone.
    private const int ExitMilliseconds = 15_000;

    // The pipe program's last output may arrive just after the program has ended.
    private const int LastWordsMilliseconds = 1000;
    private const int LastWordsLines = 10;

    private readonly Connection _client;
    private readonly Json _request;
    private readonly Process _pipe;
    private readonly Queue<string> _lastWords = new();

    /// <summary>Starts the pipe program for a launch or attach request.</summary>
    public PipeTransport(Connection client, Json request)
    {
        (_client, _request) = (client, request);
        var start = Describe(ForThisSystem(request.Object("arguments").Object(Key)));
        try
        {
            _pipe = Process.Start(start)!;
        }
        catch (Win32Exception failure)
        {
            string reason = System.Runtime.InteropServices.Marshal.GetPInvokeErrorMessage(failure.NativeErrorCode);
            throw new DebugException($"The pipeProgram {start.FileName} cannot be started: {reason}.");
        }
    }

    public static bool IsAskedFor(Json arguments) => arguments.Member(Key) != null;

    /// <summary>
    /// Replays the conversation so far, which ends with the request, and forwards the rest. It does not return.
    /// </summary>
    public void Run(List<string> opening)
    {
        var errors = new Thread(ForwardErrors) { IsBackground = true };
        errors.Start();
        new Thread(() => Finish(ForwardAnswers(opening.Count - 1), errors)) { IsBackground = true }.Start();
        try
        {
            using var input = _pipe.StandardInput.BaseStream;
            opening.ForEach(request => Send(input, request));
            while (_client.Receive() is { } message)
            {
                Send(input, message);
            }
        }
        catch (Exception failure) when (failure is IOException or InvalidDataException)
        {
            // One side has gone, and closing the stream tells the other.
        }
        Thread.Sleep(ExitMilliseconds);
        _pipe.Kill(entireProcessTree: true);
        Environment.Exit(1);
    }

    private static Json ForThisSystem(Json written)
    {
        var merged = new Json(written);
        string system = OperatingSystem.IsWindows() ? "windows" : OperatingSystem.IsMacOS() ? "osx" : "linux";
        foreach (var member in written.Object(system))
        {
            merged[member.Key] = member.Value;
        }
        return merged;
    }

    private static ProcessStartInfo Describe(Json transport)
    {
        string program = transport.Text("pipeProgram") is { Length: > 0 } named
            ? named
            : throw new DebugException("pipeTransport has no pipeProgram.");
        string folder = Path.GetFullPath(transport.Text("pipeCwd") is { Length: > 0 } given ? given : ".");
        if (!Directory.Exists(folder))
        {
            throw new DebugException($"The pipeCwd {folder} does not exist.");
        }
        bool isPath = Path.GetFileName(program) != program;
        var start = new ProcessStartInfo(isPath ? Path.GetFullPath(program, folder) : program, Arguments(transport))
        {
            WorkingDirectory = folder,
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
            RedirectStandardError = true,
        };
        start.Environment.Clear();
        foreach (var variable in LaunchArguments.InheritedEnvironment())
        {
            start.Environment[variable.Key] = variable.Value;
        }
        foreach (var variable in transport.Object("pipeEnv"))
        {
            start.Environment[variable.Key] = LaunchArguments.VariableText(variable.Value);
        }
        return start;
    }

    /// <summary>
    /// The debugger's command goes where ${debuggerCommand} stands, or else last. With quoteArgs, each argument and
    /// that command stay whole, as ssh and `sh -c` need. Without quoteArgs they are all split at spaces, as `docker
    /// exec` needs.
    /// </summary>
    private static List<string> Arguments(Json transport)
    {
        string command = (transport.Text("debuggerPath") is { Length: > 0 } path ? path : "flightdeck")
            + " --interpreter=vscode";
        bool keepWhole = transport.Flag("quoteArgs", true);
        var words = transport.Member("pipeArgs") is not string line ? transport.List<string>("pipeArgs")
            : keepWhole ? LaunchArguments.Split(line) : [line];
        if (!words.Exists(word => word.Contains(CommandVariable)))
        {
            words.Add(CommandVariable);
        }
        words = words.ConvertAll(word => word.Replace(CommandVariable, command));
        return keepWhole ? words : LaunchArguments.Split(string.Join(' ', words));
    }

    private void Send(Stream input, string message)
    {
        // System.Text.Json rewrites the message because it keeps null members, which remove variables from `env`.
        if (message.Contains(Key) && JsonNode.Parse(message) is JsonObject request
            && request["arguments"] is JsonObject arguments)
        {
            MakeRemote(arguments["arguments"] as JsonObject ?? arguments);
            message = request.ToJsonString();
        }
        input.Write(Connection.Frame(message));
        input.Flush();
    }

    /// <summary>Takes out of a configuration what has meaning only on this machine.</summary>
    private void MakeRemote(JsonObject configuration)
    {
        if (!configuration.Remove(Key))
        {
            return;
        }
        configuration["console"] = "internalConsole";
        configuration["flightdeckClientIsRemote"] = true;
        if (configuration["envFile"]?.ToString() is { Length: > 0 } file && File.Exists(file))
        {
            configuration.Remove("envFile");
            var fromFile = new Dictionary<string, string>();
            EnvFile.Read(file, (name, value) => fromFile[name] = value,
                warning => _client.Output("important", warning + "\n"));
            if (configuration["env"] is not JsonObject)
            {
                configuration["env"] = new JsonObject();
            }
            foreach (var variable in fromFile)
            {
                configuration["env"]!.AsObject().TryAdd(variable.Key, variable.Value);
            }
        }
    }

    private void ForwardErrors()
    {
        while (_pipe.StandardError.ReadLine() is { } line)
        {
            _client.Output("console", line + "\n");
            lock (_lastWords)
            {
                _lastWords.Enqueue(line);
                if (_lastWords.Count > LastWordsLines)
                {
                    _lastWords.Dequeue();
                }
            }
        }
    }

    /// <summary>
    /// Forwards the other adapter's messages until it ends, without the answers that the client has already had.
    /// </summary>
    private Outcome ForwardAnswers(int answeredHere)
    {
        var outcome = new Outcome();
        var remote = new Connection(new BufferedStream(_pipe.StandardOutput.BaseStream), Stream.Null);
        try
        {
            while (remote.Receive() is { } text)
            {
                var message = JsonReader.Parse(text);
                object? command = message.Member("type") is "response" ? message.Member("command") : null;
                outcome.Answered |= command is "launch" or "attach";
                outcome.Ended |= command is "disconnect" || message.Member("event") is "terminated";
                if (command is "initialize")
                {
                    answeredHere--;
                    _client.Event("capabilities", new() { ["capabilities"] = Corrections(message.Object("body")) });
                }
                else if (command is not (null or "launch" or "attach") && answeredHere > 0)
                {
                    answeredHere--;
                }
                else if (message.Member("event") is "process")
                {
                    // A client would take the id for that of a process on this machine.
                    _client.Event("process",
                        new(message.Object("body")) { ["systemProcessId"] = null, ["isLocalProcess"] = false });
                }
                else
                {
                    _client.Forward(text);
                }
            }
        }
        catch (Exception failure) when (failure is IOException or InvalidDataException or FormatException or DebugException)
        {
            outcome.Fault = $"wrote something that is not the Debug Adapter Protocol ({failure.Message})";
        }
        return outcome;
    }

    /// <summary>
    /// The other adapter's capabilities, with a denial of each one that only this adapter has announced.
    /// </summary>
    private static Json Corrections(Json remote)
    {
        foreach (var own in Capabilities.Describe())
        {
            remote.TryAdd(own.Key, own.Value is bool ? false : new List<object?>());
        }
        return remote;
    }

    private void Finish(Outcome outcome, Thread errors)
    {
        if (!_pipe.WaitForExit(LastWordsMilliseconds))
        {
            _pipe.Kill(entireProcessTree: true);
            _pipe.WaitForExit();
        }
        errors.Join(LastWordsMilliseconds);
        if (outcome.Ended)
        {
            Environment.Exit(0);
        }
        string failure =
            $"The pipeProgram {_pipe.StartInfo.FileName} {outcome.Fault ?? $"ended with code {_pipe.ExitCode}"}.";
        lock (_lastWords)
        {
            failure = string.Join(' ', _lastWords.Prepend(failure));
        }
        if (!outcome.Answered)
        {
            _client.Respond(_request, null, failure);
        }
        Console.Error.WriteLine(failure);
        Environment.Exit(1);
    }

    /// <summary>How far the other adapter got.</summary>
    private sealed class Outcome
    {
        /// <summary>Whether it answered the launch or attach request.</summary>
        public bool Answered { get; set; }

        /// <summary>Whether the session came to its end in good order.</summary>
        public bool Ended { get; set; }

        public string? Fault { get; set; }
    }
}
