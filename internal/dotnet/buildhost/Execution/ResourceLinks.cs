using System.Xml;
using System.Xml.Linq;

namespace Flightdeck.BuildHost;

/// <summary>The files that a .resx links to. The task that compiles the .resx reads those files without telling MSBuild.</summary>
internal static class ResourceLinks
{
    public static List<string> Of(string resx)
    {
        try
        {
            var folder = Path.GetDirectoryName(resx)!;
            return XDocument.Load(resx).Descendants("data")
                .Where(data => data.Attribute("type")?.Value.Contains("ResXFileRef", StringComparison.Ordinal) ?? false)
                .Select(data => data.Value.Trim())
                .Select(link => link.StartsWith('"') ? link.Split('"')[1] : link.Split(';')[0])
                .Select(link => Paths.Resolve(folder, link) ?? "")
                .Where(link => !link.EndsWith(".resx", StringComparison.OrdinalIgnoreCase))
                .ToList();
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException or XmlException)
        {
            return []; // If the build needs this file, it fails and says why.
        }
    }
}
