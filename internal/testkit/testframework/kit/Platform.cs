using System.Net.Sockets;
using System.Reflection;
using System.Text;
using System.Text.Json.Nodes;
using Xunit;

namespace Kit;

/// <summary>
/// A test program in the Testing Platform's server mode, with the traps of the real ones. It holds updates back until
/// there is a pause, so a crash loses them. It answers a run before its last update, gives no result for an explicit
/// test, cannot stop a test, and refuses an option that it does not know.
/// </summary>
public sealed class Platform
{
    private static readonly TimeSpan Pause = TimeSpan.FromMilliseconds(200);

    private readonly Stream stream;
    private readonly List<Case> cases = Case.In(Assembly.GetEntryAssembly()!);
    private readonly Timer flusher;
    private readonly object gate = new();
    private JsonArray held = [];
    private string runId = "";

    private Platform(Stream stream) => (this.stream, flusher) = (stream, new(_ => Flush()));

    public static int Serve(string[] args)
    {
        if (args is not ["--server", "--client-host", var host, "--client-port", var port, "--no-banner"])
        {
            Console.WriteLine($"Unknown option among '{string.Join(' ', args)}'");
            return 5;
        }
        using var client = new TcpClient(host, int.Parse(port));
        new Platform(client.GetStream()).Answer();
        return 0;
    }

    private void Answer()
    {
        var input = new BufferedStream(stream);
        while (Receive(input) is { } request && (string?)request["method"] is var method and not "exit")
        {
            var (id, parameters) = (request["id"]?.DeepClone(), request["params"]!);
            if (method == "initialize" && parameters["capabilities"]?["testing"]?["debuggerProvider"] is not null)
            {
                Notify("client/log", new() { ["level"] = "Information", ["message"] = "Connected" });
                Send(new() { ["id"] = id, ["result"] = new JsonObject() });
            }
            else if (method is "testing/discoverTests" or "testing/runTests" && Guid.TryParse((string?)parameters["runId"], out _))
            {
                runId = (string)parameters["runId"]!;
                if (method == "testing/runTests")
                {
                    Run(parameters["tests"]?.AsArray());
                }
                else
                {
                    cases.ForEach(each => Hold(Node(each, each.Name, "discovered")));
                }
                Send(new() { ["id"] = id, ["result"] = new JsonObject() });
                Flush();
                Notify("testing/testUpdates/tests", new() { ["runId"] = runId, ["changes"] = null });
            }
            else if (id is not null)
            {
                Send(new() { ["id"] = id, ["error"] = new JsonObject { ["code"] = -32602, ["message"] = "Invalid request" } });
            }
        }
    }

    private void Run(JsonArray? nodes)
    {
        var ids = nodes?.Where(node => node!["display-name"] is not null).Select(node => (string)node!["uid"]!).ToHashSet();
        Case.RunAll(cases.Where(each => ids?.Contains(each.Id) ?? !each.Fact.Explicit), each =>
        {
            if (each.Fact.Skip is { } reason)
            {
                var skipped = Node(each, each.Name, "skipped");
                skipped["error.message"] = reason;
                Hold(skipped);
                return;
            }
            foreach (var row in each.Rows)
            {
                Hold(Node(each, each.Name, "in-progress"));
                var result = each.Run(row);
                var node = Node(each, result.Name, result.Error switch { null => "passed", XunitException => "failed", _ => "error" });
                (node["time.duration-ms"], node["standardOutput"]) = (result.Duration.TotalMilliseconds, result.Output);
                (node["error.message"], node["error.stacktrace"]) = (result.Message, result.Error?.StackTrace);
                (node["assert.expected"], node["assert.actual"]) = ("", "");
                Hold(node);
            }
        });
    }

    private static JsonObject Node(Case each, string name, string state) => new()
    {
        ["uid"] = each.Id,
        ["display-name"] = name,
        ["node-type"] = "action",
        ["execution-state"] = state,
        ["location.type"] = each.Type.FullName,
        ["location.method"] = each.Method.GetParameters() is [_, ..] parameters
            ? $"{each.Method.Name}({string.Join(',', parameters.Select(parameter => parameter.ParameterType))})"
            : each.Method.Name,
        ["traits"] = new JsonArray([.. each.Traits.Select(trait => new JsonObject { [trait.Name] = trait.Value })]),
    };

    private void Hold(JsonObject node)
    {
        lock (gate)
        {
            held.Add(new JsonObject { ["node"] = node, ["parent"] = null });
            flusher.Change(Pause, Timeout.InfiniteTimeSpan);
        }
    }

    private void Flush()
    {
        lock (gate)
        {
            if (held.Count > 0)
            {
                Notify("testing/testUpdates/tests", new() { ["runId"] = runId, ["changes"] = held });
                held = [];
            }
        }
    }

    private void Notify(string method, JsonObject parameters) => Send(new() { ["method"] = method, ["params"] = parameters });

    private void Send(JsonObject message)
    {
        message["jsonrpc"] = "2.0";
        var body = Encoding.UTF8.GetBytes(message.ToJsonString());
        lock (gate)
        {
            stream.Write([.. Encoding.ASCII.GetBytes($"Content-Length: {body.Length}\r\nContent-Type: application/testingplatform\r\n\r\n"), .. body]);
        }
    }

    private static JsonNode? Receive(Stream input)
    {
        var header = "";
        while (!header.EndsWith("\r\n\r\n", StringComparison.Ordinal))
        {
            var next = input.ReadByte();
            if (next < 0)
            {
                return null;
            }
            header += (char)next;
        }
        var body = new byte[int.Parse(header.Split("\r\n").Single(line => line.StartsWith("Content-Length:", StringComparison.Ordinal)).Split(':')[1])];
        input.ReadExactly(body);
        return JsonNode.Parse(body);
    }
}
