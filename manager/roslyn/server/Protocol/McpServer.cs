using System.Collections.Concurrent;
using System.Text.Json;

namespace Flightdeck.Roslyn.Protocol;

/// <summary>MCP over a pair of streams, with tools as its only capability.</summary>
internal sealed class McpServer(IReadOnlyList<Tool> tools, Outbox output)
{
    private const string ProtocolVersion = "2025-06-18";
    private const int ParseError = -32700;
    private const int InvalidRequest = -32600;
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
            catch (Exception e) when (e is JsonException or InvalidOperationException)
            {
                Refuse("null", ParseError, e.Message);
            }
        }
    }

    private static JsonElement? Member(JsonElement? parent, string name) =>
        parent is { ValueKind: JsonValueKind.Object } found && found.TryGetProperty(name, out var member) ? member : null;

    private static string? Text(JsonElement? parent, string name) =>
        Member(parent, name) is { ValueKind: JsonValueKind.String } text ? text.GetString() : null;

    private void Dispatch(JsonElement message)
    {
        var parameters = Member(message, "params");
        var id = Member(message, "id")?.GetRawText();
        if (Text(message, "method") is not { } method)
        {
            Refuse(id ?? "null", InvalidRequest, "the message has no method");
            return;
        }
        if (id == null)
        {
            if (method == "notifications/cancelled"
                && running.TryGetValue(Member(parameters, "requestId")?.GetRawText() ?? "", out var call))
            {
                _ = call.CancelAsync();
            }
            return;
        }
        switch (method)
        {
            case "initialize":
                Answer(id, $$$"""{"protocolVersion":"{{{ProtocolVersion}}}","capabilities":{"tools":{}},"serverInfo":{"name":"flightdeck-roslyn","version":"1"}}""");
                break;
            case "ping":
                // The ping is answered on the thread pool, so that the client sees a starved pool as a hang.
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

    private void Call(string id, JsonElement? parameters)
    {
        var name = Text(parameters, "name");
        if (tools.FirstOrDefault(tool => tool.Name == name) is not { } tool)
        {
            Refuse(id, InvalidParams, $"unknown tool {name}");
            return;
        }
        var arguments = Member(parameters, "arguments") ?? default;
        var cancel = (running[id] = new CancellationTokenSource()).Token;
        _ = tool.InOrder ? Run(id, tool, arguments, cancel) : Task.Run(() => Run(id, tool, arguments, cancel));
    }

    private async Task Run(string id, Tool tool, JsonElement arguments, CancellationToken cancel)
    {
        try
        {
            var result = Json.Utf8(await tool.Run(arguments, cancel));
            running.TryRemove(id, out _);
            cancel.ThrowIfCancellationRequested();
            Answer(id, $$"""{"content":[{{Content.Of(result)}}],"isError":false}""");
        }
        catch (Exception e)
        {
            var text = e is RefusalException or JsonException or OperationCanceledException
                ? e.Message
                : $"{tool.Name} failed: {e}";
            running.TryRemove(id, out _);
            if (!cancel.IsCancellationRequested)
            {
                Answer(id, $$"""{"content":[{"type":"text","text":{{Json.Quote(text)}}}],"isError":true}""");
            }
        }
    }

    private void Answer(string id, string result) => output.Send($$"""{"jsonrpc":"2.0","id":{{id}},"result":{{result}}}""");

    private void Refuse(string id, int code, string message) =>
        output.Send($$$"""{"jsonrpc":"2.0","id":{{{id}}},"error":{"code":{{{code}}},"message":{{{Json.Quote(message)}}}}}""");
}
