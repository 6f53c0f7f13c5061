namespace Flightdeck.Roslyn.Flow;

/// <summary>Turns the expressions that run other code into nodes.</summary>
internal sealed class Waypoints(Snapshot snapshot, Scope scope, Track track, CancellationToken cancel)
{
    private SemanticModel Model => scope.Model;

    /// <summary>The node for an expression itself, apart from its operands; null if it calls nothing.</summary>
    public Node? For(SyntaxNode syntax) => syntax switch
    {
        InvocationExpressionSyntax call => Invocation(call),
        BaseObjectCreationExpressionSyntax creation => Creation(creation),
        ConstructorInitializerSyntax or PrimaryConstructorBaseTypeSyntax when Resolve(syntax) is { } constructor =>
            Call(syntax, constructor, syntax is ConstructorInitializerSyntax { ThisOrBaseKeyword.Text: "this" }
                ? "this(…)"
                : $"base {constructor.ContainingType.Name}"),
        IdentifierNameSyntax or ElementAccessExpressionSyntax or ElementBindingExpressionSyntax
            or ImplicitElementAccessSyntax => Accessor(syntax),
        BinaryExpressionSyntax or PrefixUnaryExpressionSyntax or PostfixUnaryExpressionSyntax or CastExpressionSyntax
            or AssignmentExpressionSyntax
            when Resolve(
                syntax) is IMethodSymbol { MethodKind: MethodKind.UserDefinedOperator or MethodKind.Conversion } method
                && Noise.HasBody(method) =>
            Call(syntax, method, Names.Short(method)),
        _ => null,
    };

    /// <summary>The call that a method group stands for, when it is handed to another method.</summary>
    public Node? ForGroup(ExpressionSyntax argument) =>
        argument is SimpleNameSyntax or MemberAccessExpressionSyntax && Resolve(argument) is IMethodSymbol method
            ? Call(argument, method, LabelOf(method))
            : null;

    public ISymbol? Resolve(SyntaxNode syntax) => Best(Model.GetSymbolInfo(syntax, cancel));

    public bool IsNameOf(SyntaxNode syntax) =>
        syntax is InvocationExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.Text: "nameof" } }
            && Model.GetConstantValue(syntax, cancel).HasValue;

    /// <summary>Whether some code would still have a node on a decluttered map.</summary>
    public bool Matters(SyntaxNode code) => code.DescendantNodesAndSelf(node => !IsNameOf(node)).Any(node =>
        node is AwaitExpressionSyntax or ThrowExpressionSyntax or ThrowStatementSyntax or IfStatementSyntax
            or SwitchStatementSyntax or SwitchExpressionSyntax
        || (!IsNameOf(node) && For(node) is { Noise: null }));

    private static ISymbol? Best(SymbolInfo info) => info.Symbol ?? info.CandidateSymbols.FirstOrDefault();

    private Node Invocation(InvocationExpressionSyntax call)
    {
        var name = call.Expression is MemberAccessExpressionSyntax access ? access.Name : call.Expression;
        if (Resolve(call) is not IMethodSymbol method)
        {
            var unresolved =
                Call(call, null,
                    Names.Excerpt(call.Expression is MemberAccessExpressionSyntax { Expression: not SimpleNameSyntax }
                        ? name
                        : call.Expression));
            var receiver = call.Expression is MemberAccessExpressionSyntax member
                ? Model.GetTypeInfo(member.Expression, cancel).Type
                : null;
            unresolved.Noise = Noise.IsLogger(receiver?.Name ?? "") ? Noise.Logging : null;
            return WithRoute(WithMessage(unresolved, call), call);
        }
        if (method.MethodKind == MethodKind.DelegateInvoke)
        {
            var holder = name.GetLastToken().Text != "Invoke" ? name
                : (call.Expression as MemberAccessExpressionSyntax)?.Expression
                    ?? call.FirstAncestorOrSelf<ConditionalAccessExpressionSyntax>()?.Expression
                    ?? name;
            var invoked = Call(call, null, Names.Excerpt(holder));
            invoked.Symbol = Names.Full(Resolve(holder) ?? method);
            return invoked;
        }
        var node = Call(call, method, LabelOf(method));
        if (node.Noise == Noise.Plumbing && call.ArgumentList.Arguments.Any(argument =>
            argument.Expression is AnonymousFunctionExpressionSyntax || ForGroup(argument.Expression) is { Noise: null }))
        {
            node.Noise = null; // Where, OrderBy and Task.Run carry the method's own logic
        }
        if (call.Expression is MemberAccessExpressionSyntax { Expression: BaseExpressionSyntax })
        {
            (node.Label, node.Called) = (Names.Short(method), null); // it is not dispatched, so no override runs
        }
        return WithRoute(WithMessage(node, call), call);
    }

    private Node WithMessage(Node node, InvocationExpressionSyntax call)
    {
        node.Message = Messages.SentBy(call, Model, cancel);
        return node;
    }

    private Node WithRoute(Node node, InvocationExpressionSyntax call)
    {
        if (Routes.OfCall(call, Model) is { } route)
        {
            var handler = call.ArgumentList.Arguments[^1].Expression;
            (node.Label, node.Construct) = (route, "route");
            node.Target = handler is AnonymousFunctionExpressionSyntax
                ? Callee.At(snapshot, handler.GetLocation(), route, route)
                : ForGroup(handler)?.Target;
        }
        return node;
    }

    private Node Creation(BaseObjectCreationExpressionSyntax creation)
    {
        var type = Model.GetTypeInfo(creation, cancel).Type?.Name;
        var node = Call(creation, Resolve(creation) as IMethodSymbol, $"new {type}".TrimEnd());
        node.Construct = "new";
        return node;
    }

    private Node? Accessor(SyntaxNode syntax)
    {
        var whole = syntax.Parent is MemberAccessExpressionSyntax access && access.Name == syntax ? access : syntax;
        var assigned = whole.Parent is AssignmentExpressionSyntax assignment && assignment.Left == whole;
        if (Best(Binding.OfName(Model, syntax, cancel)) is not IPropertySymbol property
            || (assigned ? property.SetMethod : property.GetMethod) is not { } accessor
            || !Noise.HasBody(accessor))
        {
            return null;
        }
        var node = Call(whole, accessor, LabelOf(property));
        (node.Construct, node.Called, node.Target) = (assigned ? "set" : "get", property, Callee.Of(snapshot, property));
        return node;
    }

    private Node Call(SyntaxNode syntax, ISymbol? called, string label)
    {
        // In a chain of calls, each call's span covers only its own name and arguments, so that each is placed on its own line.
        var access = (syntax as InvocationExpressionSyntax)?.Expression as MemberAccessExpressionSyntax;
        var start = access is { Expression: not (SimpleNameSyntax or ThisExpressionSyntax) }
            ? access.Name.SpanStart
            : syntax.SpanStart;
        var span = TextSpan.FromBounds(start, syntax.Span.End);
        var node = track.New("call", label, span);
        node.Detail =
            Names.Excerpt(Model.SyntaxTree.GetText(cancel)
                .ToString(new(start, Math.Min(span.Length, Names.DetailLength * 8))), Names.DetailLength);
        if (called is not null)
        {
            (node.Called, node.Symbol, node.Noise) =
                (called, Names.Full(Names.Definition(called)), Noise.Of(called, scope.Symbol.ContainingType));
            node.Changes = node.Noise is null && Noise.ChangesState(called) ? true : null;
            node.Target = called.IsImplicitlyDeclared ? null : Callee.Of(snapshot, called);
        }
        return node;
    }

    /// <summary>
    /// The label omits the type where source code would: for the type's own and inherited members, local functions and
    /// extension methods.
    /// </summary>
    private string LabelOf(ISymbol member) =>
        member is IMethodSymbol { MethodKind: MethodKind.LocalFunction or MethodKind.ReducedExtension }
        || IsOrInherits(scope.Symbol.ContainingType, member.ContainingType)
            ? Names.Own(member)
            : Names.Short(member);

    private static bool IsOrInherits(INamedTypeSymbol? type, INamedTypeSymbol? other) =>
        type is { SpecialType: not SpecialType.System_Object }
        && (SymbolEqualityComparer.Default.Equals(type.OriginalDefinition, other?.OriginalDefinition)
            || IsOrInherits(type.BaseType, other));
}
