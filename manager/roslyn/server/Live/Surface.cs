namespace Flightdeck.Roslyn.Live;

/// <summary>The part of a file that other files can see: its declarations, without their bodies.</summary>
internal static class Surface
{
    /// <summary>Stands for every name, as every text contains it.</summary>
    private const string Everything = "";

    /// <summary>The names whose declarations differ between two versions of a file. Either may be missing.</summary>
    public static IEnumerable<string> ChangedNames(SyntaxNode? before, SyntaxNode? after)
    {
        var difference = Declarations(before);
        difference.SymmetricExceptWith(Declarations(after));
        return difference.Select(declaration => declaration.Name);
    }

    private static HashSet<(string Name, int Hash)> Declarations(SyntaxNode? root)
    {
        HashSet<(string, int)> found = [];
        if (root is CompilationUnitSyntax unit)
        {
            found.UnionWith(unit.Usings.Where(directive => directive.GlobalKeyword != default).Concat<SyntaxNode>(unit.AttributeLists)
                .Select(node => (Everything, Hash(node, 0))));
            Collect(unit, 0, found);
        }
        return found;
    }

    // A declaration's hash takes in those of all that encloses it, since a using or a base type can change what it means.
    private static void Collect(SyntaxNode node, int outer, HashSet<(string, int)> found)
    {
        var hash = Hash(node, outer);
        found.UnionWith(NamesOf(node).Select(name => (name, hash)));
        foreach (var member in node.ChildNodes().Where(child => child is MemberDeclarationSyntax and not GlobalStatementSyntax))
        {
            Collect(member, hash, found);
        }
    }

    private static int Hash(SyntaxNode declaration, int outer) =>
        declaration.DescendantTokens(node => node == declaration || !IsHidden(node)).Aggregate(outer, (hash, token) => HashCode.Combine(hash, token.Text));

    private static bool IsHidden(SyntaxNode node) => node switch
    {
        EqualsValueClauseSyntax { Parent.Parent.Parent: FieldDeclarationSyntax field } => !field.Modifiers.Any(SyntaxKind.ConstKeyword),
        EqualsValueClauseSyntax => node.Parent is PropertyDeclarationSyntax,
        _ => node is MemberDeclarationSyntax or BlockSyntax or ArrowExpressionClauseSyntax or ConstructorInitializerSyntax,
    };

    private static IEnumerable<string> NamesOf(SyntaxNode node) => node switch
    {
        BaseNamespaceDeclarationSyntax space => [space.Name.GetLastToken().ValueText],
        BaseTypeDeclarationSyntax type => [type.Identifier.ValueText],
        DelegateDeclarationSyntax type => [type.Identifier.ValueText],
        EnumMemberDeclarationSyntax member => [member.Identifier.ValueText],
        BaseFieldDeclarationSyntax field => field.Declaration.Variables.Select(variable => variable.Identifier.ValueText),
        MethodDeclarationSyntax method => [method.Identifier.ValueText, .. Contract(node)],
        PropertyDeclarationSyntax property => [property.Identifier.ValueText, .. Contract(node)],
        EventDeclarationSyntax member => [member.Identifier.ValueText, .. Contract(node)],
        BaseMethodDeclarationSyntax or IndexerDeclarationSyntax when node.Parent is { } type => NamesOf(type),
        _ => [],
    };

    /// <summary>A member that others must implement concerns whoever names its type.</summary>
    private static IEnumerable<string> Contract(SyntaxNode member) =>
        member.Parent is InterfaceDeclarationSyntax || ((MemberDeclarationSyntax)member).Modifiers.Any(SyntaxKind.AbstractKeyword) ? NamesOf(member.Parent!) : [];
}
