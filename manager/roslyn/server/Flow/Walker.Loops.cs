namespace Flightdeck.Roslyn.Flow;

// Loops. Each is drawn as a head, a body and an edge back. The code after the loop follows on from the end of the body.
internal sealed partial class Walker
{
    private void While(WhileStatementSyntax loop) =>
        Loop(loop, $"while {loop.Condition}", Header(loop, loop.CloseParenToken), IsTrue(loop.Condition), () =>
        {
            Condition(loop.Condition);
            Arm([loop.Statement]);
        });

    private void Do(DoStatementSyntax loop) =>
        Loop(loop, $"do while {loop.Condition}", loop.DoKeyword.Span, IsTrue(loop.Condition), () =>
            Arm([loop.Statement]), () => Condition(loop.Condition));

    private void For(ForStatementSyntax loop)
    {
        Walk(loop.Declaration);
        Sequence([.. loop.Initializers]);
        Loop(loop, $"for {loop.Condition}", Header(loop, loop.CloseParenToken),
            loop.Condition is null || IsTrue(loop.Condition), () =>
        {
            Condition(loop.Condition);
            Arm([loop.Statement]);
        }, () => Sequence([.. loop.Incrementors]));
    }

    private void ForEach(CommonForEachStatementSyntax loop)
    {
        Walk(loop.Expression);
        var variable = loop is ForEachStatementSyntax simple
            ? simple.Identifier.Text
            : ((ForEachVariableStatementSyntax)loop).Variable.ToString();
        Loop(loop, $"foreach {variable}", Header(loop, loop.CloseParenToken), endless: false, () =>
        {
            Visit(loop.AwaitKeyword == default
                ? null
                : track.New("await", Names.Excerpt($"next {variable}"), loop.Expression.Span));
            Arm([loop.Statement]);
        });
    }

    private void Query(QueryExpressionSyntax query)
    {
        Walk(query.FromClause.Expression);
        Loop(query, $"from {query.FromClause.Identifier}", query.FromClause.Span, endless: false, () =>
            Clauses(query.Body, 0));
    }

    private void Clauses(QueryBodySyntax body, int from)
    {
        for (var i = from; i < body.Clauses.Count; i++)
        {
            if (body.Clauses[i] is WhereClauseSyntax filter)
            {
                var branch = Test("if", filter.Condition);
                var passed = track.Arm(new(branch, "conditional_call", branch.Label, Aside: true), () =>
                    Clauses(body, i + 1));
                track.Join([.. track.Arm(new(branch), Nothing), .. passed], branch, body);
                return;
            }
            Walk(body.Clauses[i]);
        }
        Walk(body.SelectOrGroup);
        if (body.Continuation is { } continuation)
        {
            Clauses(continuation.Body, 0);
        }
    }

    private void Loop(
        SyntaxNode loop, string header, TextSpan span, bool endless, Action body, Action? beforeRepeating = null)
    {
        if (!track.IsLive)
        {
            return;
        }
        var head = Head(header, span);
        var breaks = jumps.Breakable(() =>
        {
            var continues = jumps.Continuable(body);
            track.Join([.. track.Ends, .. continues], head, loop);
        });
        beforeRepeating?.Invoke();
        // If the end of the body cannot be reached, the flow continues from the head, as when the loop is not entered.
        var onward = track.IsLive
            ? new End(Repeat(head, loop))
            : loop is DoStatementSyntax ? null : new End(head, Aside: true);
        if (onward is not null && !endless)
        {
            breaks.Insert(0, onward);
        }
        track.Join(breaks, head, loop);
    }

    private Node Head(string header, TextSpan span)
    {
        var head = track.New("merge", Names.Excerpt(header), span);
        (head.Construct, head.Detail) =
            ("loop", Names.Excerpt(model.SyntaxTree.GetText(cancel).ToString(span), Names.DetailLength));
        return track.Step($"loop:{head.Label}", head);
    }

    /// <summary>
    /// Draws the edge back to a loop's head, and gives the node that the edge leaves from. That node is never the head or
    /// a branch.
    /// </summary>
    private Node Repeat(Node head, SyntaxNode loop)
    {
        var tail = track.Ends is [{ IsPlain: true, From: var last }] && last != head && last.Kind != "branch"
            ? last
            : track.Merge(head.Id, loop);
        track.Graph.Link(new(tail, "loop", head.Label), head);
        return tail;
    }

    private bool IsTrue(ExpressionSyntax condition) => model.GetConstantValue(condition, cancel).Value is true;

    private static TextSpan Header(SyntaxNode loop, SyntaxToken close) =>
        TextSpan.FromBounds(loop.SpanStart, close.Span.End);
}
