using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Flightdeck.Tracer.Hook;

/// <summary>
/// Records SQL from the activities of the ADO.NET drivers that write no events. Where the program does not listen to a
/// driver itself, the tracer asks for the activity, and keeps it from becoming the program's current one.
/// </summary>
internal static class DriverActivities
{
    private const BindingFlags Member = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    private static readonly ConditionalWeakTable<Activity, Call> s_callers = new();

    public static bool IsDriver(string source) =>
        source is "Npgsql" or "MySqlConnector" or "connector-net" or "Oracle.ManagedDataAccess.Core";

    public static void Subscribe() => ActivitySource.AddActivityListener(new()
    {
        ShouldListenTo = source => IsDriver(source.Name),
        Sample = (ref ActivityCreationOptions<ActivityContext> options) =>
            IsWanted && !HasOtherListener(options.Source) ? ActivitySamplingResult.AllData : ActivitySamplingResult.None,
        ActivityStarted = Started,
        ActivityStopped = Stopped,
    });

    private static bool IsWanted => Probe.Running is { Span.Closed: false } && !CommandEvents.IsInEfCore;

    /// <summary>No public member counts a source's listeners. If they cannot be counted, the program may be listening.</summary>
    private static bool HasOtherListener(ActivitySource source)
    {
        object? listeners = typeof(ActivitySource).GetField("_listeners", Member)?.GetValue(source);
        return listeners?.GetType().GetProperty("Count", Member)?.GetValue(listeners) is not 1;
    }

    private static void Started(Activity activity)
    {
        if (IsWanted)
        {
            s_callers.AddOrUpdate(activity, Probe.Running!);
        }
        if (!HasOtherListener(activity.Source))
        {
            Activity.Current = activity.Parent;
        }
    }

    private static void Stopped(Activity activity)
    {
        if (s_callers.TryGetValue(activity, out var caller))
        {
            string? text = (activity.GetTagItem("db.query.text") ?? activity.GetTagItem("db.statement")) as string;
            Query.Record(caller, text, null, activity.Duration, ErrorOf(activity));
        }
        if (HasOtherListener(activity.Source))
        {
            ProgramActivities.Report(activity);
        }
    }

    /// <summary>Older drivers give the status as a tag.</summary>
    private static string? ErrorOf(Activity activity) =>
        activity.Status == ActivityStatusCode.Error || activity.GetTagItem("otel.status_code") is "ERROR"
            ? activity.StatusDescription ?? activity.GetTagItem("otel.status_description") as string ?? "failed"
            : null;
}
