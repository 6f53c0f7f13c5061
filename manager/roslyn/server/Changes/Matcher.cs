namespace Flightdeck.Roslyn.Changes;

/// <summary>
/// Finds for each declaration of the base what has become of it. Each rule pairs what the surer rules before it have left.
/// A name is enough within a type. A new name or a new place is believed only if the code is much the same.
/// </summary>
internal sealed class Matcher(List<Member> before, List<Member> after, CancellationToken cancel)
{
    // The share of code that must stay for a new name or place. One of the two is still a hint, where it has stayed.
    private const double Alike = 0.7, HalfAlike = 0.5;

    // Shorter code than this, in tokens, is often alike by chance.
    private const int Telling = 12;

    private readonly Likeness likeness = new();
    private readonly HashSet<Member> old = [.. before];

    /// <summary>The present full name of each type of the base that was paired.</summary>
    public Dictionary<string, string> TypeNames { get; } = [];

    public void Match()
    {
        var deepest = before.Concat(after).Select(Depth).DefaultIfEmpty().Max();
        for (var depth = 0; depth <= deepest; depth++) // a type is paired before the types in it
        {
            MatchInPlace(member => member.IsType && Depth(member) == depth);
            MatchMoved(member => member.IsType && Depth(member) <= depth);
        }
        MatchInPlace(member => !member.IsType);
        MatchMoved(member => !member.IsType);
    }

    /// <summary>The name of the type or namespace that holds a declaration. For one of the base, it is that holder's present name.</summary>
    public string HolderOf(Member member) => NameNow(member.Symbol.ContainingSymbol, old.Contains(member));

    /// <summary>The full name that a type or namespace has now. It tells apart the types that differ only in arity.</summary>
    public string NameNow(ISymbol? holder, bool isOfBase) => holder switch
    {
        null or INamespaceSymbol { IsGlobalNamespace: true } => "",
        INamedTypeSymbol when isOfBase && TypeNames.TryGetValue(NameNow(holder, false), out var name) => name,
        INamedTypeSymbol { Name: not "" } type => $"{NameNow(type.ContainingSymbol, isOfBase)}.{type.MetadataName}",
        _ => $"{NameNow(holder.ContainingSymbol, isOfBase)}.{holder.Name}",
    };

    private static int Depth(Member member) => member.Parent is null ? 0 : 1 + Depth(member.Parent);

    private void MatchInPlace(Func<Member, bool> chosen)
    {
        string Named(Member member) => $"{HolderOf(member)} {member.Sort} {member.Name}";
        Pair(chosen, member => $"{member.File.Path} {Named(member)} {member.Overload} {member.Condition}", Closeness);
        Pair(chosen, member => $"{member.File.Path} {Named(member)} {member.Overload}", Closeness);
        Pair(chosen, member => $"{member.File.Document.Project.FilePath} {Named(member)} {member.Overload}", Closeness);
        Pair(chosen, member => $"{member.File.Document.Project.FilePath} {Named(member)}",
            (a, b) => a.IsType && (Survives(a) || Survives(b)) ? 0 : Closeness(a, b));
        Pair(member => chosen(member) && member.IsNamed && !Survives(member),
            member => $"{member.File.Document.Project.FilePath} {HolderOf(member)} {member.Sort}", AsRename);
    }

    private void MatchMoved(Func<Member, bool> chosen)
    {
        bool CanMove(Member member) => chosen(member) && !Survives(member);
        Pair(CanMove, member => $"{member.Sort} {member.Name}", AsMove);
        Pair(member => CanMove(member) && member.IsNamed && likeness.Size(member) >= 2 * Telling,
            member => $"{member.Sort} {likeness.Fingerprint(member)}", Closeness);
    }

    /// <summary>Whether a declaration is a part of a type that is in both versions through another of its parts.</summary>
    public bool Survives(Member member) =>
        member.IsType && member.Symbol.DeclaringSyntaxReferences.Length > 1 && member.Symbol.DeclaringSyntaxReferences.Any(part =>
            (old.Contains(member) ? before : after).Find(each => each.Node.SyntaxTree == part.SyntaxTree && each.Node.Span == part.Span) is { } sibling
                ? sibling.Other is not null
                : member.File.Snapshot.IsWritten(part.SyntaxTree));

    private double Closeness(Member a, Member b) => 1 + 2 * likeness.OfHeaders(a, b) + likeness.OfContents(a, b);

    private double AsRename(Member a, Member b)
    {
        var (size, contents, headers) = (Math.Min(likeness.Size(a), likeness.Size(b)), likeness.OfContents(a, b), likeness.OfHeaders(a, b));
        var inPlace = a.Previous?.Other == b.Previous && (a.Previous is null) == (b.Previous is null)
            && (a.Parent is not null || a.File.Path == b.File.Path);
        var believable = a.Node is EnumMemberDeclarationSyntax
                ? Equals(((IFieldSymbol)a.Symbol).ConstantValue, ((IFieldSymbol)b.Symbol).ConstantValue)
            : size >= Telling ? contents >= (inPlace && headers == 1 ? HalfAlike : Alike)
            : contents == 1 && headers == 1 && (inPlace || size > 2 || a.IsType && a.Anatomy.Header.Count >= Telling / 2);
        return believable ? Closeness(a, b) + (inPlace ? 1 : 0) : 0;
    }

    private double AsMove(Member a, Member b)
    {
        var (size, contents, headers) = (Math.Min(likeness.Size(a), likeness.Size(b)), likeness.OfContents(a, b), likeness.OfHeaders(a, b));
        // Two unrelated types that came and went often have a short member in common, such as Id.
        var believable = a.IsType ? contents >= HalfAlike / 2 || a.Name != "Program" && headers == 1 && size < Telling
            : size >= Telling ? contents >= HalfAlike
            : a.IsNamed && contents == 1 && headers >= HalfAlike && (a.Parent?.Other ?? b.Parent?.Other) is not null;
        return believable ? Closeness(a, b) : 0;
    }

    /// <summary>Pairs the declarations that share a key, the best first. A score of 0 forbids a pair.</summary>
    private void Pair(Func<Member, bool> chosen, Func<Member, string> keyOf, Func<Member, Member, double> score)
    {
        bool IsLeft(Member member) => member.Other is null && chosen(member);
        var olds = before.FindAll(IsLeft);
        var candidates = (olds.Count == 0 ? [] : after.FindAll(IsLeft)).ToLookup(keyOf);
        foreach (var group in olds.GroupBy(keyOf).ToList())
        {
            cancel.ThrowIfCancellationRequested();
            var pairs = group.SelectMany(a => candidates[group.Key].Select(b => (a, b))).ToList();
            // One pair that the key alone decides needs no measuring.
            var ranked = pairs.Count == 1 && score == Closeness
                ? pairs
                : pairs.Select(pair => (pair, Score: score(pair.a, pair.b))).Where(each => each.Score > 0)
                    .OrderByDescending(each => each.Score).Select(each => each.pair);
            foreach (var (a, b) in ranked.Where(pair => pair.a.Other is null && pair.b.Other is null))
            {
                (a.Other, b.Other) = (b, a);
                if (a.IsType)
                {
                    TypeNames.TryAdd(NameNow(a.Symbol, false), NameNow(b.Symbol, false));
                }
            }
        }
    }
}
