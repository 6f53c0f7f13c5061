using System.Diagnostics;

namespace Flightdeck.Tracer.Hook;

/// <summary>Follows the activities that ASP.NET Core and HttpClient start for each request, once either is loaded.</summary>
internal static class Listeners
{
    public static void Subscribe() => DiagnosticListener.AllListeners.Subscribe(new Observer<DiagnosticListener>(listener =>
    {
        // The lambdas keep each library's types from being loaded where it is not.
        if (listener.Name == "Microsoft.AspNetCore")
        {
            Follow(listener, "Microsoft.AspNetCore.Hosting.", "HttpRequestIn", "UnhandledException", (name, payload) => Server.Hear(name, payload));
        }
        else if (listener.Name == "HttpHandlerDiagnosticListener")
        {
            Follow(listener, "System.Net.Http.", "HttpRequestOut", "Exception", (name, payload) => Client.Hear(name, payload));
        }
    }));

    private static void Follow(DiagnosticListener listener, string prefix, string activity, string failure, Action<Moment, object> hear)
    {
        (activity, failure) = (prefix + activity, prefix + failure);
        string start = activity + ".Start", stop = activity + ".Stop";
        listener.Subscribe(
            new Observer<KeyValuePair<string, object?>>(news =>
            {
                Moment? moment = news.Key == start ? Moment.Start : news.Key == stop ? Moment.Stop : news.Key == failure ? Moment.Failure : null;
                if (moment != null && news.Value != null)
                {
                    hear(moment.Value, news.Value);
                }
            }),
            name => name == activity || name == start || name == stop || name == failure);
    }

    /// <summary>The payloads' types are private to their libraries.</summary>
    public static T? Property<T>(object payload, string name)
        where T : class => payload.GetType().GetProperty(name)?.GetValue(payload) as T;

    private sealed class Observer<T>(Action<T> hear) : IObserver<T>
    {
        public void OnNext(T value)
        {
            try
            {
                hear(value);
            }
            catch (Exception)
            {
                // The request goes on untraced.
            }
        }

        public void OnError(Exception error)
        {
        }

        public void OnCompleted()
        {
        }
    }
}

internal enum Moment
{
    Start,
    Failure,
    Stop,
}
