using System.Xml;

namespace Flightdeck.Roslyn.Loading;

/// <summary>
/// Describes a project that MSBuild cannot evaluate, by the SDK's defaults and as much of its file as can be read.
/// </summary>
internal static class Guess
{
    public static readonly string[] Usings =
        ["System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Net.Http", "System.Threading",
        "System.Threading.Tasks"];

    private static readonly string[] WebUsings =
    [
        "Microsoft.AspNetCore.Builder", "Microsoft.AspNetCore.Http", "Microsoft.AspNetCore.Routing",
        "Microsoft.Extensions.Configuration",
        "Microsoft.Extensions.DependencyInjection", "Microsoft.Extensions.Hosting", "Microsoft.Extensions.Logging",
    ];

    public static Description Describe(string project, FileListing listing) => new(
    [
        $"project={project}", "nullable=annotations", "define=DEBUG",
        .. Usings.Select(name => $"using=||{name}"),
        .. Paths.IsCSharp(project)
            ? [$"compile={project}", "outputType=Exe"]
            : listing.SourcesOf(project).Where(Paths.IsCSharp).Select(file => $"compile={file}")
                .Concat(ReadableParts(project)),
    ]);

    private static List<string> ReadableParts(string project)
    {
        List<string> lines = [];
        try
        {
            using var xml = XmlReader.Create(File.OpenRead(project), new XmlReaderSettings { CloseInput = true });
            while (xml.Read())
            {
                lines.AddRange((xml.NodeType == XmlNodeType.Element ? xml.LocalName : "") switch
                {
                    "ProjectReference" when xml.GetAttribute("Include") is { } path && !path.Contains('$') =>
                        [$"reference={path}"],
                    "OutputType" => [$"outputType={xml.ReadElementContentAsString()}"],
                    "Project" when xml.GetAttribute("Sdk") == "Microsoft.NET.Sdk.Web" =>
                        ["web=true", "outputType=Exe", "frameworkReference=Microsoft.AspNetCore.App",
                        .. WebUsings.Select(name => $"using=||{name}")],
                    _ => Array.Empty<string>(),
                });
            }
        }
        catch (Exception e) when (e is XmlException or IOException or UnauthorizedAccessException)
        {
            // MSBuild has reported this, and what came before the fault still holds.
        }
        return lines;
    }
}
