using System.Collections.Concurrent;
using System.Text.Json;

namespace Flightdeck.Roslyn.Protocol;

/// <summary>MCP over a pair of streams, with tools as its only capability.</summary>
internal sealed class McpServer(IReadOnlyList<Tool> tools, Outbox output)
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
        try
        {
            var result = Json.Utf8(await tool.Run(arguments, cancel));
            running.TryRemove(id, out _);
            output.SendQuoted($$"""{"jsonrpc":"2.0","id":{{id}},"result":{"isError":false,"content":[{"type":"text","text":""", result, "}]}}");
        }
        catch (Exception e)
        {
            var text = e is RefusalException or JsonException or OperationCanceledException
                ? e.Message
                : $"{tool.Name} failed: {e}";
            running.TryRemove(id, out _);
            Answer(id, $$"""{"content":[{"type":"text","text":{{Json.Quote(text)}}}],"isError":true}""");
        }
    }

    private void Answer(string id, string result) => output.Send($$"""{"jsonrpc":"2.0","id":{{id}},"result":{{result}}}""");

    private void Refuse(string id, int code, string message) =>
        output.Send($$$"""{"jsonrpc":"2.0","id":{{{id}}},"error":{"code":{{{code}}},"message":{{{Json.Quote(message)}}}}}""");
}
