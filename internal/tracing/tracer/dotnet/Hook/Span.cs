using System.Diagnostics;
using System.Globalization;
using System.Runtime.CompilerServices;
using System.Text;

namespace Flightdeck.Tracer.Hook;

/// <summary>One side of a call, and its report in the format that report.go describes.</summary>
[CompilerGenerated]
internal sealed class Span(char kind, string trace, string id, string? parent, string method, string url)
{
    private readonly DateTime _start = DateTime.UtcNow;
    private readonly long _startTimestamp = Stopwatch.GetTimestamp();
    private int _bodyEnded;

    public string Trace { get; set; } = trace;

    public string Id { get; set; } = id;

    /// <summary>The method and the URL, without the query.</summary>
    public string Title => $"{method} {url.AsSpan(0, Math.Min((url + '?').IndexOf('?'), 200))}";

    public int Status { get; set; }

    /// <summary>The URL that the program gave, if a redirect of Flightdeck's changed it.</summary>
    public string Asked { get; set; } = "";

    public string? Error { get; set; }

    public string RequestHead { get; set; } = "";

    public string ResponseHead { get; set; } = "";

    public Body Request { get; } = new();

    public Body Response { get; } = new();

    public Call? Calls { get; set; }

    public int Entries { get; set; }

    public int Nodes { get; set; }

    /// <summary>Whether no more calls are recorded, because the request is over or has passed the limit.</summary>
    public bool Closed { get; set; }

    public static string NewTrace() => ActivityTraceId.CreateRandom().ToHexString();

    public static string NewId() => ActivitySpanId.CreateRandom().ToHexString();

    public void Fail(Exception? failure) => Error = $"{failure?.GetType().Name}: {failure?.Message}";

    public void End() => End(_start, Stopwatch.GetElapsedTime(_startTimestamp));

    public void End(DateTime start, TimeSpan duration)
    {
        var calls = new StringBuilder();
        bool cut = Closed;
        Closed = true;
        Calls?.WriteCallees(calls, 0);
        calls.Append(cut ? "cut\n" : "");
        Report(kind, start, duration, [method, url, Asked, Error ?? "", RequestHead, ResponseHead], Request, calls.ToString());
    }

    /// <summary>Reports the response's body and trailers, which a caller reads after the call has returned.</summary>
    public void EndBody(string trailers)
    {
        if (Interlocked.Exchange(ref _bodyEnded, 1) == 0)
        {
            Report('e', _start, Stopwatch.GetElapsedTime(_startTimestamp), ["", "", "", "", "", trailers], new Body(), "");
        }
    }

    private static long Microseconds(TimeSpan time) => Math.Max(time.Ticks / 10, 0);

    private void Report(char letter, DateTime start, TimeSpan duration, string[] texts, Body request, string calls)
    {
        byte[][] parts = [.. Array.ConvertAll(texts, Encoding.UTF8.GetBytes), request.Kept, Response.Kept, Encoding.UTF8.GetBytes(calls)];
        var line = new StringBuilder().Append(
            CultureInfo.InvariantCulture,
            $"{letter} {Trace} {Id} {parent ?? "-"} {Status} {Microseconds(start - DateTime.UnixEpoch)} {Microseconds(duration)} {request.Size} {Response.Size}");
        foreach (byte[] part in parts)
        {
            line.Append(' ').Append(part.Length);
        }
        Reporter.Add([Encoding.ASCII.GetBytes(line.Append('\n').ToString()), .. parts]);
    }
}
