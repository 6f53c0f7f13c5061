using System.Diagnostics;
using System.Text;

namespace Flightdeck.Tracer.Hook;

/// <summary>One side of a call. It has its activity's ids, so that the service's own OpenTelemetry agrees with it.</summary>
internal sealed class Span(char kind, Activity activity, string parent, string method, string url)
{
    private readonly long _start = (activity.StartTimeUtc - DateTime.UnixEpoch).Ticks / 10;
    private readonly long _began = Stopwatch.GetTimestamp();
    private int _bodyEnded;

    public string Trace { get; } = activity.TraceId.ToHexString();

    public string Id { get; } = activity.SpanId.ToHexString();

    public int Status { get; set; }

    public string Asked { get; set; } = "";

    public string? Error { get; set; }

    public string RequestHead { get; set; } = "";

    public string ResponseHead { get; set; } = "";

    public Body Request { get; } = new();

    public Body Response { get; } = new();

    public Call? Calls { get; set; }

    public int Entries { get; set; }

    public int Nodes { get; set; }

    /// <summary>Whether no more calls are recorded: the request is over, or has passed the limit.</summary>
    public bool Closed { get; set; }

    public void Fail(Exception? failure) => Error = $"{failure?.GetType().Name}: {failure?.Message}";

    public void End()
    {
        var calls = new StringBuilder();
        bool cut = Closed;
        Closed = true;
        Calls?.WriteCallees(calls, 0);
        Report(kind, [method, url, Asked, Error ?? "", RequestHead, ResponseHead], Request, calls.Append(cut ? "cut\n" : "").ToString());
    }

    /// <summary>Reports the response's body, which a caller reads after the call has returned.</summary>
    public void EndBody()
    {
        if (Interlocked.Exchange(ref _bodyEnded, 1) == 0)
        {
            Report('e', ["", "", "", "", "", ""], new Body(), "");
        }
    }

    private void Report(char letter, string[] texts, Body request, string calls)
    {
        byte[][] parts = [.. Array.ConvertAll(texts, Encoding.UTF8.GetBytes), request.Kept(), Response.Kept(), Encoding.UTF8.GetBytes(calls)];
        long elapsed = Stopwatch.GetElapsedTime(_began).Ticks / 10;
        var line = new StringBuilder($"{letter} {Trace} {Id} {parent} {Status} {_start} {elapsed} {request.Size} {Response.Size}");
        foreach (byte[] part in parts)
        {
            line.Append(' ').Append(part.Length);
        }
        Reporter.Add([Encoding.ASCII.GetBytes(line.Append('\n').ToString()), .. parts]);
    }
}
