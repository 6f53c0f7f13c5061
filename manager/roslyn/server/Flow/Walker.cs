using System.Runtime.CompilerServices;

namespace Flightdeck.Roslyn.Flow;

/// <summary>
/// Draws the flow of one scope by walking its syntax in the order of execution. Roslyn's own control-flow graph
/// is lowered to jumps and temporaries, and has lost the loops and switches that a reader thinks in.
/// </summary>
internal sealed partial class Walker
{
    private readonly SemanticModel model;
    private readonly Track track;
    private readonly Waypoints waypoints;
    private readonly CancellationToken cancel;
    private readonly int? cursor;
    private Jumps jumps;

    private Walker(Snapshot snapshot, Scope scope, CancellationToken cancel)
    {
        (model, cursor, this.cancel) = (scope.Model, CodeAt(scope), cancel);
        track = new(snapshot, model.SyntaxTree);
        waypoints = new(snapshot, scope, track, cancel);
        jumps = new(scope.Body, model);
    }

    public static FlowGraph Draw(Snapshot snapshot, Scope scope, CancellationToken cancel)
    {
        var walker = new Walker(snapshot, scope, cancel);
        var track = walker.track;
        Enter(track, scope);
        if (scope.Symbol.IsAbstract && scope.Body.Count == 0)
        {
            walker.Dispatch(scope);
        }
        walker.Sequence(scope.Body);
        track.Ends.AddRange(walker.jumps.Return);
        track.Step("exit", track.New("exit", "", new(scope.Span.End - 1, 1)));
        return track.Graph;
    }

    /// <summary>Draws only the entry node, which needs no statement to be bound.</summary>
    public static FlowGraph Entry(Snapshot snapshot, Scope scope) => Enter(new(snapshot, scope.Model.SyntaxTree), scope);

    private static FlowGraph Enter(Track track, Scope scope)
    {
        var entry = track.Step("entry", track.New("entry", EntryLabel(scope), scope.Span));
        (entry.Symbol, entry.Detail) = (scope.Name, scope.Route ?? Names.Signature(scope.Symbol));
        return track.Graph;
    }

    private static string EntryLabel(Scope scope) => scope.Route ?? scope.Symbol switch
    {
        IMethodSymbol { AssociatedSymbol: not null } accessor =>
            $"{accessor.Name.Split('_')[0].Split('.')[^1]} {Names.Own(accessor)}",
        IMethodSymbol method =>
            Names.Excerpt(
                $"{Names.Own(method)}({string.Join(", ", method.Parameters.Select(parameter => parameter.Name))})"),
        var other => Names.Own(other),
    };

    /// <summary>All that an abstract member does is to lead to its implementations.</summary>
    private void Dispatch(Scope scope)
    {
        var node = track.Step("dispatch", track.New("call", Names.Short(scope.Symbol), scope.Span));
        (node.Called, node.Symbol, node.Construct) = (scope.Symbol, scope.Name, "dispatch");
    }

    private void Sequence(IReadOnlyList<SyntaxNode> steps)
    {
        for (var i = 0; i < steps.Count; i++)
        {
            if (track.IsLive && steps[i] is LocalDeclarationStatementSyntax { UsingKeyword.RawKind: not 0 } declaration)
            {
                NoteCursor(declaration);
                Using(declaration.Declaration, declaration.AwaitKeyword,
                    steps[^1].Parent is BlockSyntax block ? block : steps[^1], () => Sequence([.. steps.Skip(i + 1)]));
                return;
            }
            Walk(steps[i]);
        }
    }

    private void Walk(SyntaxNode? node)
    {
        RuntimeHelpers.EnsureSufficientExecutionStack();
        cancel.ThrowIfCancellationRequested();
        if (node is null || !(track.IsLive || node is LabeledStatementSyntax))
        {
            return;
        }
        if (node is not StatementSyntax statement)
        {
            Expression(node)();
            return;
        }
        NoteCursor(statement);
        Statement(statement)();
    }

    private Action Statement(StatementSyntax statement) => statement switch
    {
        BlockSyntax block => () => Sequence(block.Statements),
        IfStatementSyntax choice => () => If(choice),
        SwitchStatementSyntax choice => () => Switch(choice),
        WhileStatementSyntax loop => () => While(loop),
        DoStatementSyntax loop => () => Do(loop),
        ForStatementSyntax loop => () => For(loop),
        CommonForEachStatementSyntax loop => () => ForEach(loop),
        TryStatementSyntax attempt => () => Try(attempt),
        UsingStatementSyntax use when (use.Declaration ?? (SyntaxNode?)use.Expression) is { } resource => () =>
            Using(resource, use.AwaitKeyword, use, () => Walk(use.Statement)),
        ThrowStatementSyntax failure => () => Throw(failure, failure.Expression),
        ReturnStatementSyntax result => () => Jump(result.Expression, jumps.Return),
        BreakStatementSyntax => () => Jump(null, jumps.Break),
        ContinueStatementSyntax => () => Jump(null, jumps.Continue),
        YieldStatementSyntax yield => () => Yield(yield),
        GotoStatementSyntax jump => () => Goto(jump),
        LabeledStatementSyntax labelled => () => Labelled(labelled),
        LocalFunctionStatementSyntax => Nothing,
        _ => () => Children(statement),
    };

    private Action Expression(SyntaxNode node) => node switch
    {
        InvocationExpressionSyntax call => () => Invocation(call, awaited: false),
        AwaitExpressionSyntax wait => () => Await(wait),
        ThrowExpressionSyntax failure => () => Throw(failure, failure.Expression),
        ConditionalExpressionSyntax choice => () => Conditional(choice),
        SwitchExpressionSyntax choice => () => Switch(choice),
        ConditionalAccessExpressionSyntax access => () =>
            Optional("coalesce", access.Expression, "{0} is not null", access.WhenNotNull),
        BinaryExpressionSyntax binary when binary.IsKind(SyntaxKind.CoalesceExpression) => () =>
            Optional("coalesce", binary.Left, "{0} is null", binary.Right),
        BinaryExpressionSyntax binary when binary.IsKind(SyntaxKind.LogicalAndExpression) => () =>
            Optional("logical", binary.Left, "{0}", binary.Right),
        BinaryExpressionSyntax binary when binary.IsKind(SyntaxKind.LogicalOrExpression) => () =>
            Optional("logical", binary.Left, "not {0}", binary.Right),
        AssignmentExpressionSyntax store when store.IsKind(SyntaxKind.CoalesceAssignmentExpression) => () =>
            Optional("coalesce", store.Left, "{0} is null", store.Right),
        AssignmentExpressionSyntax store => () => Assignment(store),
        BaseObjectCreationExpressionSyntax creation => () => Creation(creation),
        AnonymousFunctionExpressionSyntax lambda => () => Callback(lambda, repeated: false),
        QueryExpressionSyntax query => () => Query(query),
        AttributeListSyntax or (TypeSyntax and not IdentifierNameSyntax) => Nothing,
        _ => () => Operation(node),
    };

    private static void Nothing()
    {
    }

    private void Children(SyntaxNode node)
    {
        foreach (var child in node.ChildNodes())
        {
            Walk(child);
        }
    }
}
