namespace Flightdeck.Roslyn.Flow;

// Calls, awaits and the lambdas that they are handed.
internal sealed partial class Walker
{
    private void Visit(Node? node)
    {
        if (node is not null)
        {
            track.Step($"{node.Kind}:{(node.Symbol == "" || node.Construct == "route" ? node.Label : node.Symbol)}", node);
        }
    }

    private void Operation(SyntaxNode node)
    {
        Children(node);
        Visit(waypoints.For(node));
    }

    private void Assignment(AssignmentExpressionSyntax store)
    {
        // The setter runs last, after what it is called on and the value.
        var stored = store.Left is MemberAccessExpressionSyntax access ? access.Name : store.Left;
        foreach (var operand in store.Left.ChildNodes().Where(child => child != stored))
        {
            Walk(operand);
        }
        Walk(store.Right);
        Visit(waypoints.For(store));
        Visit(waypoints.For(stored));
    }

    private void Invocation(InvocationExpressionSyntax call, bool awaited)
    {
        if (waypoints.IsNameOf(call))
        {
            return;
        }
        Walk(call.Expression);
        var node = waypoints.For(call)!;
        if (awaited)
        {
            (node.Kind, node.Noise) = ("await", null);
        }
        CallWith(call.ArgumentList, node);
    }

    private void Creation(BaseObjectCreationExpressionSyntax creation)
    {
        CallWith(creation.ArgumentList, waypoints.For(creation)!);
        Walk(creation.Initializer);
    }

    /// <summary>Arguments are drawn before the call, except for a callback, which runs after the call has begun.</summary>
    private void CallWith(ArgumentListSyntax? list, Node call)
    {
        var arguments = list?.Arguments.Select(argument => argument.Expression).ToList() ?? [];
        var callbacks = arguments.FindAll(argument =>
            argument is AnonymousFunctionExpressionSyntax || waypoints.ForGroup(argument) is not null);
        arguments.Except(callbacks).ToList().ForEach(Walk);
        Visit(call);
        if (call.Construct != "route") // a handler is a scope of its own
        {
            callbacks.ForEach(callback => Callback(callback, Repeats(call.Called)));
        }
    }

    /// <summary>Whether a method calls back once for each item.</summary>
    private static bool Repeats(ISymbol? method) =>
        method?.ContainingNamespace?.ToDisplayString() == "System.Linq"
            || method?.ContainingType?.Name is "List" or "Array" or "Parallel" or "ImmutableList";

    private void Callback(ExpressionSyntax callback, bool repeated)
    {
        var lambda = callback as AnonymousFunctionExpressionSyntax;
        var group = lambda is null ? waypoints.ForGroup(callback) : null;
        if (!track.IsLive || (lambda is null ? group?.Noise is not null : !waypoints.Matters(lambda.Body)))
        {
            return;
        }
        var parameters = lambda?.ChildNodes().FirstOrDefault(child => child is ParameterSyntax or ParameterListSyntax);
        Action body = () => track.Draw(skippable: lambda is null, lambda is null ? () => Visit(group) : () => LambdaBody(lambda));
        if (repeated)
        {
            Loop(callback, $"each {(parameters is null ? "item" : Names.Excerpt(parameters))}", callback.Span,
                endless: false, body);
            return;
        }
        var label = lambda is null ? "callback" : $"{(parameters is null ? "()" : Names.Excerpt(parameters))} =>";
        var branch = track.Branch("lambda", parameters ?? callback, label);
        track.Join([new(branch), .. track.Arm(new(branch, "conditional_call", label, Aside: true), body)], branch, callback);
    }

    private void LambdaBody(AnonymousFunctionExpressionSyntax lambda)
    {
        var outer = jumps;
        jumps = new([lambda.Body], model);
        Walk(lambda.Body);
        track.Join([.. track.Ends, .. jumps.Return], null, lambda);
        jumps = outer;
    }

    private void Await(AwaitExpressionSyntax wait)
    {
        var awaited = Unwrap(wait.Expression);
        if (awaited is InvocationExpressionSyntax call)
        {
            Invocation(call, awaited: true);
            return;
        }
        Walk(awaited);
        Visit(track.New("await", Names.Excerpt(awaited), wait.Span));
    }

    private static ExpressionSyntax Unwrap(ExpressionSyntax awaited) => awaited switch
    {
        ParenthesizedExpressionSyntax inner => Unwrap(inner.Expression),
        InvocationExpressionSyntax { Expression: MemberAccessExpressionSyntax { Name.Identifier.Text: "ConfigureAwait" } access } =>
            Unwrap(access.Expression),
        _ => awaited,
    };
}
