using System.Collections.Concurrent;
using System.Text.Json;

namespace Flightdeck.Roslyn.Protocol;

/// <summary>MCP over a pair of streams, with tools as its only capability.</summary>
internal sealed class McpServer(IReadOnlyList<Tool> tools, Stream output)
{
    private const string ProtocolVersion = "2025-06-18";
    private const int ParseError = -32700;
    private const int MethodNotFound = -32601;
    private const int InvalidParams = -32602;

    private readonly ConcurrentDictionary<string, CancellationTokenSource> running = new();

    /// <summary>Answers requests until the input ends.</summary>
    public void Serve(Stream input)
    {
        using var reader = new StreamReader(input, bufferSize: 1 << 16);
        while (reader.ReadLine() is { } line)
        {
            try
            {
                Dispatch(JsonDocument.Parse(line).RootElement);
            }
            catch (Exception e) when (e is JsonException or KeyNotFoundException or InvalidOperationException)
            {
                Refuse("null", ParseError, e.Message);
            }
        }
    }

    private void Dispatch(JsonElement message)
    {
        var method = message.GetProperty("method").GetString();
        message.TryGetProperty("params", out var parameters);
        if (!message.TryGetProperty("id", out var idElement))
        {
            if (method == "notifications/cancelled"
                && running.TryGetValue(parameters.GetProperty("requestId").GetRawText(), out var call))
            {
                _ = call.CancelAsync();
            }
            return;
        }
        var id = idElement.GetRawText();
        switch (method)
        {
            case "initialize":
                Answer(id, $$$"""{"protocolVersion":"{{{ProtocolVersion}}}","capabilities":{"tools":{}},"serverInfo":{"name":"flightdeck-roslyn","version":"1"}}""");
                break;
            case "ping":
                // By way of the pool, so that a starved one shows as a hang.
                _ = Task.Run(() => Answer(id, "{}"));
                break;
            case "tools/list":
                Answer(id, Json.Write(new { Tools = tools.Select(tool => tool.Describe()) }));
                break;
            case "tools/call":
                Call(id, parameters);
                break;
            default:
                Refuse(id, MethodNotFound, $"unknown method {method}");
                break;
        }
    }

    private void Call(string id, JsonElement parameters)
    {
        var name = parameters.GetProperty("name").GetString();
        if (tools.FirstOrDefault(tool => tool.Name == name) is not { } tool)
        {
            Refuse(id, InvalidParams, $"unknown tool {name}");
            return;
        }
        parameters.TryGetProperty("arguments", out var arguments);
        var cancel = (running[id] = new CancellationTokenSource()).Token;
        _ = tool.InOrder ? Run(id, tool, arguments, cancel) : Task.Run(() => Run(id, tool, arguments, cancel));
    }

    private async Task Run(string id, Tool tool, JsonElement arguments, CancellationToken cancel)
    {
        string text;
        var failed = true;
        try
        {
            text = Json.Write(await tool.Run(arguments, cancel));
            failed = false;
        }
        catch (Exception e)
        {
            text = e is RefusalException or JsonException or OperationCanceledException
                ? e.Message
                : $"{tool.Name} failed: {e}";
        }
        running.TryRemove(id, out _);
        Answer(id, $$"""{"content":[{"type":"text","text":{{Json.Quote(text)}}}],"isError":{{(failed ? "true" : "false")}}}""");
    }

    private void Answer(string id, string result) => Send($$"""{"jsonrpc":"2.0","id":{{id}},"result":{{result}}}""");

    private void Refuse(string id, int code, string message) =>
        Send($$$"""{"jsonrpc":"2.0","id":{{{id}}},"error":{"code":{{{code}}},"message":{{{Json.Quote(message)}}}}}""");

    private void Send(string message)
    {
        var bytes = System.Text.Encoding.UTF8.GetBytes(message + "\n");
        lock (output)
        {
            output.Write(bytes);
            output.Flush();
        }
    }
}
