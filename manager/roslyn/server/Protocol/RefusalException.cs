namespace Flightdeck.Roslyn.Protocol;

/// <summary>A request that cannot be met. The message is for the person, and says why.</summary>
internal sealed class RefusalException(string message) : Exception(message);
