using System.Text.RegularExpressions;

namespace Flightdeck.Roslyn.Razor;

/// <summary>A name in markup that stands for a component or for one of its parameters.</summary>
internal sealed record MarkupUse(Page Page, TextSpan Span, ISymbol Symbol);

/// <summary>An opening or a closing tag. Parent is the element around it.</summary>
internal sealed record Tag(Group Name, List<Capture> Attributes, bool Closes, Tag? Parent);

/// <summary>The tags of a Razor file. The generator does not say where it found components, so they are looked up here.</summary>
internal sealed class Markup
{
    private const string BindPrefix = "@bind-";

    private static readonly Regex Tags = new(
        """
        @\*[\s\S]*?\*@ | <!--[\s\S]*?--> | <(?<close>/)?(?<name>[A-Za-z][\w.:-]*)
        (?>\s+(?<attribute>[^\s=<>"'/]+)(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]*))?)* \s*(?<empty>/)?
        """,
        RegexOptions.IgnorePatternWhitespace);

    private static readonly HashSet<string> NeverClosed =
        ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];

    private readonly Page page;
    private readonly SemanticModel model;

    public Markup(Page page, SemanticModel model)
    {
        (this.page, this.model) = (page, model);
        Tag? open = null;
        foreach (var match in Tags.Matches(WithoutCode(page)).Where(match => match.Groups["name"].Success))
        {
            var (name, closes) = (match.Groups["name"], match.Groups["close"].Success);
            var opened = closes ? Around(open).FirstOrDefault(tag => tag.Name.Value == name.Value) : null;
            var tag = new Tag(name, match.Groups["attribute"].Captures.ToList(), closes, opened is null ? open : opened.Parent);
            All.Add(tag);
            open = closes || match.Groups["empty"].Success || NeverClosed.Contains(name.Value) ? tag.Parent : tag;
        }
    }

    public List<Tag> All { get; } = [];

    /// <summary>An offset of the generated code at which the file's using directives and its namespace apply.</summary>
    private int Inside => page.Class?.OpenBraceToken.Span.End ?? 0;

    public static bool IsComponent(INamedTypeSymbol type) =>
        type is { TypeKind: TypeKind.Class, IsAbstract: false } && type.AllInterfaces.Any(face => face.Name == "IComponent");

    public static bool IsParameter(ISymbol member) =>
        member is IPropertySymbol && member.GetAttributes().Any(each => each.AttributeClass?.Name == "ParameterAttribute");

    public static bool IsContent(IPropertySymbol parameter) => parameter.Type.Name == "RenderFragment";

    public static IEnumerable<IPropertySymbol> ParametersOf(INamedTypeSymbol? component) => component is null
        ? []
        : component.GetMembers().OfType<IPropertySymbol>().Where(IsParameter).Concat(ParametersOf(component.BaseType));

    /// <summary>Where the markup of a solution names a component or a parameter.</summary>
    public static async Task<List<MarkupUse>> UsesOf(Snapshot snapshot, ISymbol symbol, CancellationToken cancel)
    {
        List<MarkupUse> uses = [];
        var isNamedThere = IsParameter(symbol) || (symbol is INamedTypeSymbol type && IsComponent(type));
        foreach (var project in snapshot.Solution.Projects.Where(_ => isNamedThere))
        {
            foreach (var document in await Pages.In(project, cancel))
            {
                if (snapshot.PageOf(await document.GetSyntaxTreeAsync(cancel)) is { } page
                    && page.Text.ToString().Contains(symbol.Name, StringComparison.Ordinal))
                {
                    var all = new Markup(page, await Binding.Quick(document, cancel)).Uses();
                    uses.AddRange(all.Where(use => Names.Key(use.Symbol) == Names.Key(symbol)));
                }
            }
        }
        return [.. uses.DistinctBy(use => (use.Page.File, use.Span))];
    }

    public IEnumerable<MarkupUse> Uses()
    {
        foreach (var tag in All)
        {
            var symbol = SymbolOf(tag);
            if (symbol is not null)
            {
                yield return new(page, new(tag.Name.Index + tag.Name.Length - symbol.Name.Length, symbol.Name.Length), symbol);
            }
            foreach (var attribute in tag.Attributes)
            {
                var skipped = attribute.Value.StartsWith(BindPrefix, StringComparison.Ordinal) ? BindPrefix.Length : 0;
                var name = attribute.Value[skipped..].Split(':')[0];
                if (ParametersOf(symbol as INamedTypeSymbol).FirstOrDefault(each => each.Name == name) is { } parameter)
                {
                    yield return new(page, new(attribute.Index + skipped, name.Length), parameter);
                }
            }
        }
    }

    /// <summary>The component that a tag names, or the parameter of the component around it that it fills.</summary>
    public ISymbol? SymbolOf(Tag? tag)
    {
        if (tag is null || !page.IsComponent)
        {
            return null;
        }
        var content = ParametersOf(Component(tag.Parent?.Name.Value ?? ""))
            .FirstOrDefault(parameter => IsContent(parameter) && parameter.Name == tag.Name.Value);
        return content ?? (ISymbol?)Component(tag.Name.Value);
    }

    /// <summary>The components that the file can name without a namespace.</summary>
    public IEnumerable<INamedTypeSymbol> Components() =>
        page.IsComponent ? model.LookupNamespacesAndTypes(Inside).OfType<INamedTypeSymbol>().Where(IsComponent) : [];

    private static IEnumerable<Tag> Around(Tag? tag)
    {
        for (; tag is not null; tag = tag.Parent)
        {
            yield return tag;
        }
    }

    /// <summary>The file's text, in which the C# has lost the characters that mean something in a tag.</summary>
    private static string WithoutCode(Page page)
    {
        var letters = page.Text.ToString().ToCharArray();
        foreach (var at in page.Pieces.SelectMany(piece => Enumerable.Range(piece.Source.Start, piece.Source.Length)))
        {
            letters[at] = letters[at] is '<' or '>' or '"' or '\'' or '/' or '=' ? '_' : letters[at];
        }
        return new(letters);
    }

    private INamedTypeSymbol? Component(string name)
    {
        IEnumerable<ISymbol> found = [];
        foreach (var (part, index) in name.Split('.').Select((part, index) => (part, index)))
        {
            found = index == 0
                ? model.LookupNamespacesAndTypes(Inside, name: part)
                : found.OfType<INamespaceOrTypeSymbol>().SelectMany(container => container.GetMembers(part));
        }
        return found.OfType<INamedTypeSymbol>().FirstOrDefault(IsComponent);
    }
}
