using Flightdeck.Adapter.Platform;

namespace Flightdeck.Adapter.Requests;

/// <summary>
/// A runtime whose debugger dies without detaching stays suspended for good. So the adapter that the client started,
/// and may kill at any moment, never attaches itself. It starts a second one outside its own process tree and passes
/// its input on. When that input ends, for whatever reason, the second detaches.
/// </summary>
internal static class Relay
{
    /// <summary>
    /// Marks the second adapter. The number after it is that of the requests which the first has already answered.
    /// </summary>
    public const string Flag = "--after";

    /// <summary>
    /// Replays the conversation so far, which ends with the attach request, and then forwards the rest.
    /// </summary>
    public static void HandOver(Connection client, List<string> requests)
    {
        List<string> command =
            [Environment.ProcessPath!, typeof(Relay).Assembly.Location, Flag, (requests.Count - 1).ToString()];
        using var second = Host.Current.StartIndependent(command, () => Environment.Exit(0));
        try
        {
            requests.ForEach(request => second.Write(Connection.Frame(request)));
            while (client.Receive() is { } message)
            {
                second.Write(Connection.Frame(message));
            }
        }
        catch (Exception failure) when (failure is IOException or InvalidDataException)
        {
            // One side has gone, and closing the stream tells the other.
        }
    }
}
