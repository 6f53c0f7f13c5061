using Flightdeck.Roslyn.Structure;

namespace Flightdeck.Roslyn.Changes;

/// <summary>
/// Says which types the compared members of one version use, as the solution map counts uses. Binding is what takes the
/// time, so it binds only the members whose names have changed, and the names that could stand for a type in question.
/// </summary>
internal sealed class TypeUses(List<Member> members, Func<TypeKey, TypeKey> keyNow, CancellationToken cancel)
{
    private readonly ILookup<TypeKey, Member> byType = members.Where(member => member.Model == member.File.Model && member.File.Page is null)
        .ToLookup(member => keyNow(KeyOf(member)));

    public static TypeKey KeyOf(Member member) =>
        new(member.File.Document.Project.FilePath!, Comparison.Outermost(member.Symbol).ToDisplayString());

    /// <summary>The uses that the other version may lack. Suspect are the members to read whatever their names are.</summary>
    public IEnumerable<(TypeKey From, TypeKey To, INamedTypeSymbol Type)> Candidates(Func<Member, bool> isSuspect) =>
        from type in byType
        from member in type
        where member.Other is not { } other || other.Model != other.File.Model || isSuspect(member) || HasMoreNames(member, other)
        from use in Read(member, _ => true)
        where use.Key != type.Key
        select (type.Key, use.Key, use.Type);

    /// <summary>Whether one type uses another, given as a symbol of either version.</summary>
    public bool Uses(TypeKey from, TypeKey to, INamedTypeSymbol type)
    {
        var aliases = byType[from].Select(member => member.File.Root).Distinct()
            .SelectMany(root => root.DescendantNodes(node => node is CompilationUnitSyntax or BaseNamespaceDeclarationSyntax))
            .OfType<UsingDirectiveSyntax>().Select(directive => directive.Alias?.Name.Identifier.ValueText);
        HashSet<string?> names = [.. NamesIn(type), .. byType[to].Select(member => member.Name), .. aliases];
        bool MayName(SyntaxToken token) =>
            token.IsKind(SyntaxKind.NewKeyword) || names.Contains(token.ValueText) || names.Contains(token.ValueText + "Attribute");
        return byType[from].Any(member => Read(member, MayName).Any(use => use.Key == to));
    }

    private static IEnumerable<string> NamesIn(INamedTypeSymbol type) =>
        type.GetMembers().Select(member => member.Name).Concat(type.GetTypeMembers().SelectMany(NamesIn)).Append(type.Name);

    private static IEnumerable<SyntaxToken> NameTokens(Member member) => member.Anatomy.Header.Concat(member.Anatomy.Body).Where(token =>
        token.Parent is SimpleNameSyntax and not IdentifierNameSyntax { IsVar: true }
        || token.Parent is ImplicitObjectCreationExpressionSyntax creation && token == creation.NewKeyword);

    /// <summary>Whether a member has any name, on its receiver, that its other version does not have in the same order.</summary>
    private static bool HasMoreNames(Member member, Member other)
    {
        static (string, string?) Spelling(SyntaxToken name) => (name.Text,
            name.Parent!.Parent is MemberAccessExpressionSyntax access && access.Name == name.Parent ? access.Expression.GetLastToken().Text : null);
        if (member.Text == other.Text)
        {
            return false;
        }
        var theirs = NameTokens(other).Select(Spelling).ToList();
        var next = 0;
        return NameTokens(member).Select(Spelling).Any(name => (next = theirs.IndexOf(name, next) + 1) == 0);
    }

    private IEnumerable<(TypeKey Key, INamedTypeSymbol Type)> Read(Member member, Func<SyntaxToken, bool> wanted)
    {
        var snapshot = member.File.Snapshot;
        foreach (var token in NameTokens(member).Where(wanted))
        {
            var info = Binding.OfName(member.Model, token.Parent!, cancel);
            if ((info.Symbol ?? info.CandidateSymbols.FirstOrDefault()) is { } symbol
                && symbol is INamedTypeSymbol or ((IMethodSymbol or IPropertySymbol or IFieldSymbol or IEventSymbol) and { ContainingType: not null })
                && Comparison.Outermost(symbol) is { IsAnonymousType: false, IsTupleType: false } type
                && snapshot.DeclarationOf(type) is { } at && snapshot.Solution.GetDocument(at.SourceTree) is { } home)
            {
                yield return (keyNow(new(home.Project.FilePath!, type.ToDisplayString())), type);
            }
        }
    }
}
