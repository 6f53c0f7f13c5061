using System.Text.RegularExpressions;

namespace Flightdeck.Roslyn.Razor;

/// <summary>Carries changes of generated code back into its Razor file.</summary>
internal static class PageEdits
{
    private static readonly Regex Header = new(@"\A(?:\s*@(?:page|using|namespace)\b.*\n)*");

    /// <summary>
    /// The changes to what was written, and a directive for each new using. The other changes are left out, as the
    /// generator will write that code anew.
    /// </summary>
    public static List<TextChange> Of(Page page, IEnumerable<TextChange> changes, SyntaxNode after) =>
    [
        .. UsingsOf(after).Except(UsingsOf(page.Tree.GetRoot())).Where(_ => UsingsOf(after).Count > UsingsOf(page.Tree.GetRoot()).Count)
            .Select(name => Import(page.Text, name)),
        .. from change in changes
           let span = page.ToSource(change.Span)
           where span is not null && !Regex.IsMatch(change.NewText!, @"(?m)^\s*using [\w.]+;")
           select new TextChange(span.Value, Outdent(change.NewText!)),
    ];

    public static TextChange Import(SourceText text, string name) =>
        new(new(Header.Match(text.ToString()).Length, 0), $"@using {name}\n");

    /// <summary>A member lies one level deeper in the generated namespace than in a code block.</summary>
    public static string Outdent(string code) => Regex.Replace(code, @"\n(    |\t)", "\n");

    private static List<string> UsingsOf(SyntaxNode root) =>
    [
        .. root.DescendantNodes(node => node is CompilationUnitSyntax or BaseNamespaceDeclarationSyntax)
            .OfType<UsingDirectiveSyntax>()
            .Select(directive => directive.NamespaceOrType.ToString()),
    ];
}
