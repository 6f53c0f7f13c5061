namespace Flightdeck.Adapter.Protocol;

/// <summary>An expected failure, with a message written for the user.</summary>
internal class DebugException(string message) : Exception(message);
