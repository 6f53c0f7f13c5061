using System.Collections.Concurrent;
using System.Diagnostics;
using System.Globalization;
using System.Text;

namespace Flightdeck.Tracer.Hook;

/// <summary>
/// Reports the spans of the program's own OpenTelemetry, such as those of a database or a queue. It listens to a source
/// only after that source has started an activity for another listener, and it takes no part in sampling, so the program
/// creates exactly the activities that it would without the tracer.
/// </summary>
internal static class ProgramActivities
{
    private static ConcurrentDictionary<string, bool>? s_followed;

    public static void Subscribe() => Activity.CurrentChanged += (_, change) =>
    {
        if (change.Current is { Source.Name: { Length: > 0 } source } && !IsHttp(source) && !DriverActivities.IsDriver(source))
        {
            Follow(source);
        }
    };

    /// <summary>The tracer reports the calls of these sources itself, with their headers and bodies.</summary>
    private static bool IsHttp(string source) => source is "Microsoft.AspNetCore" or "System.Net.Http" or "Grpc.Net.Client";

    private static void Follow(string name)
    {
        var followed = LazyInitializer.EnsureInitialized(ref s_followed, () => new());
        if (!followed.ContainsKey(name) && followed.TryAdd(name, true))
        {
            ActivitySource.AddActivityListener(new() { ShouldListenTo = source => source.Name == name, ActivityStopped = Report });
        }
    }

    public static void Report(Activity activity)
    {
        if (!activity.IsAllDataRequested || activity.IdFormat != ActivityIdFormat.W3C)
        {
            return;
        }
        var attributes = new StringBuilder();
        // An internal span only connects its children to its parent.
        foreach (var (key, value) in activity.Kind == ActivityKind.Internal ? [] : activity.TagObjects)
        {
            // Formatting any other value would run the program's code.
            if (value is string or int or long or bool)
            {
                attributes.Append(key).Append(": ").Append(Convert.ToString(value, CultureInfo.InvariantCulture)!.Replace('\n', ' ')).Append('\n');
            }
        }
        string? parent = activity.ParentSpanId == default ? null : activity.ParentSpanId.ToHexString();
        var span = new Span('o', activity.TraceId.ToHexString(), activity.SpanId.ToHexString(), parent, "", activity.DisplayName)
        {
            Status = (int)activity.Kind + 1, // OTLP's numbers for the kinds start at 1.
            Error = activity.Status == ActivityStatusCode.Error ? activity.StatusDescription ?? "failed" : null,
            RequestHead = attributes.ToString(),
        };
        span.End(activity.StartTimeUtc, activity.Duration);
    }
}
