using System.Collections;
using System.Collections.Concurrent;
using System.Text.Json.Nodes;

namespace AppHost;

/// <summary>One replica of a project. Port is where it listens, and Proxy is its launch profile's port.</summary>
internal sealed record Resource(
    string Name, string Replica, string Project, string? Profile, int Port, int Proxy, string[]? Args, Dictionary<string, string>? Env,
    bool NoHealthCheck)
{
    private static readonly HttpClient s_health = new();

    private readonly SemaphoreSlim _asking = new(1);
    private readonly ConcurrentQueue<string> _logs = new();
    private TaskCompletionSource _ended = new();
    private string? _session;
    private long? _pid, _exit;

    public string State { get; private set; } = "Starting";

    public object Shown => new { State, Pid = _pid, Exit = _exit, Logs = string.Join('\n', _logs) };

    public async Task Start()
    {
        await _asking.WaitAsync();
        (State, _ended, _pid, _exit) = ("Starting", new(), null, null);
        using var answer = await Orchestrator.Ide.PutAsJsonAsync("/run_session?api-version=2025-10-01", Request());
        (_session, State) = (answer.Headers.Location?.Segments[^1], answer.IsSuccessStatusCode ? "Running" : "FailedToStart");
        _asking.Release();
        _ = CheckHealth(_ended.Task);
    }

    public async Task Stop()
    {
        try
        {
            if (State == "Running" && (await Orchestrator.Ide.DeleteAsync($"/run_session/{_session}?api-version=2025-10-01")).IsSuccessStatusCode)
            {
                await _ended.Task;
            }
        }
        catch (HttpRequestException)
        {
            // The IDE has gone.
        }
    }

    public async Task Take(JsonNode notification)
    {
        await _asking.WaitAsync();
        _asking.Release();
        switch ((string?)notification["session_id"] == _session ? (string?)notification["notification_type"] : null)
        {
            case "processRestarted":
                _pid = (long?)notification["pid"];
                break;
            case "serviceLogs":
                _logs.Enqueue(((bool)notification["is_std_err"]! ? "error: " : "") + (string?)notification["log_message"]);
                break;
            case "sessionTerminated":
                (_exit, State) = ((long?)notification["exit_code"], "Finished");
                _ended.SetResult();
                break;
        }
    }

    private object Request()
    {
        var env = Environment.GetEnvironmentVariables().Cast<DictionaryEntry>().ToDictionary(e => (string)e.Key, e => (string)e.Value!);
        (env["OTEL_SERVICE_NAME"], env["OTEL_RESOURCE_ATTRIBUTES"]) = (Name, $"service.instance.id={Name}{Replica}");
        env.Remove("ASPNETCORE_URLS");
        if (Port != 0)
        {
            env["ASPNETCORE_URLS"] = $"http://localhost:{Port}";
        }
        foreach (var (name, value) in Env ?? [])
        {
            env[name] = value;
        }
        var configuration = new
        {
            type = "project",
            project_path = Path.GetFullPath(Project),
            launch_profile = Profile ?? "",
            disable_launch_profile = Profile == null,
            mode = env.GetValueOrDefault("DEBUG_SESSION_RUN_MODE", "NoDebug"),
        };
        return new { launch_configurations = new[] { configuration }, env = env.Select(e => new { name = e.Key, value = e.Value }), args = Args };
    }

    private async Task CheckHealth(Task ended)
    {
        while (Proxy != 0 && !NoHealthCheck && State == "Running" && await Task.WhenAny(ended, Task.Delay(500)) != ended)
        {
            _ = s_health.GetAsync($"http://localhost:{Proxy}/how-are-you");
        }
    }
}
