using System.Runtime.CompilerServices;
using Flightdeck.Tracer.Hook;

/// <summary>
/// The runtime calls this class before Main, and requires it to have no namespace.
/// A program that scans its loaded assemblies also meets ours. So every type here loads without ASP.NET Core, only static
/// classes are public, and every other class that can be instantiated is marked [CompilerGenerated], which makes
/// dependency injection scanners such as Scrutor's and Autofac's pass over it.
/// </summary>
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
        Launch.TakeVariables();
        if (Launch.CopiesManifest != null)
        {
            WovenCopies.Hide(Launch.CopiesManifest);
        }
        if (Launch.CoverageFolder != "")
        {
            Hits.Start();
        }
        if (Launch.Recording.Split(' ', 2) is [var megabytes, var folder])
        {
            Recorder.Start(folder, int.Parse(megabytes, null));
        }
        if (Launch.Token != "")
        {
            Listeners.Subscribe();
            ProgramActivities.Subscribe();
            DriverActivities.Subscribe();
        }
    }
}
