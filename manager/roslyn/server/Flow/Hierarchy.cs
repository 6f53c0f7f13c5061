using System.Collections.Concurrent;
using System.Runtime.CompilerServices;

namespace Flightdeck.Roslyn.Flow;

/// <summary>
/// Finds the members that an interface call or a virtual call can run, fast enough to be part of every flow map. The
/// syntax of base lists narrows the solution down to a few types, and only those are checked with the compiler.
/// </summary>
internal static class Hierarchy
{
    // A longer list would say no more than "many", and nobody would open its entries one by one.
    private const int MaxImplementations = 32;

    // Answers are cached across edits, because asking a project that depends on the edited one would compile that project again.
    private static readonly ConditionalWeakTable<TypeDeclarationSyntax, ConcurrentDictionary<string, Callee[]>> Answers = [];

    /// <summary>Drops what is remembered, once a declaration has changed.</summary>
    public static void Forget() => Answers.Clear();

    public static bool IsDispatched(ISymbol member) =>
        member is { IsSealed: false, ContainingType: { IsSealed: false } type }
            && (member.IsAbstract || member.IsVirtual || member.IsOverride || type.TypeKind == TypeKind.Interface);

    public static async Task<List<Callee>> Implementations(Snapshot snapshot, ISymbol member, CancellationToken cancel)
    {
        var key = $"{Names.Key(member)} {member.ContainingType}";
        HashSet<Callee> found = [];
        foreach (var candidate in BaseLists.Of(snapshot.Solution)
            .Descendants(member.ContainingType.Name)
            .TakeWhile(_ => found.Count < MaxImplementations))
        {
            var answers = Answers.GetOrCreateValue(candidate);
            if (!answers.TryGetValue(key, out var known)
                || known.Any(callee => snapshot.Solution.GetDocument(callee.Location.SourceTree) is null))
            {
                var type = (await snapshot.ModelOf(candidate.SyntaxTree, cancel))?.GetDeclaredSymbol(candidate, cancel);
                answers[key] = known = type is null
                    ? []
                    : [.. In(type, member).Select(symbol => Callee.Of(snapshot, symbol)).OfType<Callee>()];
            }
            found.UnionWith(known);
        }
        return [.. found.DistinctBy(callee => (callee.File, callee.Line, callee.Column))
            .OrderBy(callee => callee.Symbol, StringComparer.Ordinal)];
    }

    /// <summary>A member, and those that it overrides.</summary>
    public static IEnumerable<ISymbol> Lineage(ISymbol? member)
    {
        for (; member is not null; member = (member as IMethodSymbol)?.OverriddenMethod
            ?? (member as IPropertySymbol)?.OverriddenProperty
            ?? (ISymbol?)(member as IEventSymbol)?.OverriddenEvent)
        {
            yield return member;
        }
    }

    private static IEnumerable<ISymbol> In(INamedTypeSymbol type, ISymbol member)
    {
        var key = Names.Key(member);
        var roots = member.ContainingType.TypeKind != TypeKind.Interface ? [member] :
            (from face in type.AllInterfaces
             where CanBe(face, member.ContainingType)
             from declared in face.GetMembers(member.Name)
             where Names.Key(declared) == key
             select type.FindImplementationForInterfaceMember(declared)).OfType<ISymbol>().ToList();
        var rootKeys = roots.Select(Names.Key).ToHashSet();
        var overrides = type.GetMembers(member.Name)
            .Where(own => Lineage(own).Skip(1).Any(overridden => rootKeys.Contains(Names.Key(overridden))))
            .ToList();
        return (overrides.Count > 0 ? overrides : roots.Where(root => Names.Key(root) != key)).Where(symbol =>
            !symbol.IsAbstract);
    }

    /// <summary>
    /// Whether an interface that a type implements can be the one that is called. For example, a call through IHandler of
    /// Order cannot reach an IHandler of Refund.
    /// </summary>
    private static bool CanBe(INamedTypeSymbol face, INamedTypeSymbol called) =>
        face.Name == called.Name && face.TypeParameters.Zip(face.TypeArguments, called.TypeArguments).All(argument =>
            argument.First.Variance != VarianceKind.None
                || argument.Second is not INamedTypeSymbol mine
                || argument.Third is not INamedTypeSymbol theirs
                || mine.Name == theirs.Name);
}
