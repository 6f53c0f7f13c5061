namespace Flightdeck.Roslyn.Live;

/// <summary>The part of a file that other files can see: its declarations, without their bodies.</summary>
internal static class Surface
{
    /// <summary>Stands for every name. It is the empty string, which every text contains.</summary>
    public const string Everything = "";

    /// <summary>Stands for a change that code can depend on without naming it. No text contains it.</summary>
    public const string Unnamed = "\0unnamed";

    // The members that foreach, await, using, deconstruction, initializers, ranges and queries call implicitly.
    private static readonly HashSet<string> Patterns =
    [
        "GetEnumerator", "GetAsyncEnumerator", "MoveNext", "MoveNextAsync", "Current", "GetAwaiter", "GetResult",
        "IsCompleted",
        "Dispose", "DisposeAsync", "Deconstruct", "Add", "Count", "Length", "Slice", "GetPinnableReference",
        "Select", "SelectMany", "Where", "Join", "GroupJoin", "GroupBy", "OrderBy", "ThenBy", "Cast",
    ];

    private sealed record Declaration(string Name, int Hash, string Type, bool IsUsedUnnamed);

    /// <summary>The names whose declarations differ between two versions of a file. Either may be missing.</summary>
    public static IEnumerable<string> ChangedNames(SyntaxNode? before, SyntaxNode? after)
    {
        var difference = Declarations(before);
        var oldTypes = difference.Select(declaration => declaration.Type).ToHashSet();
        difference.SymmetricExceptWith(Declarations(after));
        // Existing code cannot be using a new type without naming it, so only the old types count here.
        var unnamed = difference.Any(declaration => declaration.IsUsedUnnamed && oldTypes.Contains(declaration.Type));
        return difference.Select(declaration => declaration.Name).Concat(unnamed ? [Unnamed] : []);
    }

    private static HashSet<Declaration> Declarations(SyntaxNode? root)
    {
        HashSet<Declaration> found = [];
        if (root is CompilationUnitSyntax unit)
        {
            var global = unit.Usings.Where(directive => directive.GlobalKeyword != default)
                .Concat<SyntaxNode>(unit.AttributeLists);
            found.UnionWith(global.Select(node => new Declaration(Everything, Hash(node, 0), "", false)));
            Collect(unit, 0, found);
        }
        return found;
    }

    // A declaration's hash includes the hashes of everything that encloses it, because a using directive or a base type
    // can change what the declaration means.
    private static void Collect(SyntaxNode node, int outer, HashSet<Declaration> found)
    {
        var hash = Hash(node, outer);
        var type = node.AncestorsAndSelf()
            .FirstOrDefault(each => each is BaseTypeDeclarationSyntax or DelegateDeclarationSyntax);
        var typeName = type is null ? "" : NamesOf(type).First();
        // A declaration is listed under the type's own name if it is the type's header, a constructor, an operator, or a
        // member that others must implement or set.
        found.UnionWith(
            NamesOf(node).Select(name =>
                new Declaration(name, hash, typeName, name == typeName || Patterns.Contains(name))));
        foreach (var member in node.ChildNodes()
            .Where(child => child is MemberDeclarationSyntax and not GlobalStatementSyntax))
        {
            Collect(member, hash, found);
        }
    }

    private static int Hash(SyntaxNode declaration, int outer) =>
        declaration.DescendantTokens(node => node == declaration || !IsHidden(node))
            .Aggregate(outer, (hash, token) => HashCode.Combine(hash, token.Text));

    private static bool IsHidden(SyntaxNode node) => node switch
    {
        EqualsValueClauseSyntax { Parent.Parent.Parent: FieldDeclarationSyntax field } =>
            !field.Modifiers.Any(SyntaxKind.ConstKeyword),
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

    /// <summary>A member that others must implement or set affects all code that names the member's type.</summary>
    private static IEnumerable<string> Contract(SyntaxNode member) =>
        member.Parent is InterfaceDeclarationSyntax || ((MemberDeclarationSyntax)member).Modifiers.Any(IsDemand)
            ? NamesOf(member.Parent!)
            : [];

    private static bool IsDemand(SyntaxToken modifier) =>
        modifier.Kind() is SyntaxKind.AbstractKeyword or SyntaxKind.RequiredKeyword;
}
