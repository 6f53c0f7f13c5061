using System.Text;

namespace Flightdeck.Adapter.Protocol;

/// <summary>The framed DAP stream. One thread receives; any thread may send.</summary>
internal sealed class Connection(Stream input, Stream output)
{
    // Only a broken client sends a length beyond this, so no memory is allocated for such a message.
    private const int MaxMessageBytes = 64 << 20;
    private const int MaxHeaderLineBytes = 8 << 10;
    private const string LengthHeader = "Content-Length:";

    private readonly StringBuilder _outgoing = new();
    private int _sequence;
    private volatile Action<string>? _refused;

    /// <summary>
    /// How many messages to leave out at the start, because the client has had them from another process.
    /// </summary>
    public int AlreadySent { get; init; }

    public static byte[] Frame(string body) =>
        Encoding.UTF8.GetBytes(LengthHeader + " " + Encoding.UTF8.GetByteCount(body).ToString() + "\r\n\r\n" + body);

    /// <summary>Returns the next message's text, or null when the client has gone.</summary>
    public string? Receive()
    {
        int length = -1;
        for (string? line = ReadLine(); line != ""; line = ReadLine())
        {
            if (line == null)
            {
                return null;
            }
            if (line.StartsWith(LengthHeader, StringComparison.OrdinalIgnoreCase)
                && int.TryParse(line[LengthHeader.Length..], out int given))
            {
                length = given;
            }
        }
        if (length is < 0 or > MaxMessageBytes)
        {
            throw new InvalidDataException("a message has no usable Content-Length header");
        }
        byte[] body = new byte[length];
        return input.ReadAtLeast(body, length, throwOnEndOfStream: false) < length ? null : Encoding.UTF8.GetString(body);
    }

    public void Event(string name, Json? body = null) =>
        Send(new() { ["type"] = "event", ["event"] = name, ["body"] = body });

    public void Output(string category, string text) =>
        Event("output", new() { ["category"] = category, ["output"] = text });

    /// <summary>
    /// Sends a request to the client, which is asked one thing at a time. A refusal's reason arrives on the receiving
    /// thread.
    /// </summary>
    public void Request(string command, Json arguments, Action<string> refused)
    {
        _refused = refused;
        Send(new() { ["type"] = "request", ["command"] = command, ["arguments"] = arguments });
    }

    public void Answered(Json response)
    {
        if (response.Member("success") is false)
        {
            _refused?.Invoke(response.Member("message") as string ?? "it gave no reason");
        }
    }

    public void Respond(Json request, Json? body, string? failure = null) => Send(new()
    {
        ["type"] = "response",
        ["request_seq"] = request.Member("seq") as double? ?? 0,
        ["command"] = request.Member("command") as string ?? "",
        ["success"] = failure == null,
        ["message"] = failure,
        ["body"] = failure == null ? body : [],
    });

    /// <summary>Sends a message that another adapter has written.</summary>
    public void Forward(string message)
    {
        lock (_outgoing)
        {
            Write(message);
        }
    }

    private void Send(Json message)
    {
        lock (_outgoing)
        {
            message["seq"] = ++_sequence;
            if (_sequence <= AlreadySent)
            {
                return;
            }
            JsonWriter.Write(_outgoing.Clear(), message);
            Write(_outgoing.ToString());
        }
    }

    private void Write(string message)
    {
        try
        {
            output.Write(Frame(message));
        }
        catch (IOException)
        {
            // The client has gone. The receiving thread sees that too, and ends the session.
        }
    }

    private string? ReadLine()
    {
        var line = new StringBuilder();
        for (int b = input.ReadByte(); b != '\n'; b = input.ReadByte())
        {
            if (b < 0)
            {
                return null;
            }
            if (line.Length == MaxHeaderLineBytes)
            {
                throw new InvalidDataException("a message's header has no end");
            }
            if (b != '\r')
            {
                line.Append((char)b);
            }
        }
        return line.ToString();
    }
}
