using Flightdeck.Roslyn.Live;

namespace Flightdeck.Roslyn.Navigation;

/// <summary>
/// Finds a member's uses by its name. Callers are looked for at every move of the cursor, and Roslyn's own search would
/// first index the whole solution, which takes every core and tens of megabytes.
/// </summary>
internal static class NamedUses
{
    // The members that foreach, using, await, initializers, deconstruction, ranges, queries and interpolation call implicitly.
    private static readonly HashSet<string> CalledUnnamed =
    [
        "GetEnumerator", "GetAsyncEnumerator", "MoveNext", "MoveNextAsync", "Current", "Dispose", "DisposeAsync",
        "GetAwaiter", "GetResult", "IsCompleted", "Add", "Deconstruct", "GetPinnableReference", "Count", "Length", "Slice",
        "Cast", "Select", "SelectMany", "Where", "Join", "GroupJoin", "GroupBy", "OrderBy", "OrderByDescending", "ThenBy",
        "ThenByDescending", "AppendLiteral", "AppendFormatted",
    ];

    /// <summary>Whether a member can be used only by its name.</summary>
    public static bool AreAll(ISymbol member) =>
        member is IPropertySymbol { IsIndexer: false } or IEventSymbol or IFieldSymbol
            or IMethodSymbol { MethodKind: MethodKind.Ordinary or MethodKind.ExplicitInterfaceImplementation }
        && Names.Own(member) is not "" and var name && !CalledUnnamed.Contains(name);

    /// <summary>The uses of any of some members, which have one name.</summary>
    public static async Task<IEnumerable<Location>> Of(Snapshot snapshot, List<ISymbol> members, CancellationToken cancel)
    {
        var name = Names.Own(members[0]);
        var same = new SameMembers(members);
        string[] spellings = [name, "get_" + name, "set_" + name]; // an extension property can be called by its accessors
        List<Location> uses = [];
        foreach (var document in await CanSee(snapshot.Solution, members, cancel))
        {
            SemanticModel? model = null;
            var text = DocumentEdits.TextOf(document).ToString();
            for (var at = 0; (at = text.IndexOf(name, at, StringComparison.Ordinal)) >= 0; at += name.Length)
            {
                cancel.ThrowIfCancellationRequested();
                var token = (await document.GetSyntaxRootAsync(cancel))!.FindToken(at);
                if (token.Parent is SimpleNameSyntax use && spellings.Contains(token.ValueText) && token.Span.Contains(at)
                    && Binding.OfName(model ??= await Binding.Quick(document, cancel), use, cancel) is var info
                    && info.CandidateSymbols.Prepend(info.Symbol).Any(same.Include))
                {
                    uses.Add(token.GetLocation());
                }
            }
        }
        return uses.DistinctBy(use => (use.SourceTree!.FilePath, use.SourceSpan));
    }

    /// <summary>The documents that can name some members, generated ones included.</summary>
    private static async Task<List<Document>> CanSee(Solution solution, List<ISymbol> members, CancellationToken cancel)
    {
        List<DocumentId> DocumentsOf(ISymbol symbol) =>
        [
            .. symbol.Locations.Select(at => solution.GetDocument(at.SourceTree)).OfType<Document>()
                .SelectMany(document => solution.GetDocumentIdsWithFilePath(document.FilePath).Add(document.Id)),
        ];
        var homes = members.SelectMany(DocumentsOf).Select(id => id.ProjectId).ToHashSet();
        var isPrivate = members.TrueForAll(member => member is { DeclaredAccessibility: Accessibility.Private, ContainingType.Name: not "" });
        var graph = solution.GetProjectDependencyGraph();
        var projects = homes.Count == 0 ? solution.ProjectIds
            : isPrivate ? homes
            : homes.SelectMany(graph.GetProjectsThatTransitivelyDependOnThisProject).Union(homes);
        var parts = isPrivate ? DocumentsOf(members[0].ContainingType) : null;
        List<Document> documents = [];
        foreach (var project in projects.Select(id => solution.GetProject(id)!))
        {
            documents.AddRange(project.Documents.Where(document => parts?.Contains(document.Id) ?? true));
            documents.AddRange(project.AnalyzerReferences.Count == 0 ? [] : await project.GetSourceGeneratedDocumentsAsync(cancel));
        }
        return documents;
    }
}
