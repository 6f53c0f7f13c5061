using System.Runtime.CompilerServices;
using Flightdeck.Tracer.Hook;

/// <summary>The runtime calls this before Main. It must have no namespace.</summary>
internal static class StartupHook
{
    private const int OldestRuntime = 8;

    public static void Initialize()
    {
        try
        {
            if (Environment.Version.Major >= OldestRuntime)
            {
                Start();
            }
        }
        catch (Exception failure)
        {
            Console.Error.WriteLine("Flightdeck cannot trace this process: " + failure.Message);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Start()
    {
        if (Run.Read())
        {
            Listeners.Subscribe();
        }
    }
}
