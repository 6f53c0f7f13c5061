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
        var keys = members.Select(Names.Key).ToHashSet();
        List<Location> uses = [];
        foreach (var document in members.SelectMany(member => CanSee(snapshot.Solution, member)).DistinctBy(d => d.Id))
        {
            SemanticModel? model = null;
            var text = DocumentEdits.TextOf(document).ToString();
            for (var at = 0; (at = text.IndexOf(name, at, StringComparison.Ordinal)) >= 0; at += name.Length)
            {
                cancel.ThrowIfCancellationRequested();
                var token = (await document.GetSyntaxRootAsync(cancel))!.FindToken(at);
                if (token.Parent is SimpleNameSyntax use && token.ValueText == name && token.Span.Contains(at)
                    && Binding.OfName(model ??= await Binding.Quick(document, cancel), use, cancel) is var info
                    && info.CandidateSymbols.Prepend(info.Symbol).Any(s => s is not null && keys.Contains(Names.Key(s))))
                {
                    uses.Add(token.GetLocation());
                }
            }
        }
        return uses.DistinctBy(use => (use.SourceTree!.FilePath, use.SourceSpan));
    }

    private static IEnumerable<Document> CanSee(Solution solution, ISymbol member)
    {
        if (member.DeclaredAccessibility == Accessibility.Private)
        {
            return member.ContainingType.Locations.Select(at => solution.GetDocument(at.SourceTree)).OfType<Document>();
        }
        var home = member.Locations.Select(at => solution.GetDocument(at.SourceTree)).OfType<Document>().FirstOrDefault();
        var projects = home is null
            ? solution.ProjectIds
            : solution.GetProjectDependencyGraph().GetProjectsThatTransitivelyDependOnThisProject(home.Project.Id)
                .Append(home.Project.Id);
        return projects.SelectMany(project => solution.GetProject(project)!.Documents);
    }
}
