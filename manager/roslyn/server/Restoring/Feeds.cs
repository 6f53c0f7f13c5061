using Flightdeck.Roslyn.Loading;
using NuGet.Configuration;

namespace Flightdeck.Roslyn.Restoring;

/// <summary>
/// Where a project's packages come from: the addresses of its servers, and the folder feeds and configuration files on
/// this machine.
/// </summary>
internal sealed record Feeds(List<string> Servers, List<string> LocalPaths)
{
    public static Feeds Of(Description project)
    {
        var (sources, files) = Configured(project.Folder);
        var isServer = sources.Concat(project.List("feeds")).ToLookup(source => AddressOf(source) is not null);
        return new([.. isServer[true].Select(AddressOf).OfType<string>()],
            [.. files, .. isServer[false].Select(project.Resolve)]);
    }

    public string Stamp() => Digest.Of(LocalPaths.Select(Stamps.Of));

    /// <summary>The address of a server, without a password or token that may be part of it.</summary>
    private static string? AddressOf(string source) =>
        Uri.TryCreate(source, UriKind.Absolute, out var address) && address.Scheme is "http" or "https"
            ? address.GetComponents(UriComponents.SchemeAndServer | UriComponents.Path, UriFormat.UriEscaped)
            : null;

    private static (List<string> Sources, IList<string> Files) Configured(string folder)
    {
        try
        {
            var settings = Settings.LoadDefaultSettings(folder);
            return ([.. SettingsUtility.GetEnabledSources(settings).Select(source => source.Source)],
                settings.GetConfigFilePaths());
        }
        catch (NuGetConfigurationException)
        {
            return ([], []); // The restore reports the same fault.
        }
    }
}
