using System.Runtime.InteropServices;

namespace Flightdeck.Tracer.Hook;

/// <summary>What Flightdeck has told this process through its environment.</summary>
internal static class Launch
{
    public const string HookFile = "Flightdeck.Tracer.dll";

    private static string s_redirectsFile = "";

    /// <summary>The collector's host and port.</summary>
    public static string Address { get; private set; } = "";

    public static string Token { get; private set; } = "";

    /// <summary>The folder for the record of what each test runs, or "" if the program is no test host.</summary>
    public static string CoverageFolder { get; private set; } = "";

    /// <summary>The megabytes of the flight recorder's ring, a space and its folder, or "" if the program is not recorded.</summary>
    public static string Recording { get; private set; } = "";

    /// <summary>The deps.json that lists the woven copies, or null if the program runs its own files.</summary>
    public static string? CopiesManifest { get; private set; }

    /// <summary>Reads Flightdeck's variables and removes them, so that neither the program nor its children see them.</summary>
    public static void TakeVariables()
    {
        Address = Take("FLIGHTDECK_HOPS_ADDRESS");
        Token = Take("FLIGHTDECK_HOPS_TOKEN");
        s_redirectsFile = Take("FLIGHTDECK_HOPS_REDIRECTS");
        CoverageFolder = Take("FLIGHTDECK_COVERAGE");
        Recording = Take("FLIGHTDECK_RECORDING");
        TakeFromList("DOTNET_STARTUP_HOOKS", HookFile);
        CopiesManifest = TakeFromList("DOTNET_ADDITIONAL_DEPS", ".Flightdeck.deps.json");
        if (AppContext.GetData("STARTUP_HOOKS") is string hooks)
        {
            AppContext.SetData("STARTUP_HOOKS", Without(hooks, Path.PathSeparator, HookFile));
        }
    }

    /// <summary>Gives a list of paths without those that have the ending, or null if none is left.</summary>
    public static string? Without(string list, char separator, string ending)
    {
        string[] others = Array.FindAll(list.Split(separator), path => !path.EndsWith(ending, StringComparison.Ordinal));
        return others.Length == 0 ? null : string.Join(separator, others);
    }

    /// <summary>Gives the URL to call instead, or null. The file exists only while there are redirects.</summary>
    public static Uri? Redirected(Uri url)
    {
        try
        {
            foreach (string rule in File.Exists(s_redirectsFile) ? File.ReadAllLines(s_redirectsFile) : [])
            {
                string called = $"{url.Scheme}://{url.Authority}{url.PathAndQuery}";
                if (rule.Split('\t') is [var prefix, var target] && called.StartsWith(prefix, StringComparison.Ordinal))
                {
                    return new Uri(target + url.PathAndQuery);
                }
            }
        }
        catch (IOException)
        {
            // The last redirect has just been removed.
        }
        return null;
    }

    private static string Take(string name)
    {
        string value = Environment.GetEnvironmentVariable(name) ?? "";
        Set(name, null);
        return value;
    }

    private static string? TakeFromList(string name, string ending)
    {
        string list = Environment.GetEnvironmentVariable(name) ?? "";
        string? ours = Array.Find(list.Split(Path.PathSeparator), path => path.EndsWith(ending, StringComparison.Ordinal));
        if (ours != null)
        {
            Set(name, Without(list, Path.PathSeparator, ending));
        }
        return ours;
    }

    private static void Set(string name, string? value)
    {
        Environment.SetEnvironmentVariable(name, value);
        // On Unix the runtime changes only its own copy, and native code that starts a child passes on the C library's.
        if (!OperatingSystem.IsWindows())
        {
            _ = value == null ? unsetenv(name) : setenv(name, value, 1);
        }
    }

    [DllImport("libc")]
    private static extern int setenv(string name, string value, int overwrite);

    [DllImport("libc")]
    private static extern int unsetenv(string name);
}
