using System.Runtime;

namespace Flightdeck.Adapter;

/// <summary>
/// The adapter is compiled on the user's machine without a native image, so compiling its own methods is most of
/// its start-up. The runtime can record which methods a run needed, and compile them on another core the next time.
/// </summary>
internal static class WarmStart
{
    public static void Begin()
    {
        ProfileOptimization.SetProfileRoot(AppContext.BaseDirectory);
        ProfileOptimization.StartProfile("startup.jit");
    }

    /// <summary>Saves the record now, because a client may kill the adapter as soon as it has said goodbye.</summary>
    public static void End() => ProfileOptimization.StartProfile(null);
}
