namespace Flightdeck.Roslyn.Changes;

/// <summary>Measures how alike two declarations are, by the pairs of neighbouring tokens that they share.</summary>
internal sealed class Likeness
{
    private readonly Dictionary<Member, int[]> contents = [], headers = [];

    /// <summary>From 0 to 1. The content is a member's body, or a type's members.</summary>
    public double OfContents(Member a, Member b) => Share(Content(a), Content(b));

    public double OfHeaders(Member a, Member b) => Share(Header(a), Header(b));

    /// <summary>The number of tokens in a declaration's content.</summary>
    public int Size(Member member) => Content(member).Length;

    /// <summary>Is the same for declarations whose content is the same.</summary>
    public int Fingerprint(Member member) => Content(member).Aggregate(0, HashCode.Combine);

    private int[] Content(Member member) => contents.TryGetValue(member, out var known) ? known : contents[member] = Pairs(member,
        member.Node is BaseTypeDeclarationSyntax
            ? member.Node.ChildNodes().OfType<MemberDeclarationSyntax>().SelectMany(child => child.DescendantTokens())
            : member.Anatomy.Body);

    private int[] Header(Member member) =>
        headers.TryGetValue(member, out var known) ? known : headers[member] = Pairs(member, member.Anatomy.Header);

    // The declaration's own name is left out, so that a recursive method is as alike as any other after a rename.
    private static int[] Pairs(Member member, IEnumerable<SyntaxToken> tokens)
    {
        var name = member.Name;
        var words = tokens.Where(token => token.Kind() is not (SyntaxKind.OpenBraceToken or SyntaxKind.CloseBraceToken or SyntaxKind.SemicolonToken))
            .Select(token => token.ValueText == name ? "" : token.ValueText).ToList();
        return [.. words.Select((word, index) => HashCode.Combine(index == 0 ? "" : words[index - 1], word)).Order()];
    }

    private static double Share(int[] a, int[] b)
    {
        var shared = 0;
        for (int i = 0, j = 0; i < a.Length && j < b.Length;)
        {
            var order = a[i].CompareTo(b[j]);
            (shared, i, j) = (shared + (order == 0 ? 1 : 0), i + (order <= 0 ? 1 : 0), j + (order >= 0 ? 1 : 0));
        }
        return a.Length + b.Length == 0 ? 1 : 2.0 * shared / (a.Length + b.Length);
    }
}
