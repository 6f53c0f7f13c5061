using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Flightdeck.Tracer.Hook;

/// <summary>
/// Keeps a program's own trace headers across an HTTP redirect. Up to .NET 9, HttpClient drops them from a redirected
/// request whenever anyone listens to its events, and the tracer does.
/// </summary>
internal static class TraceHeaders
{
    private static readonly ConditionalWeakTable<HttpRequestMessage, List<(string Name, string[] Values)>> s_saved = new();

    public static void Save(HttpRequestMessage request)
    {
        if (!request.Headers.NonValidated.Any(header => IsTraceHeader(header.Key)))
        {
            return;
        }
        s_saved.AddOrUpdate(request, request.Headers.NonValidated.Select(header => (header.Key, header.Value.ToArray())).ToList());
    }

    /// <summary>Adds all the headers again to keep their order, except those that the redirect itself has removed.</summary>
    public static void Restore(HttpRequestMessage request)
    {
        if (!s_saved.TryGetValue(request, out var headers))
        {
            return;
        }
        s_saved.Remove(request);
        foreach (var (name, saved) in headers)
        {
            bool isPresent = request.Headers.NonValidated.TryGetValues(name, out var present);
            if (isPresent || IsTraceHeader(name))
            {
                string[] values = isPresent ? present.ToArray() : saved;
                request.Headers.Remove(name);
                request.Headers.TryAddWithoutValidation(name, values);
            }
        }
    }

    private static bool IsTraceHeader(string name) =>
        DistributedContextPropagator.Current.Fields.Contains(name, StringComparer.OrdinalIgnoreCase);
}
