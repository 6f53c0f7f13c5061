using Microsoft.Build.Framework;

namespace Flightdeck.BuildHost;

/// <summary>The logger that hands MSBuild's events to a recording. MSBuild creates it, by its name.</summary>
public sealed class Recorder : ILogger
{
    /// <summary>MSBuild reports the parameters of tasks only if a logger asks for this verbosity.</summary>
    internal const string Option = "-logger:Flightdeck.BuildHost.Recorder,Flightdeck.BuildHost;verbosity=diagnostic";

    internal static Recording? Destination { get; set; }

    public LoggerVerbosity Verbosity { get; set; }

    public string? Parameters { get; set; }

    public void Initialize(IEventSource eventSource)
    {
        var recording = Destination!;
        ((IEventSource3)eventSource).IncludeTaskInputs();
        eventSource.AnyEventRaised += (_, happened) => recording.Add(happened);
    }

    public void Shutdown()
    {
    }
}
