namespace Flightdeck.Tracer.Hook;

/// <summary>What Flightdeck has told this process.</summary>
internal static class Run
{
    public static string Address { get; private set; } = "";

    public static string Token { get; private set; } = "";

    private static string RedirectsFile { get; set; } = "";

    /// <summary>Takes Flightdeck's variables out of the environment: another program that this one starts must not load this one's copies.</summary>
    public static bool Read()
    {
        (Address, Token, RedirectsFile) = (Take("FLIGHTDECK_HOPS_ADDRESS"), Take("FLIGHTDECK_HOPS_TOKEN"), Take("FLIGHTDECK_HOPS_REDIRECTS"));
        RemoveFrom("DOTNET_STARTUP_HOOKS", "Flightdeck.Tracer.dll");
        RemoveFrom("DOTNET_ADDITIONAL_DEPS", "Flightdeck.deps.json");
        return Token != "";
    }

    /// <summary>Gives the URL to call instead, or null. The file is there only while there are redirects.</summary>
    public static Uri? Redirected(Uri url)
    {
        try
        {
            foreach (string rule in File.Exists(RedirectsFile) ? File.ReadAllLines(RedirectsFile) : [])
            {
                if (rule.Split('\t') is [var prefix, var target] && $"{url.Scheme}://{url.Authority}{url.PathAndQuery}".StartsWith(prefix, StringComparison.Ordinal))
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
        Environment.SetEnvironmentVariable(name, null);
        return value;
    }

    private static void RemoveFrom(string name, string file)
    {
        string[] others = Array.FindAll(Take(name).Split(Path.PathSeparator), path => path != "" && Path.GetFileName(path) != file);
        Environment.SetEnvironmentVariable(name, others.Length == 0 ? null : string.Join(Path.PathSeparator, others));
    }
}
