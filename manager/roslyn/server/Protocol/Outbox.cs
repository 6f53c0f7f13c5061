using System.Text;

namespace Flightdeck.Roslyn.Protocol;

/// <summary>Writes whole messages, a line each, from any thread.</summary>
internal sealed class Outbox(Stream stream)
{
    private readonly BufferedStream output = new(stream, 1 << 16);

    public void Send(string message)
    {
        lock (output)
        {
            End(message);
        }
    }

    /// <summary>
    /// Sends a message that holds JSON as a string. It is quoted on the way out, since a large solution's structure
    /// takes megabytes, and each copy of it would stay in the process's size.
    /// </summary>
    public void SendQuoted(string before, ReadOnlyMemory<byte> json, string after)
    {
        lock (output)
        {
            output.Write(Encoding.UTF8.GetBytes(before + '"'));
            var rest = json.Span;
            // Compact JSON has no control characters.
            for (int next; (next = rest.IndexOfAny((byte)'"', (byte)'\\')) >= 0; rest = rest[(next + 1)..])
            {
                output.Write(rest[..next]);
                output.WriteByte((byte)'\\');
                output.WriteByte(rest[next]);
            }
            output.Write(rest);
            End('"' + after);
        }
    }

    private void End(string text)
    {
        output.Write(Encoding.UTF8.GetBytes(text + "\n"));
        output.Flush();
    }
}
