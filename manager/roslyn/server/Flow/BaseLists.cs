using System.Runtime.CompilerServices;
using Flightdeck.Roslyn.Live;

namespace Flightdeck.Roslyn.Flow;

/// <summary>An index of the base types that each type of a solution names, built from syntax alone.</summary>
internal sealed class BaseLists
{
    private static readonly ConditionalWeakTable<SyntaxTree, List<(string Base, TypeDeclarationSyntax Type)>> OfTree = [];
    private static readonly ConditionalWeakTable<Solution, BaseLists> OfSolution = [];

    private readonly ILookup<string, TypeDeclarationSyntax> derived;

    // While the solution loads, a search for a name parses only the files that mention that name.
    private readonly List<Document> unparsed;

    private BaseLists(Solution solution)
    {
        var documents = solution.Projects.SelectMany(project => project.Documents)
            .ToLookup(document => document.TryGetSyntaxTree(out _));
        derived = documents[true].SelectMany(In).ToLookup(pair => pair.Base, pair => pair.Type);
        unparsed = [.. documents[false]];
    }

    public static BaseLists Of(Solution solution) => OfSolution.GetValue(solution, key => new(key));

    /// <summary>Reads the lists again, now that every file has been parsed.</summary>
    public static void Complete(Solution solution) => OfSolution.AddOrUpdate(solution, new(solution));

    /// <summary>The types that may derive from one of this name, directly or not.</summary>
    public IEnumerable<TypeDeclarationSyntax> Descendants(string name)
    {
        HashSet<string> seen = [name];
        for (Queue<string> names = new([name]); names.TryDequeue(out var next);)
        {
            var late = unparsed.Where(document => DocumentEdits.TextOf(document).ToString().Contains(next.Split(' ')[^1])).SelectMany(In);
            foreach (var type in derived[next].Concat(late.Where(pair => pair.Base == next).Select(pair => pair.Type)))
            {
                if (!type.Modifiers.Any(SyntaxKind.SealedKeyword) && seen.Add(type.Identifier.ValueText))
                {
                    names.Enqueue(type.Identifier.ValueText);
                }
                yield return type;
            }
        }
    }

    // Parsing a text that is in memory never waits.
    private static List<(string Base, TypeDeclarationSyntax Type)> In(Document document) =>
        OfTree.GetValue(document.GetSyntaxTreeAsync().GetAwaiter().GetResult()!, Read);

    private static List<(string, TypeDeclarationSyntax)> Read(SyntaxTree tree) =>
    [
        .. from type in tree.GetRoot().DescendantNodes(HoldsTypes).OfType<TypeDeclarationSyntax>()
           from listed in type.BaseList?.Types ?? []
           from name in NamesOf(LastName(listed.Type))
           select (name, type),
    ];

    private static string[] NamesOf(TypeSyntax listed) =>
        listed is GenericNameSyntax { TypeArgumentList.Arguments: [var message, ..] } generic && Messages.IsHandlerName(generic.Identifier.ValueText)
            ? [generic.Identifier.ValueText, Messages.HandlersOf(LastName(message).GetFirstToken().ValueText)]
            : [listed.GetFirstToken().ValueText];

    private static bool HoldsTypes(SyntaxNode node) =>
        node is CompilationUnitSyntax or BaseNamespaceDeclarationSyntax or TypeDeclarationSyntax;

    private static TypeSyntax LastName(TypeSyntax type) =>
        (type as QualifiedNameSyntax)?.Right ?? (type as AliasQualifiedNameSyntax)?.Name ?? type;
}
