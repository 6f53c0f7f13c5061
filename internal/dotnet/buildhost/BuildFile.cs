using System.Text.RegularExpressions;
using System.Xml;
using System.Xml.Linq;

namespace Flightdeck.BuildHost;

/// <summary>The XML of a project file or an import.</summary>
internal sealed class BuildFile(XElement root)
{
    public IEnumerable<XElement> Targets => root.Elements().Where(IsTarget);

    /// <summary>The expressions that are expanded when the project is evaluated.</summary>
    public IEnumerable<Expression> Evaluated =>
        root.Elements().Where(element => !IsTarget(element) && element.Name.LocalName != "UsingTask").SelectMany(Expressions);

    /// <summary>Returns null for a file that cannot be read.</summary>
    public static BuildFile? Load(string file)
    {
        try
        {
            using var stream = File.OpenRead(file);
            return new BuildFile(XElement.Load(stream));
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException or XmlException or ArgumentException)
        {
            return null;
        }
    }

    public static IEnumerable<Expression> Expressions(XElement parent) => parent.DescendantsAndSelf().SelectMany(element =>
        element.Attributes().Select(attribute => new Expression(attribute.Name.LocalName, attribute.Value))
            .Append(new Expression("", element.HasElements ? "" : element.Value)));

    private static bool IsTarget(XElement element) => element.Name.LocalName == "Target";
}

/// <summary>An attribute's value, or an element's text.</summary>
internal sealed record Expression(string Attribute, string Text)
{
    private const RegexOptions Options = RegexOptions.IgnoreCase | RegexOptions.CultureInvariant;

    private const string Call = @"\[([\w.]+)\]\s*::\s*(\w+)";

    /// <summary>
    /// The property functions whose result depends only on their arguments, or on files that MSBuild itself looks for.
    /// </summary>
    private const string PureCall =
        @"^(MSBuild::(?!GetRegistry|FileExists|DirectoryExists)|System\.IO\.Path::(?!Exists|GetTempFile|GetRandom)|System\.IO\.Directory::GetParent$" +
        @"|System\.(String|Math|Convert|Version|Char|Boolean|U?Int\d+|Double|Uri|OperatingSystem|StringComparison" +
        @"|Text\.RegularExpressions\.\w+|Runtime\.InteropServices\.\w+)::|System\.Environment::(NewLine|GetFolderPath|Is64Bit\w+)$)";

    /// <summary>Matches a use of the clock that is no finer than a day, such as the year in a copyright notice.</summary>
    private const string Date = @"\[System\.DateTime\]::(Utc)?Now\.(Year|ToString\(\s*['""`]?(?-i:[yMd./-]{2,})['""`]?\s*\))";

    /// <summary>An environment variable that is read by its literal name, which is the first group.</summary>
    public const string NamedVariable = @"\[System\.Environment\]::GetEnvironmentVariable\(\s*['""`]?([\w.-]+)['""`]?\s*\)";

    private bool HasCall => Text.Contains("::", StringComparison.Ordinal);

    /// <summary>Names a property function whose result can change while every file and variable stays the same.</summary>
    public string? ImpureCall() => !HasCall
        ? null
        : Regex.Matches(Regex.Replace(Text, Date + "|" + NamedVariable, "", Options), Call)
            .Select(call => $"{call.Groups[1]}::{call.Groups[2]}")
            .FirstOrDefault(name => !Regex.IsMatch(name, PureCall, Options));

    public bool ReadsDate() => HasCall && Regex.IsMatch(Text, Date, Options);

    public bool SearchesForFiles() =>
        Text.Contains("FileAbove", StringComparison.OrdinalIgnoreCase)
        || Text.Contains("Exists", StringComparison.OrdinalIgnoreCase) && Regex.IsMatch(Text, @"\bExists\s*\(", Options)
        || TakesWildcards && HasWildcard(Text)
        || Attribute == "" && Text.Contains('*') && Regex.IsMatch(Text, @"[/\\]\*|\*[/\\.]"); // a property whose value is a wildcard

    public bool TakesWildcards => Attribute is "Include" or "Inputs" or "Outputs";

    public static bool HasWildcard(string text) => text.AsSpan().ContainsAny('*', '?');
}
