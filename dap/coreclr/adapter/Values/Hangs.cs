using System.Runtime.CompilerServices;

namespace Flightdeck.Adapter.Values;

/// <summary>Remembers the getters and ToString methods that hang, so that they do not delay every step.</summary>
internal static class Hangs
{
    // One time-out may be a cold start on a busy machine.
    private const int Strikes = 2;

    private static readonly ConditionalWeakTable<MethodDef, StrongBox<int>> s_timeouts = [];

    public static Value Guard(MethodDef method, Func<Value> call)
    {
        var timeouts = s_timeouts.GetOrCreateValue(method);
        if (timeouts.Value >= Strikes)
        {
            throw new DebugException("Not evaluated, because it timed out before. Evaluate it by itself to try again.");
        }
        try
        {
            return call();
        }
        catch (TimedOutException)
        {
            timeouts.Value++;
            throw;
        }
    }
}
