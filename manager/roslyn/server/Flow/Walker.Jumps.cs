namespace Flightdeck.Roslyn.Flow;

// Leaving early: return, break, goto and throw, and the catch, finally and Dispose that come between.
internal sealed partial class Walker
{
    private void Jump(ExpressionSyntax? value, List<End> target)
    {
        Walk(value);
        target.AddRange(track.Leave().Select(end => end with { Returns = value is null ? null : Names.Excerpt(value) }));
    }

    private static string? ReturnedBy(List<End> ends) =>
        string.Join(" or ", ends.Select(end => end.Returns).OfType<string>().Distinct()) is { Length: > 0 } all ? all : null;

    private void Yield(YieldStatementSyntax yield)
    {
        Walk(yield.Expression);
        Visit(track.New("yield",
            yield.Expression is { } value ? Names.Excerpt($"yield {Names.Excerpt(value)}") : "yield break", yield.Span));
        if (yield.Expression is null)
        {
            Jump(null, jumps.Return);
        }
    }

    private void Goto(GotoStatementSyntax jump)
    {
        var label = jumps.At(jumps.DeclarationOf(jump));
        if (label?.Head is { } head)
        {
            Repeat(head, jump);
        }
        Jump(null, label?.Arrivals ?? []);
    }

    private void Labelled(LabeledStatementSyntax statement)
    {
        Arrive(statement, statement.Identifier.Text);
        Walk(statement.Statement);
    }

    private void Arrive(SyntaxNode declaration, string name)
    {
        if (jumps.At(declaration) is { } label)
        {
            track.Join([.. track.Ends, .. label.Arrivals], null, declaration);
            label.Head = label.IsLoop && track.IsLive ? Head($"goto {name}", declaration.GetFirstToken().Span) : null;
        }
    }

    private void Throw(SyntaxNode failure, ExpressionSyntax? thrown)
    {
        // Making the exception is part of throwing it.
        Walk(thrown is BaseObjectCreationExpressionSyntax creation ? creation.ArgumentList : thrown);
        var type = thrown is null
            ? CaughtBy(failure.FirstAncestorOrSelf<CatchClauseSyntax>())
            : model.GetTypeInfo(thrown, cancel).Type;
        var node = track.New("throw", thrown is null ? "rethrow" : $"throw {type?.Name}".TrimEnd(), failure.Span);
        (node.Symbol, node.Detail) = (type is null ? "" : Names.Full(type), Names.Excerpt(failure, Names.DetailLength));
        Visit(node);
        var ends = track.Leave();
        foreach (var (clause, arrivals) in jumps.Catches.Where(handler => Takes(CaughtBy(handler.Clause), type)))
        {
            arrivals.AddRange(ends);
            if (clause.Filter is null)
            {
                break;
            }
        }
    }

    private ITypeSymbol? CaughtBy(CatchClauseSyntax? clause) =>
        clause?.Declaration is { } declaration ? model.GetTypeInfo(declaration.Type, cancel).Type : null;

    private static bool Takes(ITypeSymbol? caught, ITypeSymbol? thrown) =>
        caught is null or { Name: "Exception" }
            || (thrown is not null
                && (SymbolEqualityComparer.Default.Equals(caught, thrown) || Takes(caught, thrown.BaseType)));

    private void Try(TryStatementSyntax attempt)
    {
        if (attempt.Finally is not { } final)
        {
            Guarded(attempt);
            return;
        }
        var held = jumps.Intercept(() => Guarded(attempt));
        var goesOn = track.IsLive;
        track.Ends.AddRange(held.SelectMany(jump => jump.Held));
        if (!track.IsLive)
        {
            // Every path through the block throws, but the finally still runs.
            track.Ends.AddRange(track.Graph.Nodes.TakeLast(1).Select(last => new End(last)));
        }
        var node = track.Step("finally", track.New("merge", "finally", final.FinallyKeyword.Span));
        node.Construct = "finally";
        Walk(final.Block);
        Resume(held, goesOn, final);
    }

    /// <summary>After a finally, sends each jump that entered it on to its original target.</summary>
    private void Resume(List<(string Word, List<End> Held, List<End> Target)> held, bool goesOn, FinallyClauseSyntax final)
    {
        if (held.Count + (goesOn ? 1 : 0) > 1 && track.IsLive)
        {
            var branch = track.Branch("finally", final.Block, "after finally");
            held.ForEach(jump => jump.Target.Add(new(branch, "conditional_call", jump.Word, Aside: true) { Returns = ReturnedBy(jump.Held) }));
        }
        else
        {
            held.ForEach(jump => jump.Target.AddRange(track.Ends.Select(end => end with { Returns = ReturnedBy(jump.Held) })));
        }
        track.Ends = goesOn ? track.Ends : [];
    }

    private void Guarded(TryStatementSyntax attempt)
    {
        if (attempt.Catches.Count == 0)
        {
            Walk(attempt.Block);
            return;
        }
        var branch = track.Step("try", track.New("branch", "try", attempt.TryKeyword.Span));
        (branch.Construct, branch.Detail) = ("try", "try");
        var handlers = attempt.Catches.Select(clause =>
            (Clause: clause, Arrivals: new List<End> { new(branch, "conditional_call", Aside: true) })).ToList();
        Enumerable.Reverse(handlers).ToList().ForEach(jumps.Catches.Push);
        var ends = track.Arm(new(branch), () => Arm([attempt.Block]));
        handlers.ForEach(_ => jumps.Catches.Pop());
        foreach (var (clause, arrivals) in handlers)
        {
            track.Ends = arrivals;
            Catch(clause);
            ends.AddRange(track.Leave());
        }
        track.Join(ends, branch, attempt);
    }

    private void Catch(CatchClauseSyntax clause)
    {
        var type = CaughtBy(clause);
        var header = TextSpan.FromBounds(
            clause.SpanStart, clause.Block.GetFirstToken(includeZeroWidth: true).GetPreviousToken().Span.End);
        var node = track.New("catch", $"catch {type?.Name}".TrimEnd(), header);
        (node.Symbol, node.Detail) = (type is null
            ? ""
            : Names.Full(type), Names.Excerpt($"catch {clause.Declaration} {clause.Filter}", Names.DetailLength));
        Visit(node);
        Condition(clause.Filter?.FilterExpression);
        Walk(clause.Block);
    }

    /// <summary>
    /// Each exit from a using gets its own Dispose node, so that the paths stay separate when the Dispose nodes are decluttered.
    /// </summary>
    private void Using(SyntaxNode resource, SyntaxToken awaited, SyntaxNode extent, Action body)
    {
        void Dispose()
        {
            var name = resource is VariableDeclarationSyntax declaration
                ? string.Join(", ", declaration.Variables.Select(variable => variable.Identifier))
                : Names.Excerpt(resource);
            var node = track.New(
                awaited == default ? "call" : "await", Names.Excerpt($"dispose {name}"), extent.GetLastToken().Span);
            (node.Construct, node.Noise) = ("dispose", awaited == default ? Noise.Plumbing : null);
            Visit(node);
        }

        Walk(resource);
        var held = jumps.Intercept(body);
        var onward = track.Leave();
        foreach (var (_, ends, target) in held)
        {
            track.Ends = ends;
            Dispose();
            target.AddRange(track.Leave().Select(end => end with { Returns = ReturnedBy(ends) }));
        }
        track.Ends = onward;
        Dispose();
    }
}
