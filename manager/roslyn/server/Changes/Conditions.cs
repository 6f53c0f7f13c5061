using System.Collections.Immutable;

namespace Flightdeck.Roslyn.Changes;

/// <summary>The #if directives of one version of a file, and the code that they switch off.</summary>
internal sealed class Conditions
{
    // Each set of symbols costs a compilation, and each symbol doubles the search for a set.
    private const int MaxVariants = 16, MaxSymbols = 12;

    private readonly List<(int Position, ImmutableList<Test> Tests)> changes = [];

    /// <summary>A condition that must have a value for some code to be compiled. Start is that of its #if.</summary>
    private sealed record Test(int Start, ExpressionSyntax Condition, bool Value)
    {
        public override string ToString() =>
            string.Format(Value ? "{0}" : "!({0})", string.Concat(Condition.DescendantTokens().Select(token => token.Text)));
    }

    public Conditions(SyntaxNode root)
    {
        ImmutableList<Test> tests = [];
        Stack<int> starts = [];
        for (var directive = root.GetFirstDirective(); directive is not null; directive = directive.GetNextDirective())
        {
            if (directive is IfDirectiveTriviaSyntax)
            {
                starts.Push(directive.SpanStart);
            }
            if (!IsConditional(directive) || !starts.TryPeek(out var start))
            {
                continue;
            }
            tests = directive is EndIfDirectiveTriviaSyntax
                ? tests.RemoveAll(test => test.Start == start)
                : tests.ConvertAll(test => test.Start == start ? test with { Value = false } : test);
            if (directive is ConditionalDirectiveTriviaSyntax conditional)
            {
                tests = tests.Add(new(start, conditional.Condition, true));
            }
            else if (directive is EndIfDirectiveTriviaSyntax)
            {
                starts.Pop();
            }
            changes.Add((directive.SpanStart, tests));
        }
        Inactive = changes.Count == 0
            ? []
            : [.. root.DescendantTrivia().Where(trivia => trivia.IsKind(SyntaxKind.DisabledTextTrivia))];
    }

    public List<SyntaxTrivia> Inactive { get; }

    public static bool IsConditional(SyntaxNode? directive) =>
        directive is BranchingDirectiveTriviaSyntax or EndIfDirectiveTriviaSyntax;

    /// <summary>The conditions for the code at a position, without those that begin before an offset.</summary>
    public string At(int position, int from = 0) => string.Join(" && ", TestsAt(position).Where(test => test.Start >= from));

    /// <summary>The inactive code that another version does not have, under the same conditions.</summary>
    public IEnumerable<SyntaxTrivia> InactiveBeyond(Conditions? other)
    {
        var theirs = other?.Inactive.Select(other.Describe).ToHashSet() ?? [];
        return Inactive.Where(trivia => !theirs.Contains(Describe(trivia)));
    }

    /// <summary>Sets of symbols under which the inactive code that differs between two versions is compiled.</summary>
    public static List<HashSet<string>> Variants(Conditions? before, Conditions? after, IEnumerable<string> defined)
    {
        List<HashSet<string>> variants = [];
        var wanted = new[] { (Own: before, Other: after), (Own: after, Other: before) }
            .SelectMany(side => side.Own?.InactiveBeyond(side.Other).Select(trivia => side.Own.TestsAt(trivia.SpanStart)) ?? []);
        foreach (var tests in wanted.TakeWhile(_ => variants.Count < MaxVariants))
        {
            if (!variants.Exists(symbols => Hold(tests, symbols)) && Solve(tests, defined) is { } found)
            {
                variants.Add(found);
            }
        }
        return variants;
    }

    private string Describe(SyntaxTrivia inactive) => $"{At(inactive.SpanStart)}\n{inactive.ToString().ReplaceLineEndings("\n")}";

    private ImmutableList<Test> TestsAt(int position) => changes.FindLast(change => change.Position < position).Tests ?? [];

    private static HashSet<string>? Solve(ImmutableList<Test> tests, IEnumerable<string> defined)
    {
        var names = tests.SelectMany(test => test.Condition.DescendantNodesAndSelf().OfType<IdentifierNameSyntax>())
            .Select(name => name.Identifier.ValueText).Distinct().Take(MaxSymbols).ToList();
        return Enumerable.Range(0, 1 << names.Count).Select(flipped =>
        {
            var symbols = defined.ToHashSet();
            symbols.SymmetricExceptWith(names.Where((_, index) => (flipped >> index & 1) != 0));
            return symbols;
        }).FirstOrDefault(symbols => Hold(tests, symbols));
    }

    private static bool Hold(ImmutableList<Test> tests, HashSet<string> symbols) =>
        tests.TrueForAll(test => Evaluate(test.Condition, symbols) == test.Value);

    private static bool Evaluate(ExpressionSyntax condition, HashSet<string> symbols) => condition switch
    {
        IdentifierNameSyntax name => symbols.Contains(name.Identifier.ValueText),
        ParenthesizedExpressionSyntax inner => Evaluate(inner.Expression, symbols),
        PrefixUnaryExpressionSyntax negation => !Evaluate(negation.Operand, symbols),
        BinaryExpressionSyntax both when (Evaluate(both.Left, symbols), Evaluate(both.Right, symbols)) is var (left, right) =>
            both.Kind() switch
            {
                SyntaxKind.LogicalAndExpression => left && right,
                SyntaxKind.LogicalOrExpression => left || right,
                SyntaxKind.EqualsExpression => left == right,
                _ => left != right,
            },
        _ => condition.IsKind(SyntaxKind.TrueLiteralExpression),
    };
}
