using Flightdeck.Roslyn.Diagnostics;

namespace Flightdeck.Roslyn.Flow;

/// <summary>A node that explains an error, and the node that it is attached to.</summary>
internal sealed record Cause(Node From, Node Node, string Label);

/// <summary>
/// Finds why a member does not compile: the declarations that its errors involve, and the other code that those break.
/// </summary>
internal sealed class Causes(Snapshot snapshot, Scope scope, CancellationToken cancel)
{
    // The framework has methods with twenty overloads, and the first few say enough.
    private const int MaxOverloads = 3;

    private readonly List<Cause> found = [];

    private SemanticModel Model => scope.Model;

    public async Task<List<Cause>> Find(Document document, FlowGraph graph, int budget)
    {
        var root = await Model.SyntaxTree.GetRootAsync(cancel);
        List<(Node From, ISymbol Symbol, string Name)> suspects = [];
        foreach (var error in await Findings.ErrorsIn(snapshot, document, scope.Span, cancel))
        {
            var at = root.FindNode(error.Location.SourceSpan, getInnermostNodeForTie: true);
            var from = NodeAt(graph, error.Location.SourceSpan);
            var involved = Involved(at).ToList();
            suspects.AddRange(involved.Select(pair => (Declaration(from, pair.Symbol, error), pair.Symbol, pair.Name)));
            if (involved.Count == 0)
            {
                found.Add(new(
                    from, New(snapshot.PlaceOf(error.Location), error.GetMessage(), "", "error", error), error.Id));
            }
        }
        // The member itself is a suspect too. After its signature has changed, the errors are in its callers and not in it.
        suspects.Add((graph.Nodes[0], scope.Symbol, Names.Own(scope.Symbol)));
        foreach (var (from, symbol, name) in suspects.Distinct())
        {
            await AddBrokenCallers(from, symbol, name);
        }
        // Causes get at most half of the map's nodes, so that the member's own flow stays visible.
        var room = Math.Max(1, budget / 2);
        graph.Truncated |= found.Count > room;
        return [.. found.Take(room)];
    }

    private async Task AddBrokenCallers(Node from, ISymbol symbol, string name)
    {
        if (name == "" || snapshot.DeclarationOf(symbol) is null)
        {
            return;
        }
        foreach (var (caller, error) in await new BrokenUses(snapshot, symbol, name, cancel).Outside(scope))
        {
            if (!found.Exists(cause => cause.Node.Construct == "caller" && cause.Node.Symbol == caller.Name))
            {
                var node = New(snapshot.PlaceOf(error.Location), caller.Title, caller.Name, "caller", error);
                found.Add(new(from, node, "also breaks"));
            }
        }
    }

    /// <summary>The symbols that an error is about, each with the name by which other code would use it.</summary>
    private IEnumerable<(ISymbol Symbol, string Name)> Involved(SyntaxNode at) =>
        MissingMember(at) is { } missing
            ? [missing]
            : Declarations(at).Select(symbol => (symbol, symbol is ITypeSymbol ? "" : Names.Own(symbol)));

    /// <summary>The type that lacks a member, and the member's name.</summary>
    private (ISymbol, string)? MissingMember(SyntaxNode at)
    {
        // A missing member may still have candidates, if an extension method of the framework has the same name, such as Count.
        var access = at.Parent as MemberAccessExpressionSyntax ?? at as MemberAccessExpressionSyntax;
        if (access is not null && Model.GetSymbolInfo(access, cancel) is { Symbol: null } info
            && info.CandidateSymbols.All(candidate =>
                candidate is IMethodSymbol { IsExtensionMethod: true, DeclaringSyntaxReferences: [] })
            && Model.GetTypeInfo(access.Expression, cancel).Type is { TypeKind: not TypeKind.Error } receiver)
        {
            return (receiver, access.Name.Identifier.ValueText);
        }
        if (at.Parent is AssignmentExpressionSyntax { Parent: InitializerExpressionSyntax initializer } store
            && store.Left == at
            && Symbols(at) is []
            && Model.GetTypeInfo(initializer.Parent!, cancel).Type is { } created)
        {
            return (created, at.ToString());
        }
        return null;
    }

    /// <summary>The members that a failing call could have meant, or else the members whose types do not fit.</summary>
    private IEnumerable<ISymbol> Declarations(SyntaxNode at)
    {
        var enclosing = at.AncestorsAndSelf()
            .TakeWhile(node => node is not (StatementSyntax or MemberDeclarationSyntax))
            .ToList();
        var failedCall = enclosing.Where(IsCall)
            .Select(call => Model.GetSymbolInfo(call, cancel).CandidateSymbols)
            .FirstOrDefault(candidates => candidates.Length > 0);
        var mismatched = enclosing.Take(2).SelectMany(node => node switch
        {
            AssignmentExpressionSyntax assignment => [assignment.Left, assignment.Right],
            BinaryExpressionSyntax binary => [binary.Left, binary.Right],
            AwaitExpressionSyntax wait => [wait.Expression],
            _ => node == at ? [at] : Array.Empty<SyntaxNode>(),
        }).SelectMany(Symbols);
        return (failedCall.IsDefault ? mismatched : failedCall)
            .Where(symbol =>
                symbol is not (ILocalSymbol or IParameterSymbol or INamespaceSymbol or IErrorTypeSymbol
                    or IMethodSymbol { MethodKind: MethodKind.BuiltinOperator }))
            .Distinct(SymbolEqualityComparer.Default)
            .Take(MaxOverloads);
    }

    private static bool IsCall(SyntaxNode node) =>
        node is InvocationExpressionSyntax or BaseObjectCreationExpressionSyntax or ConstructorInitializerSyntax
            or PrimaryConstructorBaseTypeSyntax or ElementAccessExpressionSyntax;

    private ISymbol[] Symbols(SyntaxNode node) =>
        Model.GetSymbolInfo(node, cancel) is var info && info.Symbol is { } symbol ? [symbol] : [.. info.CandidateSymbols];

    private Node Declaration(Node from, ISymbol symbol, Diagnostic error)
    {
        var signature = Names.Signature(Names.Definition(symbol));
        var node = found.Find(cause =>
            cause.Node.Construct == "declaration"
                && cause.Node.Detail!.StartsWith(signature + "\n", StringComparison.Ordinal))?.Node;
        if (node is null)
        {
            var parameters = symbol is IMethodSymbol method
                ? $"({string.Join(", ", method.Parameters.Select(parameter => Names.Signature(parameter.Type)))})"
                : "";
            node = New(snapshot.PlaceOf(snapshot.DeclarationOf(symbol) ?? error.Location), Names.Short(symbol) + parameters,
                Names.Full(Names.Definition(symbol)), "declaration", error);
            node.Detail = $"{signature}\n{node.Detail}";
            found.Add(new(from, node, error.Id));
        }
        return node;
    }

    private static Node New(Place at, string label, string symbol, string construct, Diagnostic error) =>
        new(at, "cause", Names.Excerpt(label))
        {
            Symbol = symbol,
            Construct = construct,
            Detail = $"{error.Id}: {error.GetMessage()}",
        };

    /// <summary>The innermost node around an error, or else the last one before it.</summary>
    private static Node NodeAt(FlowGraph graph, TextSpan error)
    {
        var steps = graph.Nodes.Where(node => node.Kind is not ("entry" or "exit" or "merge")).ToList();
        return steps.Where(node => node.Span.Contains(error)).MinBy(node => node.Span.Length)
            ?? steps.LastOrDefault(node => node.Span.Start <= error.End)
            ?? graph.Nodes[0];
    }
}
