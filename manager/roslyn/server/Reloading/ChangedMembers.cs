namespace Flightdeck.Roslyn.Reloading;

/// <summary>Names the members whose code differs between two versions of a file.</summary>
internal static class ChangedMembers
{
    public static IEnumerable<string> Between(SyntaxNode? old, SyntaxNode? now)
    {
        var (before, after) = (Members(old), Members(now));
        return before.Concat(after).Select(group => group.Key).Distinct().Where(name =>
            before[name].Count() != after[name].Count()
            || !before[name].Zip(after[name], (left, right) => SyntaxFactory.AreEquivalent(left, right)).All(same => same));
    }

    /// <summary>
    /// Gives the names of a file's new types and members, or null if its declarations differ in any way that other files
    /// could notice without naming one of those.
    /// </summary>
    public static List<string>? OnlyAdded(SyntaxNode? old, SyntaxNode now)
    {
        static SyntaxNode Without(SyntaxNode root, IEnumerable<SyntaxNode> nodes) => root.RemoveNodes(
            nodes.Concat(Declared(root).OfType<UsingDirectiveSyntax>().Where(line => line.GlobalKeyword == default)),
            SyntaxRemoveOptions.KeepNoTrivia)!;

        var known = Declared(old).OfType<MemberDeclarationSyntax>().Select(PathOf).ToHashSet();
        var added = Declared(now).OfType<MemberDeclarationSyntax>()
            .Where(member => member is not BaseNamespaceDeclarationSyntax && !known.Contains(PathOf(member))).ToList();
        var names = added.ConvertAll(member => member.Modifiers.Any(SyntaxKind.RequiredKeyword) ? "" : NameOf(member) ?? "");
        var rest = Without(now, added);
        var isSame = old is null
            ? Declared(rest).All(node => node is BaseNamespaceDeclarationSyntax or NameSyntax)
            : Without(old, []).IsEquivalentTo(rest, topLevel: true);
        return isSame && names.All(SyntaxFacts.IsValidIdentifier) ? names : null;
    }

    private static IEnumerable<SyntaxNode> Declared(SyntaxNode? root) =>
        root?.DescendantNodes(node => node is CompilationUnitSyntax or BaseNamespaceDeclarationSyntax or BaseTypeDeclarationSyntax) ?? [];

    private static ILookup<string, MemberDeclarationSyntax> Members(SyntaxNode? root) => Declared(root).OfType<MemberDeclarationSyntax>()
        .Where(member => member is not (BaseNamespaceDeclarationSyntax or BaseTypeDeclarationSyntax)).ToLookup(PathOf);

    private static string PathOf(MemberDeclarationSyntax member) =>
        string.Join('.', member.AncestorsAndSelf().Reverse().Select(NameOf).OfType<string>());

    private static string? NameOf(SyntaxNode node) => node switch
    {
        GlobalStatementSyntax => "Program.Main",
        BaseNamespaceDeclarationSyntax space => space.Name.ToString(),
        BaseFieldDeclarationSyntax field => field.Declaration.Variables[0].Identifier.Text,
        IndexerDeclarationSyntax => "this[]",
        OperatorDeclarationSyntax operation => "operator " + operation.OperatorToken.Text,
        ConversionOperatorDeclarationSyntax conversion => "operator " + conversion.Type,
        MemberDeclarationSyntax => node.ChildTokens().Where(token => token.IsKind(SyntaxKind.IdentifierToken))
            .Select(token => token.Text).FirstOrDefault(),
        _ => null,
    };
}
