/// <summary>The service's own hook. It is in an assembly that the tracer copies.</summary>
internal static class StartupHook
{
    public static void Initialize() => Environment.SetEnvironmentVariable("PRELOADED", "yes");
}
