namespace Flightdeck.Roslyn.Flow;

// Branches: if statements, conditional expressions, both forms of switch, and the operators that may skip their right side.
internal sealed partial class Walker
{
    private void If(IfStatementSyntax first)
    {
        // A chain of else-ifs closes in one merge.
        List<End> ends = [];
        Node? opener = null;
        StatementSyntax? rest = first;
        while (rest is IfStatementSyntax choice && track.IsLive)
        {
            if (choice != first)
            {
                NoteCursor(choice);
            }
            var branch = Test("if", choice.Condition);
            opener ??= branch;
            ends.AddRange(
                track.Arm(new(branch, "conditional_call", branch.Label, Aside: true), () => Arm([choice.Statement])));
            rest = choice.Else?.Statement;
            track.Ends = track.Arm(rest is null ? new(branch) : new(branch, "conditional_call", "else"), Nothing);
        }
        Arm(rest is null ? [] : [rest]);
        track.Join([.. track.Ends, .. ends], opener, first);
    }

    private void Conditional(ConditionalExpressionSyntax choice)
    {
        var branch = Test("conditional", choice.Condition);
        var matters = waypoints.Matters(choice.WhenTrue) || waypoints.Matters(choice.WhenFalse);
        List<End> Draw(End start, ExpressionSyntax value) => track.Arm(start, () => track.Draw(skippable: true, () => Arm(value, matters)));
        var whenTrue = Draw(new(branch, "conditional_call", branch.Label, Aside: true), choice.WhenTrue);
        track.Join([.. Draw(new(branch, "conditional_call", "else"), choice.WhenFalse), .. whenTrue], branch, choice);
    }

    private Node Test(string construct, ExpressionSyntax condition)
    {
        Condition(condition);
        return track.Branch(construct, condition);
    }

    /// <summary>A reader sees a condition as one decision, so its operands get no branch nodes of their own.</summary>
    private void Condition(ExpressionSyntax? condition)
    {
        if (condition is BinaryExpressionSyntax { RawKind: (int)SyntaxKind.LogicalAndExpression or (int)SyntaxKind.LogicalOrExpression } both)
        {
            Condition(both.Left);
            track.Draw(skippable: true, () => Condition(both.Right));
        }
        else if (condition?.Kind() is SyntaxKind.LogicalNotExpression or SyntaxKind.ParenthesizedExpression)
        {
            Condition(condition.ChildNodes().OfType<ExpressionSyntax>().Single());
        }
        else
        {
            Walk(condition);
        }
    }

    private void Optional(string construct, ExpressionSyntax first, string predicate, ExpressionSyntax then)
    {
        Walk(first);
        if (!waypoints.Matters(then))
        {
            track.Draw(skippable: true, () => Walk(then));
            return;
        }
        var label = string.Format(predicate, Names.Excerpt(first));
        // A chain such as a ?? b ?? c ?? Call() is drawn as one branch, which says as much as three nested ones.
        for (var tried = 2; first.Parent.IsKind(SyntaxKind.CoalesceExpression)
            && then is BinaryExpressionSyntax next && next.IsKind(SyntaxKind.CoalesceExpression)
            && !waypoints.Matters(next.Left); tried++)
        {
            track.Draw(skippable: true, () => Walk(next.Left));
            (then, label) = (next.Right, tried == 2 ? "both are null" : $"all {tried} are null");
        }
        var branch = track.Branch(construct, first, label);
        track.Join([.. track.Arm(new(branch), Nothing),
            .. track.Arm(new(branch, "conditional_call", branch.Label, Aside: true), () => track.Draw(skippable: true, () => Walk(then)))],
            branch, then);
    }

    private void Switch(SwitchStatementSyntax choice)
    {
        Walk(choice.Expression);
        var branch = track.Branch("switch", choice.Expression);
        var ends = choice.Sections.SelectMany(section => section.Labels).Any(TakesAll)
            ? []
            : track.Arm(new(branch), Nothing);
        ends.AddRange(jumps.Breakable(() =>
        {
            foreach (var section in choice.Sections)
            {
                var label = Names.Excerpt(string.Join(" or ", section.Labels.Select(CaseText)));
                ends.AddRange(track.Arm(new(branch, "multi_branch", label, Aside: true), () => Section(section)));
            }
        }));
        track.Join(ends, branch, choice);
    }

    private void Section(SwitchSectionSyntax section)
    {
        foreach (var label in section.Labels)
        {
            Condition((label as CasePatternSwitchLabelSyntax)?.WhenClause?.Condition);
            Arrive(label, CaseText(label));
        }
        Arm(section.Statements);
    }

    private void Switch(SwitchExpressionSyntax choice)
    {
        Walk(choice.GoverningExpression);
        var branch = track.Branch("switch", choice.GoverningExpression);
        List<End> ends = [];
        foreach (var arm in choice.Arms)
        {
            ends.AddRange(
                track.Arm(new(branch, "multi_branch", Names.Excerpt($"{arm.Pattern} {arm.WhenClause}"), Aside: true), () =>
            {
                Condition(arm.WhenClause?.Condition);
                Arm(arm.Expression, branchMatters: true);
            }));
        }
        track.Join(choice.Arms.Count == 0 ? track.Ends : ends, branch, choice);
    }

    private static bool TakesAll(SwitchLabelSyntax label) =>
        label is DefaultSwitchLabelSyntax or CasePatternSwitchLabelSyntax { Pattern: VarPatternSyntax, WhenClause: null };

    private static string CaseText(SwitchLabelSyntax label) => label switch
    {
        CaseSwitchLabelSyntax constant => constant.Value.ToString(),
        CasePatternSwitchLabelSyntax match => $"{match.Pattern} {match.WhenClause}",
        _ => "default",
    };
}
