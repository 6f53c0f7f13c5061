using Flightdeck.Roslyn.Diagnostics;

namespace Flightdeck.Roslyn.Flow;

/// <summary>
/// Finds the uses of a member that no longer compile, or the uses of a member that a type lacks. Roslyn's own search
/// finds only uses that bind, so the candidates are found by their text and then checked with the compiler.
/// </summary>
internal sealed class BrokenUses(Snapshot snapshot, ISymbol symbol, string name, CancellationToken cancel)
{
    // Checking a place means binding its method, and the map of Combat mode must stay quick even for a very common name.
    private const int MaxPlaces = 150;

    private readonly string key = Names.Key(symbol);

    public async Task<List<(Scope Caller, Diagnostic Error)>> Outside(Scope scope)
    {
        List<(Scope, Diagnostic)> broken = [];
        foreach (var (document, offset) in Mentions().Take(MaxPlaces))
        {
            var model = (await document.GetSemanticModelAsync(cancel))!;
            var token = (await model.SyntaxTree.GetRootAsync(cancel)).FindToken(offset);
            if (token.ValueText == name && token.Parent is SimpleNameSyntax use && Means(use, model)
                && Scope.Around(use, model) is { } caller && caller.Syntax != scope.Syntax
                && (await Findings.ErrorsIn(snapshot, document, Extent(use).Span, cancel)).Find(error =>
                    error.Location.SourceSpan.IntersectsWith(Extent(use).Span)) is { } error)
            {
                broken.Add((caller, error));
            }
        }
        return broken;
    }

    private IEnumerable<(Document, int)> Mentions()
    {
        var solution = snapshot.Solution;
        var home = solution.GetDocument(snapshot.DeclarationOf(symbol)?.SourceTree)?.Project.Id;
        var projects = home is null
            ? []
            : solution.GetProjectDependencyGraph().GetProjectsThatTransitivelyDependOnThisProject(home).Prepend(home);
        var owner = (symbol as INamedTypeSymbol ?? symbol.ContainingType)?.Name ?? "";
        var texts = projects.SelectMany(id => solution.GetProject(id)!.Documents)
            .Select(document => (document, Text: Live.DocumentEdits.TextOf(document).ToString()));
        // Files that also name the type are the likeliest, so they come first.
        foreach (var (document, text) in texts.Where(pair => pair.Text.Contains(name))
            .OrderBy(pair => (!pair.Text.Contains(owner), pair.document.FilePath)))
        {
            for (var at = text.IndexOf(name, StringComparison.Ordinal); at >= 0; at =
                text.IndexOf(name, at + name.Length, StringComparison.Ordinal))
            {
                if (!IsWordAt(text, at - 1) && !IsWordAt(text, at + name.Length))
                {
                    yield return (document, at);
                }
            }
        }
    }

    private static bool IsWordAt(string text, int at) =>
        at >= 0 && at < text.Length && SyntaxFacts.IsIdentifierPartCharacter(text[at]);

    private bool Means(SimpleNameSyntax use, SemanticModel model)
    {
        var info = model.GetSymbolInfo(use.Parent is ObjectCreationExpressionSyntax creation ? creation : use, cancel);
        if (symbol is not ITypeSymbol)
        {
            return info.CandidateSymbols.Append(info.Symbol).Any(meant => meant is not null && Names.Key(meant) == key);
        }
        return info.Symbol is null && use.Parent is MemberAccessExpressionSyntax access
            && model.GetTypeInfo(access.Expression, cancel).Type is { } receiver && Names.Key(receiver) == key;
    }

    /// <summary>The expression in which an error counts as an error of this use: the name, with its receiver and arguments.</summary>
    private static SyntaxNode Extent(SyntaxNode use) =>
        use.Parent is MemberAccessExpressionSyntax or MemberBindingExpressionSyntax or InvocationExpressionSyntax
            or ObjectCreationExpressionSyntax or AssignmentExpressionSyntax
            ? Extent(use.Parent)
            : use;
}
