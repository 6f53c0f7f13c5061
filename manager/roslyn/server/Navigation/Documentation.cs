using System.Xml;
using System.Xml.Linq;

namespace Flightdeck.Roslyn.Navigation;

/// <summary>A symbol's documentation comment, as plain text.</summary>
internal sealed class Documentation(XElement? root)
{
    public string Summary => Text(root?.Descendants("summary").FirstOrDefault());

    public static Documentation Of(ISymbol symbol)
    {
        try
        {
            return new(XElement.Parse($"<doc>{Names.Definition(symbol).GetDocumentationCommentXml()}</doc>"));
        }
        catch (XmlException)
        {
            return new(null);
        }
    }

    public string Parameter(string name) =>
        Text(root?.Descendants("param").FirstOrDefault(element => element.Attribute("name")?.Value == name));

    private static string Text(XElement? element) => element is null ? "" : Names.Excerpt(Flatten(element), int.MaxValue);

    private static string Flatten(XNode node) => node switch
    {
        XText text => text.Value,
        // A reference such as "M:System.String.Split(System.Char)" reads as "Split".
        XElement { IsEmpty: true, FirstAttribute.Value: var name } => name.Split('(', '`')[0].Split('.', ':')[^1],
        XElement element => string.Concat(element.Nodes().Select(Flatten)),
        _ => "",
    };
}
