using System.Text.RegularExpressions;
using Flightdeck.Roslyn.Live;
using Flightdeck.Roslyn.Loading;

namespace Flightdeck.Roslyn.Editing;

/// <summary>Finds what a rename would break, and what it cannot see.</summary>
internal static class RenameCheck
{
    /// <summary>Where the first new error is, and what it says. It is null if there is none.</summary>
    public static async Task<string?> FirstBreak(Snapshot snapshot, Solution after, CancellationToken cancel)
    {
        var before = snapshot.Solution;
        var graph = after.GetProjectDependencyGraph();
        var reached = after.GetChanges(before).GetProjectChanges()
            .SelectMany(change => graph.GetProjectsThatTransitivelyDependOnThisProject(change.ProjectId).Append(change.ProjectId))
            .ToHashSet();
        // A generator names its members after the renamed one, and code that was not changed may use those.
        HashSet<string> generatedNames = [];
        foreach (var id in graph.GetTopologicallySortedProjects(cancel).Where(reached.Contains))
        {
            var (old, now) = (await Documents(before.GetProject(id)!, cancel), await Documents(after.GetProject(id)!, cancel));
            bool Differs(DocumentId each) => !(old.TryGetValue(each, out var first) && now.TryGetValue(each, out var second)
                && DocumentEdits.TextOf(first).ContentEquals(DocumentEdits.TextOf(second)));
            foreach (var generated in old.Values.OfType<SourceGeneratedDocument>().Where(each => Differs(each.Id)))
            {
                var root = now.TryGetValue(generated.Id, out var next) ? await next.GetSyntaxRootAsync(cancel) : null;
                generatedNames.UnionWith(Surface.ChangedNames(await generated.GetSyntaxRootAsync(cancel), root));
            }
            generatedNames.ExceptWith([Surface.Everything, Surface.Unnamed]);
            foreach (var document in now.Values.Where(each =>
                Differs(each.Id) || generatedNames.Any(DocumentEdits.TextOf(each).ToString().Contains)))
            {
                if (await NewError(old.GetValueOrDefault(document.Id), document, cancel) is { } error)
                {
                    var at = (snapshot with { Solution = after }).PlaceOf(error.Location);
                    return $"{at.File}:{at.Line}: {error.GetMessage()}";
                }
            }
        }
        return null;
    }

    /// <summary>
    /// The lines that seem to use a symbol where the C# compiler does not look: in XAML, in the solution's other
    /// languages, and in the attributes of tag helpers.
    /// </summary>
    public static List<string> Unreached(Snapshot snapshot, ISymbol symbol)
    {
        if (symbol is not (INamedTypeSymbol or IPropertySymbol or IFieldSymbol or IEventSymbol or IMethodSymbol { MethodKind: MethodKind.Ordinary }))
        {
            return [];
        }
        var word = new Regex($@"\b{Regex.Escape(symbol.Name)}\b");
        var inView = InView(symbol);
        var isPrivate = symbol.DeclaredAccessibility == Accessibility.Private;
        Regex? PatternFor(string file) => Path.GetExtension(file).ToLowerInvariant() switch
        {
            ".xaml" or ".axaml" when !isPrivate || symbol.ContainingType?.Locations.Any(at => at.SourceTree?.FilePath == file + ".cs") == true => word,
            ".fs" or ".vb" when !isPrivate => word,
            ".cshtml" => inView,
            _ => null,
        };
        return
        [
            .. from file in FileListing.Walk(snapshot.Root, deep: true).Where(file => PatternFor(file) is not null).Order()
               from line in (new FileTexts().OnDisk(file) ?? "").Split('\n').Select((text, index) => (Text: text, Number: index + 1))
               where PatternFor(file)!.IsMatch(line.Text)
               select $"{snapshot.Display(file)}:{line.Number}",
        ];
    }

    /// <summary>How a view names a tag helper, one of its properties, a controller or an action.</summary>
    private static Regex? InView(ISymbol symbol)
    {
        var type = symbol as INamedTypeSymbol ?? symbol.ContainingType;
        var name = Regex.Replace(symbol.Name, "(TagHelper|Controller|Async)$|^On(Get|Post)", "");
        return type.AllInterfaces.Any(face => face.Name == "ITagHelper")
            ? new($@"[<\s]{Regex.Replace(name, "(?<=.)([A-Z])", "-$1")}[\s=/>]", RegexOptions.IgnoreCase)
            : symbol is IMethodSymbol or INamedTypeSymbol && name != ""
                && (type.Name.EndsWith("Controller", StringComparison.Ordinal) || type.BaseType?.Name == "PageModel")
                ? new($"asp-(action|controller|page-handler)=\"{Regex.Escape(name)}\"")
                : null;
    }

    private static async Task<Dictionary<DocumentId, Document>> Documents(Project project, CancellationToken cancel) =>
        project.Documents.Concat(project.AnalyzerReferences.Count == 0 ? [] : await project.GetSourceGeneratedDocumentsAsync(cancel))
            .ToDictionary(document => document.Id);

    private static async Task<Diagnostic?> NewError(Document? old, Document now, CancellationToken cancel)
    {
        var errors = await Errors(now, cancel);
        var known = (errors.Count == 0 || old is null ? [] : await Errors(old, cancel)).ToLookup(error => error.Id);
        return errors.GroupBy(error => error.Id).FirstOrDefault(same => same.Count() > known[same.Key].Count())?.First();
    }

    private static async Task<List<Diagnostic>> Errors(Document document, CancellationToken cancel) =>
    [
        .. (await document.GetSemanticModelAsync(cancel))!.GetDiagnostics(null, cancel)
            .Where(diagnostic => diagnostic.DefaultSeverity == DiagnosticSeverity.Error),
    ];
}
