using System.Text;

namespace Flightdeck.Roslyn.Protocol;

/// <summary>Writes whole messages, a line each, from any thread.</summary>
internal sealed class Outbox(Stream output)
{
    public void Send(string message)
    {
        var line = Encoding.UTF8.GetBytes(message + "\n");
        lock (output)
        {
            output.Write(line);
            output.Flush();
        }
    }
}
