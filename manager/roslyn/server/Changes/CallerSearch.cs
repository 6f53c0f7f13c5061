using System.Collections.Concurrent;
using Flightdeck.Roslyn.Flow;
using Flightdeck.Roslyn.Live;
using Flightdeck.Roslyn.Navigation;

namespace Flightdeck.Roslyn.Changes;

/// <summary>
/// Finds the callers of many members in one pass over the solution. Where the solution map knows which types a document
/// uses, a document that uses none of the members' types is not bound. For a type or a field, every use counts.
/// </summary>
internal sealed class CallerSearch
{
    // Past this many names, walking a document's tokens is quicker than searching its text for each.
    private const int MostSearched = 32;

    private readonly Snapshot snapshot;
    private readonly KnownFacts? facts;
    private readonly List<Member> members;
    private readonly ILookup<(string?, int, string), Member> wanted;
    private readonly HashSet<string> names, owners;
    private readonly bool seeksConstructors;
    private readonly ConcurrentBag<(Member Member, CallSite Site)> found = [];

    /// <summary>Facts are those of the snapshot's version, or null.</summary>
    public CallerSearch(Snapshot snapshot, KnownFacts? facts, IEnumerable<Member> members)
    {
        (this.snapshot, this.facts, this.members) = (snapshot, facts, [.. members.Where(member => member.Node is not CompilationUnitSyntax)]);
        var ways = this.members.Where(member => IsCalledByName(member.Symbol))
            .SelectMany(member => WaysTo(member).Select(way => (Way: way, Member: member))).ToList();
        wanted = ways.ToLookup(each => KeyOf(each.Way), each => each.Member);
        names = [.. ways.Select(each => Names.Own(each.Way)).Where(name => name != "")];
        names.UnionWith([.. names.Where(name => name.EndsWith("Attribute", StringComparison.Ordinal)).Select(name => name[..^"Attribute".Length])]);
        owners = [.. ways.Select(each => Comparison.Outermost(each.Way).ToDisplayString())];
        seeksConstructors = ways.Exists(each => each.Way is IMethodSymbol { MethodKind: MethodKind.Constructor });
    }

    /// <summary>Of the code that #if switches off, it searches only those of the compared members that lie there.</summary>
    public async Task<ILookup<Member, CallSite>> Run(List<Member> compared, CancellationToken cancel)
    {
        foreach (var holder in compared.Where(member => member.Model != member.File.Model))
        {
            foreach (var token in holder.Anatomy.Header.Concat(holder.Anatomy.Body).Where(MayCall))
            {
                CalledAt(token, holder.Model, cancel).ForEach(member =>
                    found.Add((member, new(token.GetLocation(), holder.Symbol, Names.Full(holder.Symbol), holder.Label))));
            }
        }
        await Parallel.ForEachAsync(await Documents(cancel), cancel, Search);
        foreach (var member in members)
        {
            if (!IsCalledByName(member.Symbol))
            {
                (await Calls.Of(snapshot, member.Symbol, cancel)).ForEach(site => found.Add((member, site)));
                continue;
            }
            foreach (var sending in await Messages.Sendings(snapshot, member.Symbol, cancel))
            {
                found.Add((member, await Calls.HolderOf(snapshot, sending, cancel)));
            }
        }
        return found.OrderBy(each => each.Site.At.SourceTree!.FilePath, StringComparer.Ordinal)
            .ThenBy(each => each.Site.At.SourceSpan.Start).ToLookup(each => each.Member, each => each.Site);
    }

    public static List<Caller> Describe(Snapshot snapshot, IEnumerable<CallSite> sites) =>
    [
        .. from site in sites.Where(site => site.Caller != "").DistinctBy(site => (site.Caller, site.Label, site.Holder?.ToDisplayString()))
           orderby Comparison.IsOfTests(snapshot, snapshot.Solution.GetDocument(site.At.SourceTree))
           let at = Reference.At(snapshot, site.At, "", "")
           select new Caller(site.Caller, site.Label, at.File, at.Line, at.Column),
    ];

    // Only a collection's Add is called by an initializer, and a Count that a range reads is not worth a search of everything.
    private static bool IsCalledByName(ISymbol symbol) => NamedUses.AreAll(symbol)
        || symbol is INamedTypeSymbol or IFieldSymbol or IPropertySymbol { Name: "Count" or "Length" }
            or IMethodSymbol { MethodKind: MethodKind.Constructor or MethodKind.StaticConstructor or MethodKind.Destructor }
        || symbol.Name == "Add" && !symbol.IsStatic
            && !symbol.ContainingType.AllInterfaces.Any(face => face.SpecialType == SpecialType.System_Collections_IEnumerable);

    private static IEnumerable<ISymbol> WaysTo(Member member) => member.Symbol is INamedTypeSymbol type
        ? [type, .. type.InstanceConstructors]
        : Calls.WaysToReach(Names.Definition(member.Symbol));

    // A declaration is in the same place in every compilation that has its file.
    private static (string?, int, string) KeyOf(ISymbol symbol) => Names.Definition(symbol).Locations.FirstOrDefault() is { IsInSource: true } at
        ? (at.SourceTree.FilePath, at.SourceSpan.Start, Names.Definition(symbol).Name)
        : default;

    private async Task<List<Document>> Documents(CancellationToken cancel)
    {
        var solution = snapshot.Solution;
        var graph = solution.GetProjectDependencyGraph();
        var homes = wanted.Select(group => group.Key.Item1).Distinct()
            .SelectMany(file => solution.GetDocumentIdsWithFilePath(file)).Select(id => id.ProjectId)
            .Union(members.Select(member => member.File.Document.Project.Id)).ToList();
        List<Document> documents = [];
        foreach (var project in homes.SelectMany(graph.GetProjectsThatTransitivelyDependOnThisProject).Union(homes).Select(id => solution.GetProject(id)!))
        {
            documents.AddRange(project.Documents.Union(await Razor.Pages.In(project, cancel)));
        }
        return names.Count == 0 ? [] : documents;
    }

    private async ValueTask Search(Document document, CancellationToken cancel)
    {
        var isMain = snapshot.OtherFrameworkOf(document.Project) == "";
        if (isMain && facts is not null && facts.Has(document.Id) && await facts.Of(document.Id, cancel) is { Types.Count: > 0 } known
            && !known.Types.Exists(type => owners.Contains(type.Key.Name))
            && !known.Dependencies.Exists(dependency => owners.Contains(dependency.To.Name)))
        {
            return;
        }
        var text = DocumentEdits.TextOf(document).ToString();
        var mayName = names.Count > MostSearched || names.Any(text.Contains) || seeksConstructors && text.Contains("new");
        if (!mayName || !isMain && !text.Contains("#if"))
        {
            return;
        }
        SemanticModel? model = null;
        foreach (var token in (await document.GetSyntaxRootAsync(cancel))!.DescendantTokens().Where(MayCall))
        {
            model ??= await Binding.Quick(document, cancel);
            foreach (var member in CalledAt(token, model, cancel))
            {
                found.Add((member, await Calls.HolderOf(snapshot, token.GetLocation(), cancel)));
            }
        }
    }

    private bool MayCall(SyntaxToken token) => token.Kind() switch
    {
        SyntaxKind.IdentifierToken => token.Parent is SimpleNameSyntax && names.Contains(token.ValueText),
        SyntaxKind.NewKeyword => seeksConstructors && token.Parent is ImplicitObjectCreationExpressionSyntax,
        SyntaxKind.BaseKeyword or SyntaxKind.ThisKeyword => seeksConstructors && token.Parent is ConstructorInitializerSyntax,
        _ => false,
    };

    private List<Member> CalledAt(SyntaxToken token, SemanticModel model, CancellationToken cancel)
    {
        var node = token.Parent!;
        if (!Reference.IsShown(snapshot, token.GetLocation()) || !Calls.IsCode(token.GetLocation()) || IsAnotherTypesOwn(node, model, cancel))
        {
            return [];
        }
        var whole = node.Parent is QualifiedNameSyntax qualified && qualified.Right == node ? qualified : node;
        SymbolInfo[] infos = (whole.Parent is ObjectCreationExpressionSyntax or PrimaryConstructorBaseTypeSyntax)
            ? [model.GetSymbolInfo(node, cancel), model.GetSymbolInfo(whole.Parent, cancel)]
            : [Binding.OfName(model, node, cancel)];
        return [.. infos.SelectMany(info => info.CandidateSymbols.Prepend(info.Symbol)).OfType<ISymbol>()
            .SelectMany(symbol => wanted[KeyOf(symbol)]).Distinct()];
    }

    /// <summary>Whether a call without a receiver is to a method of its own type, which is not one of those sought. That needs no binding.</summary>
    private bool IsAnotherTypesOwn(SyntaxNode node, SemanticModel model, CancellationToken cancel) =>
        node is SimpleNameSyntax { Parent: InvocationExpressionSyntax } name
        && name.FirstAncestorOrSelf<TypeDeclarationSyntax>() is { } declaration
        && model.GetDeclaredSymbol(declaration, cancel) is { BaseType.SpecialType: SpecialType.System_Object } type
        && type.GetMembers(name.Identifier.ValueText) is [IMethodSymbol, ..] own && !own.Any(method => wanted.Contains(KeyOf(method)));
}
