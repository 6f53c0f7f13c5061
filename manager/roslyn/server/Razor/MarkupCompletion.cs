using System.Collections.Immutable;
using Microsoft.CodeAnalysis.Completion;
using Microsoft.CodeAnalysis.Tags;

namespace Flightdeck.Roslyn.Razor;

/// <summary>What can be typed in a tag: components, their parameters, and Razor's own attributes.</summary>
internal static class MarkupCompletion
{
    /// <summary>The property of an item that holds its text, in which <see cref="Cursor"/> marks the cursor's place.</summary>
    public const string Insertion = "Flightdeck.Insertion";
    public const string Description = "Flightdeck.Description";
    public const char Cursor = '\u0001';

    private static readonly string[] ComponentDirectives =
    [
        "attribute", "code", "implements", "inherits", "inject", "layout", "namespace", "page", "rendermode", "typeparam",
        "using",
    ];

    private static readonly string[] ViewDirectives =
        ["addTagHelper", "attribute", "functions", "implements", "inherits", "inject", "model", "page", "section", "using"];

    private static readonly string[] ElementAttributes = ["@attributes", "@bind", "@bind:after", "@bind:event", "@key", "@ref"];

    public static IEnumerable<CompletionItem> Directives(Page page) =>
        (page.IsComponent ? ComponentDirectives : ViewDirectives).Select(name => Item(name, name, WellKnownTags.Keyword));

    /// <summary>The items for the word that starts at an offset, or null if that is no name of a tag or an attribute.</summary>
    public static List<CompletionItem>? At(Page page, SemanticModel model, int word)
    {
        var markup = new Markup(page, model);
        bool Holds(System.Text.RegularExpressions.Capture name) => name.Index <= word && word < name.Index + name.Length;
        foreach (var tag in markup.All)
        {
            if (tag.Name.Index == word)
            {
                return tag.Closes && tag.Parent is { Name.Value: var open }
                    ? [Item(open, open, WellKnownTags.Keyword)]
                    : [.. Tags(markup, tag)];
            }
            if (tag.Attributes.Find(Holds) is { } attribute)
            {
                // The editor's word starts after an @ or a hyphen, so only the rest of a name is offered.
                var typed = attribute.Value[..(word - attribute.Index)];
                var hasValue = page.Text.ToString().AsSpan(attribute.Index + attribute.Length).StartsWith("=");
                var given = tag.Attributes.Where(other => other != attribute).Select(other => other.Value).ToHashSet();
                return
                [
                    .. from each in Attributes(page, model, markup.SymbolOf(tag) as INamedTypeSymbol)
                       where each.Name.StartsWith(typed, StringComparison.Ordinal) && !given.Contains(each.Name)
                       let rest = each.Name[typed.Length..]
                       select Item(rest, hasValue ? rest : $"{rest}=\"{Cursor}\"", WellKnownTags.Property, each.Symbol),
                ];
            }
        }
        return null;
    }

    private static IEnumerable<CompletionItem> Tags(Markup markup, Tag tag) =>
    [
        .. Markup.ParametersOf(markup.SymbolOf(tag.Parent) as INamedTypeSymbol).Where(Markup.IsContent)
            .Select(content => Item(content.Name, content.Name, WellKnownTags.Property, content)),
        .. markup.Components().Where(type => type.Name != "_Imports").OrderBy(type => type.Name, StringComparer.Ordinal)
            .Select(type => Item(type.Name, type.Name, WellKnownTags.Class, type)),
    ];

    private static IEnumerable<(string Name, ISymbol? Symbol)> Attributes(
        Page page, SemanticModel model, INamedTypeSymbol? component)
    {
        var parameters = Markup.ParametersOf(component).ToList();
        var events = model.Compilation.GetTypeByMetadataName("Microsoft.AspNetCore.Components.Web.EventHandlers")?.GetAttributes()
            .Select(handler => "@" + handler.ConstructorArguments.FirstOrDefault().Value) ?? [];
        string[] own = !page.IsComponent ? [] : component is null ? [.. ElementAttributes, .. events] : ["@key", "@ref", "@rendermode"];
        return
        [
            .. parameters.Select(parameter => (parameter.Name, (ISymbol?)parameter)),
            .. parameters.Where(parameter => parameters.Exists(other => other.Name == parameter.Name + "Changed"))
                .Select(parameter => ("@bind-" + parameter.Name, (ISymbol?)parameter)),
            .. own.Select(name => (name, (ISymbol?)null)),
        ];
    }

    private static CompletionItem Item(string label, string insertion, string kind, ISymbol? symbol = null)
    {
        var description = symbol is null ? "" : $"{Names.Signature(symbol)}\n{Navigation.Documentation.Of(symbol).Summary}";
        var properties = ImmutableDictionary<string, string>.Empty.Add(Insertion, insertion).Add(Description, description);
        return CompletionItem.Create(label, filterText: label.TrimStart('@'), properties: properties, tags: [kind]);
    }
}
