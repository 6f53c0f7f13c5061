namespace Flightdeck.Roslyn.Changes;

/// <summary>The ways in which a declaration has changed, the greatest first, and what its text does not show.</summary>
internal sealed record Verdict(List<string> Changes, string? Note = null);

/// <summary>Says how a declaration has changed. Doubted are the names whose declarations differ between the versions.</summary>
internal sealed class Judge(Matcher matcher, Identities before, Identities after, HashSet<string> doubted, CancellationToken cancel)
{
    public const string Added = "added", Removed = "removed", Renamed = "renamed", Moved = "moved", Signature = "signature",
        Body = "body", Cosmetic = "cosmetic";

    /// <summary>Judges a declaration that only one version has.</summary>
    public Verdict OfUnpaired(Member member, string change)
    {
        if (!matcher.Survives(member))
        {
            return new([change], member.Condition == "" ? null : $"only if {member.Condition}");
        }
        var saysMore = member.Node.ChildNodes().Any(child => child is AttributeListSyntax or BaseListSyntax or ParameterListSyntax);
        return new(saysMore ? [Signature] : [], $"a part of the type was {change}");
    }

    public Verdict Of(Member old, Member now, bool reordered)
    {
        List<string> changes = [];
        List<string?> notes = [];
        void Add(string change, bool holds, string? note = null)
        {
            if (holds)
            {
                changes.Add(change);
                notes.Add(note);
            }
        }

        Add(Renamed, old.IsNamed && old.Name != now.Name);
        Add(Moved, HasMoved(old, now));
        Add(Moved, reordered && OrderCounts(now), "its place among the fields has changed");
        Add(Signature, old.Condition != now.Condition, $"compiled {Under(now.Condition)}, was {Under(old.Condition)}");
        var isDoubted = doubted.Contains(Live.Surface.Everything) || doubted.Contains(now.Name)
            || now.Anatomy.Header.Concat(now.Anatomy.Body).Any(token => doubted.Contains(token.ValueText));
        if (isDoubted || old.Text != now.Text)
        {
            Add(Signature, Differs(old, now, isDoubted, anatomy => anatomy.Header, wording => wording.Header(), out var note), note);
            Add(Body, Differs(old, now, isDoubted, anatomy => anatomy.Body, wording => wording.Body(), out note) || IsAsync(old) != IsAsync(now), note);
        }
        if (now.Node is EnumMemberDeclarationSyntax && old.Symbol is IFieldSymbol was && now.Symbol is IFieldSymbol value)
        {
            Add(Body, $"{was.ConstantValue}" != $"{value.ConstantValue}", $"its value is {value.ConstantValue}, was {was.ConstantValue}");
        }
        if (changes.Count == 0)
        {
            Add(Cosmetic, old.Text != now.Text, Style(old, now));
            Add(Cosmetic, reordered, "its place in the type has changed");
        }
        return new([.. changes.Distinct()], notes.OfType<string>().FirstOrDefault());
    }

    private static string Under(string condition) => condition == "" ? "always" : $"if {condition}";

    private static bool IsAsync(Member member) => member.Symbol is IMethodSymbol { IsAsync: true };

    // Initializers run in the order of their fields, and a struct is laid out in it.
    private static bool OrderCounts(Member member) => member.Node is VariableDeclaratorSyntax variable
        && member.Symbol is IFieldSymbol { IsConst: false } field
        && (variable.Initializer is { Value: not LiteralExpressionSyntax } || field is { IsStatic: false, ContainingType.IsValueType: true });

    // A member that has gone along with its type has not moved.
    private bool HasMoved(Member old, Member now) => matcher.HolderOf(old) != matcher.HolderOf(now)
        || old.File.Path != now.File.Path && (old.Parent is null || old.Parent.Other != now.Parent);

    private static string? Style(Member old, Member now)
    {
        static IEnumerable<string> Tokens(Member member) =>
            Wording.Verbatim(member.Anatomy.Header.Concat(member.Anatomy.Body).Append(member.Anatomy.Name), int.MaxValue);
        return Tokens(old).SequenceEqual(Tokens(now)) ? null : "written differently, with the same meaning";
    }

    private bool Differs(Member old, Member now, bool isDoubted, Func<Anatomy, List<SyntaxToken>> tokensOf,
        Func<Wording, List<Word>> wordsOf, out string? note)
    {
        note = null;
        var (olds, nows) = (tokensOf(old.Anatomy), tokensOf(now.Anatomy));
        if (!Skipped(old, olds).SequenceEqual(Skipped(now, nows)))
        {
            return true;
        }
        if (Wording.Verbatim(olds, old.Anatomy.Extent.Start).SequenceEqual(Wording.Verbatim(nows, now.Anatomy.Extent.Start)))
        {
            note = isDoubted ? olds.Zip(nows, (a, b) => Rebound(old, a, now, b)).FirstOrDefault(found => found is not null) : null;
            return note is not null;
        }
        // The words have no directives, so they cannot tell that code has moved across one.
        if (Skipped(now, nows).Any() && !Wording.Verbatim(olds, old.Anatomy.Extent.Start).Select(Shape)
            .SequenceEqual(Wording.Verbatim(nows, now.Anatomy.Extent.Start).Select(Shape)))
        {
            return true;
        }
        static bool Differ(List<Word> a, List<Word> b) => a.Count != b.Count || !a.Zip(b).All(pair => pair.First.Means(pair.Second));
        // Most edits show without the names, which would have to be bound.
        return Differ(wordsOf(new(old, null, cancel)), wordsOf(new(now, null, cancel)))
            || Differ(wordsOf(new(old, before, cancel)), wordsOf(new(now, after, cancel)));
    }

    private static bool Shape(string token) => token == "#";

    private static IEnumerable<string> Skipped(Member member, List<SyntaxToken> tokens)
    {
        var anatomy = member.Anatomy;
        var isHeader = tokens == anatomy.Header;
        // The directives before a type's brace or a member's name are in none of its tokens.
        SyntaxToken[] others = isHeader ? [anatomy.Name, (member.Node as BaseTypeDeclarationSyntax)?.OpenBraceToken ?? default] : [];
        return tokens.Concat(others).Where(token => token.ContainsDirectives || token.ContainsDiagnostics)
            .SelectMany(token => token.GetAllTrivia()).Where(trivia => trivia.SpanStart >= anatomy.Parts[0].SpanStart)
            .SelectMany(Wording.Skipped);
    }

    /// <summary>Says so if a name that is written as before stands for something else now.</summary>
    private string? Rebound(Member old, SyntaxToken oldToken, Member now, SyntaxToken token)
    {
        return token.Parent is not PredefinedTypeSyntax
            && Identities.SymbolOf(token, now.Model, cancel) is { } symbol && after.Of(symbol) is { } identity
            && Identities.SymbolOf(oldToken, old.Model, cancel) is { } was && before.Of(was) is { } former && former != identity
                ? $"{token.Text} now means {symbol.ToDisplayString()}, was {was.ToDisplayString()}"
                : null;
    }
}
