using Flightdeck.Adapter.Platform;

namespace Flightdeck.Adapter.Requests;

/// <summary>
/// A launch whose command runs a host, such as Azure Functions' func, that starts or loads the project's assembly.
/// One process is debugged at a time, and this class chooses which:
/// <list type="bullet">
/// <item>a runtime that starts with the project's assembly is attached to before it runs any code;</item>
/// <item>until there is one, the first other runtime is debugged, since it may load the assembly as a plug-in;</item>
/// <item>a process that is found to have loaded the assembly in some other way is attached to as it runs.</item>
/// </list>
/// The port and the search each have a thread of their own, and leave every decision to the session thread.
/// </summary>
internal sealed class HostedLaunch : IDisposable
{
    private const int SearchMilliseconds = 200, AttachMilliseconds = 5000;

    // These programs start or build others, and never run the user's code themselves.
    private static readonly string[] s_tools =
        ["dotnet", "dotnet-watch", "MSBuild", "VBCSCompiler", "csc", "vbc", "fsc", "rzc"];

    private readonly Session _session;
    private readonly Func<int, string, bool, Attachment> _follow;
    private readonly DiagnosticPort _port;
    private readonly ManualResetEventSlim _over = new();

    /// <summary>This is set unless a process is being attached to and has not yet reported its first module.</summary>
    private readonly ManualResetEventSlim _settled = new(initialState: true);

    /// <summary>The processes that the search must not attach to.</summary>
    private readonly HashSet<int> _passedOver = [];
    private readonly string _host;

    /// <summary>The file name of the project's assembly, or null if the client has named none.</summary>
    private readonly string? _assembly;
    private readonly bool _assemblyIsProgram;

    /// <summary>The process that is being debugged, or 0.</summary>
    private int _current;
    private RuntimeHandshake? _handshake;

    /// <summary>Whether the process that is being debugged has the project's code, or is starting with it.</summary>
    private volatile bool _found;
    private bool _everFound;

    /// <param name="session">The session whose thread makes the decisions.</param>
    /// <param name="launch">What is about to be started. Its environment gets the port.</param>
    /// <param name="follow">
    /// Makes the process with this id and name the one that is debugged, or none for the id 0. Its third argument says
    /// whether stopAtEntry applies.
    /// </param>
    public HostedLaunch(Session session, LaunchArguments launch, Func<int, string, bool, Attachment> follow)
    {
        (_session, _follow) = (session, follow);
        _host = Path.GetFileName(launch.Program);
        _assembly = Path.GetFileName(launch.ProjectAssembly);
        _assemblyIsProgram = _assembly == null
            || File.Exists(Path.ChangeExtension(launch.ProjectAssembly, ".runtimeconfig.json"));
        _port = new DiagnosticPort(Hold);
        string? inherited = launch.Environment.GetValueOrDefault(DiagnosticPort.Variable);
        launch.Change(DiagnosticPort.Variable, _port.AddedTo(inherited));
    }

    private string Wanted => _assembly ?? "a .NET program";

    /// <summary>Call this once the host has started.</summary>
    public void Begin(int hostId)
    {
        Switch(0, "", isProject: false);
        _session.Client.Output(
            "console", $"{_host} is a host program. The debugger attaches to the process that loads {Wanted}.\n");
        if (_assembly != null)
        {
            new Thread(() => Search(hostId, _assembly)) { IsBackground = true }.Start();
        }
    }

    /// <summary>If the debugged process has ended and the host runs on, waits for the host to start another.</summary>
    public void Advance()
    {
        if (!_over.IsSet && _session.Runner!.Debuggee.HasEnded)
        {
            Switch(0, "", isProject: false);
        }
    }

    /// <summary>Call this when the host has ended.</summary>
    public void End(int exitCode)
    {
        if (!_over.IsSet)
        {
            Dispose();
            if (!_everFound)
            {
                Warn($"{_host} ended before the debugger saw it load {Wanted}, so nothing was debugged.");
            }
            _session.Runner!.Debuggee.End(exitCode);
        }
    }

    public void Dispose()
    {
        _over.Set();
        _handshake?.Cancel();
        _port.Dispose();
    }

    /// <summary>Keeps a starting runtime waiting until the session thread has decided whether to debug it.</summary>
    private void Hold(StartingRuntime runtime)
    {
        lock (_port)
        {
            // A process cannot be let go in the middle of being attached to.
            _settled.Wait(AttachMilliseconds);
            var decided = new TaskCompletionSource();
            _session.Mailbox.Post(() =>
            {
                try
                {
                    Consider(runtime);
                }
                finally
                {
                    decided.SetResult();
                }
            });
            decided.Task.Wait();
        }
    }

    private void Consider(StartingRuntime runtime)
    {
        if (_over.IsSet)
        {
            return;
        }
        // Only the in-process model of Azure Functions, whose projects are libraries, runs the user's code inside func.
        bool isTool = s_tools.Contains(runtime.EntryAssembly) || (runtime.EntryAssembly == "func" && _assemblyIsProgram);
        bool isProject = _assembly == null ? !isTool : StartsWithAssembly(runtime, _assembly);
        bool isFree = _current == 0 || !Host.Current.IsRunning(_current);
        if (isProject && _found && !isFree)
        {
            if (_assembly != null)
            {
                Warn($"Process {runtime.ProcessId} also runs {_assembly}, but only process {_current} is being debugged.");
            }
        }
        else if (isProject || (isFree && !isTool))
        {
            var attachment = Switch(runtime.ProcessId, runtime.EntryAssembly, isProject);
            TryAttach(attachment, () =>
            {
                _handshake = Host.Current.Handshake(runtime.ProcessId);
                _handshake.Begin(runtime.ProcessId, attachment, giveUp: () => { });
            });
        }
        else if (isTool)
        {
            _passedOver.Add(runtime.ProcessId);
        }
    }

    private static bool StartsWithAssembly(StartingRuntime runtime, string assembly)
    {
        string name = Path.GetFileNameWithoutExtension(assembly);
        return runtime.EntryAssembly != ""
            ? runtime.EntryAssembly == name
            : runtime.CommandLine.Split(' ').Take(3) // the longest form is `dotnet exec App.dll`
                .Select(word => Path.GetFileName(word.Trim('"')))
                .Any(file => file == name || file == assembly);
    }

    private static void TryAttach(Attachment attachment, Action attach)
    {
        try
        {
            attach();
        }
        catch (DebugException failure)
        {
            attachment.Failed(failure.Message);
        }
    }

    private void Warn(string text) => _session.Client.Output("important", text + "\n");

    private void Search(int hostId, string assembly)
    {
        while (!_over.Wait(SearchMilliseconds))
        {
            if (!_found && _settled.IsSet && Host.Current.FindLoaders(hostId, assembly) is { Count: > 0 } loaders)
            {
                _session.Mailbox.Post(() => loaders.ForEach(AttachLate));
            }
        }
    }

    private void AttachLate(int processId)
    {
        if (_over.IsSet || _found || processId == _current || !Host.Current.IsRunning(processId)
            || !_passedOver.Add(processId))
        {
            return;
        }
        var attachment = Switch(processId, _assembly!, isProject: false);
        Warn($"The debugger attaches to process {processId} after it has loaded {_assembly}, "
            + "so breakpoints in its first moments were missed.");
        TryAttach(attachment, () => Host.Current.Attach(processId, attachment.Callback));
    }

    private Attachment Switch(int processId, string name, bool isProject)
    {
        _handshake?.Cancel();
        _handshake = null;
        if (_found)
        {
            // The process is about to end, and must not be found again.
            _passedOver.Add(_current);
        }
        (_current, _found) = (processId, false);
        var attachment = _follow(processId, name, isProject || !_assemblyIsProgram);
        _session.Breakpoints.Explain(isProject ? null : $"{_host} has not loaded {Wanted} yet.");
        _session.Runner!.Debuggee.ModuleChanged += (module, loaded) =>
        {
            _settled.Set();
            if (loaded && (module.Name == _assembly || isProject))
            {
                _found = _everFound = true;
            }
            if (loaded && (module.Name == _assembly || module.IsUserCode))
            {
                _session.Breakpoints.Explain(null);
            }
        };
        _found = isProject;
        if (processId == 0)
        {
            _settled.Set();
        }
        else
        {
            _settled.Reset();
        }
        return attachment;
    }
}
