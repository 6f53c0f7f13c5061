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

    private static ILookup<string, MemberDeclarationSyntax> Members(SyntaxNode? root) =>
        (root?.DescendantNodes(node => node is CompilationUnitSyntax or BaseNamespaceDeclarationSyntax or BaseTypeDeclarationSyntax) ?? [])
        .OfType<MemberDeclarationSyntax>()
        .Where(member => member is not (BaseNamespaceDeclarationSyntax or BaseTypeDeclarationSyntax))
        .ToLookup(member => string.Join('.', member.AncestorsAndSelf().Reverse().Select(NameOf).OfType<string>()));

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
