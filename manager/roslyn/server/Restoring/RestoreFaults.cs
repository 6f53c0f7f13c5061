using System.Text.RegularExpressions;
using System.Xml;
using System.Xml.Linq;
using Flightdeck.Roslyn.Loading;

namespace Flightdeck.Roslyn.Restoring;

/// <summary>Puts NuGet's messages at the lines of the project file that they are about.</summary>
internal static class RestoreFaults
{
    /// <summary>
    /// Whether an error can go away with no change to the solution, because a package was not found or a feed failed.
    /// </summary>
    public static bool DependsOnFeed(BuildError error) => Regex.IsMatch(error.Code, "^(NU110[1-3]|NU130.|NU1801|NU1900|)$");

    /// <summary>
    /// Whether an error leaves the compiler without a package. The framework's packs do not count, because installed ones
    /// replace them.
    /// </summary>
    public static bool LosesPackage(RestoreMessage message) =>
        message.IsError && Regex.IsMatch(message.Code, "^(NU1[123]0.|)$")
        && !Regex.IsMatch(message.Package, @"^Microsoft\.(\w+\.App\.|NET\.ILLink|DotNet\.ILCompiler)|\.ILCompiler$");

    public static Fault Of(Description project, RestoreMessage message) =>
        new(project.File, LineOf(project, message), message.Text, FixOf(message))
        {
            Id = message.Code,
            IsError = message.IsError,
        };

    private static string FixOf(RestoreMessage message) => message switch
    {
        _ when Regex.IsMatch(message.Text, @"\b40[13] \(") =>
            "Sign in with `dotnet restore --interactive`, or put the feed's credentials into nuget.config",
        { Code: "NU1301" } => "Check the feed and your connection; the restore is tried again by itself",
        { Code: "NU1100" or "NU1101" or "NU1102" or "NU1103" } => "Correct the reference, or the package sources",
        _ => "Correct that; the restore then runs by itself",
    };

    /// <summary>
    /// The line that asks for the package. If the project only inherits the package, this is the line of a reference that
    /// the message names, or else of the first reference.
    /// </summary>
    private static int LineOf(Description project, RestoreMessage message)
    {
        var references = References(project);
        var named = references.Where(each => each.Name.Equals(message.Package, StringComparison.OrdinalIgnoreCase))
            .Concat(references.Where(each => Regex.IsMatch(message.Text, $@"(?<![\w.]){Regex.Escape(each.Name)}(?!\.?\w)")))
            .Concat(references);
        return named.Select(each => each.Line).FirstOrDefault(1);
    }

    private static List<(string Name, int Line)> References(Description project)
    {
        try
        {
            if (project.IsFileBased)
            {
                return [.. File.ReadLines(project.File)
                    .Select((line, index) =>
                        (Name: Regex.Match(line, @"^\s*#:package\s+([^@\s]+)").Groups[1].Value, index + 1))
                    .Where(each => each.Name != "")];
            }
            using var file = File.OpenRead(project.File);
            return
            [
                .. from element in XDocument.Load(file, LoadOptions.SetLineInfo).Descendants()
                   where element.Name.LocalName is "PackageReference" or "ProjectReference" or "PackageDownload"
                   from name in (element.Attribute("Include") ?? element.Attribute("Update"))?.Value.Split(';') ?? []
                   let isProject = element.Name.LocalName == "ProjectReference"
                   orderby isProject
                   select (isProject ? Path.GetFileNameWithoutExtension(name.Replace('\\', '/')) : name.Trim(),
                       ((IXmlLineInfo)element).LineNumber),
            ];
        }
        catch (Exception e) when (e is XmlException or IOException or UnauthorizedAccessException)
        {
            return [];
        }
    }
}
