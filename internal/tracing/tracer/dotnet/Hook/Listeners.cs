using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

namespace Flightdeck.Tracer.Hook;

/// <summary>
/// Subscribes to the events that ASP.NET Core and HttpClient write for each request. Both libraries also have events
/// for the start and end of an activity, but listening to those makes them create activities and send trace headers
/// that the program would not have had. These older events have no such effect.
/// </summary>
internal static class Listeners
{
    public const string ServerBegin = "Microsoft.AspNetCore.Hosting.BeginRequest";
    public const string ServerEnd = "Microsoft.AspNetCore.Hosting.EndRequest";
    public const string ServerFailure = "Microsoft.AspNetCore.Hosting.UnhandledException";
    public const string ClientBegin = "System.Net.Http.Request";
    public const string ClientEnd = "System.Net.Http.Response";
    public const string ClientFailure = "System.Net.Http.Exception";

    public static void Subscribe() => DiagnosticListener.AllListeners.Subscribe(new Observer<DiagnosticListener>(listener =>
    {
        if (listener.Name == "Microsoft.AspNetCore" && LoadServer() is { } onServerEvent)
        {
            Follow(listener, name => name is ServerBegin or ServerEnd or ServerFailure, onServerEvent);
        }
        else if (listener.Name == "HttpHandlerDiagnosticListener")
        {
            // The lambda keeps System.Net.Http from being loaded before the program uses it.
            Follow(listener, name => name is ClientBegin or ClientEnd or ClientFailure, (name, payload) => Client.OnEvent(name, payload));
        }
        else if (listener.Name == CommandEvents.EfListener)
        {
            Follow(listener, CommandEvents.IsOfEf, (name, payload) => CommandEvents.OnEf(name, payload));
        }
        else if (listener.Name == CommandEvents.SqlClientListener)
        {
            Follow(listener, CommandEvents.IsOfSqlClient, (name, payload) => CommandEvents.OnSqlClient(name, payload));
        }
    }));

    /// <summary>Reads a property of an event's payload, whose type is private to its library.</summary>
    public static T? Property<T>(object payload, string name)
        where T : class => payload.GetType().GetProperty(name)?.GetValue(payload) as T;

    /// <summary>Gives null if the SDK that compiled the tracer had no ASP.NET Core.</summary>
    private static Action<string, object>? LoadServer()
    {
        string file = Path.ChangeExtension(typeof(Listeners).Assembly.Location, ".AspNetCore.dll");
        if (!File.Exists(file))
        {
            return null;
        }
        var server = AssemblyLoadContext.Default.LoadFromAssemblyPath(file).GetType("Flightdeck.Tracer.Hook.Server")!;
        return server.GetMethod("OnEvent")!.CreateDelegate<Action<string, object>>();
    }

    private static void Follow(DiagnosticListener listener, Predicate<string> isWanted, Action<string, object> onEvent) =>
        listener.Subscribe(
            new Observer<KeyValuePair<string, object?>>(written =>
            {
                // Every subscriber gets the events that any subscriber has asked for.
                if (written.Value != null && isWanted(written.Key))
                {
                    onEvent(written.Key, written.Value);
                }
            }),
            isWanted);

    [CompilerGenerated]
    private sealed class Observer<T>(Action<T> onNext) : IObserver<T>
    {
        public void OnNext(T value)
        {
            try
            {
                onNext(value);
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
