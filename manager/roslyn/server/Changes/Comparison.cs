using Flightdeck.Roslyn.Live;

namespace Flightdeck.Roslyn.Changes;

/// <summary>A changed declaration, in the versions that have it.</summary>
internal sealed record Difference(Member? Before, Member? After, ChangedMember Answer)
{
    public Member Latest => (After ?? Before)!;
}

/// <summary>The declarations of some files in both versions, and how they differ.</summary>
internal sealed class Comparison
{
    private Comparison(Versions versions, List<(string Path, SourceFile? Before, SourceFile? After)> files, CancellationToken cancel)
    {
        (Versions, Files) = (versions, files);
        var (olds, nows) = (files.Select(file => file.Before).OfType<SourceFile>(), files.Select(file => file.After).OfType<SourceFile>());
        (Before, After) = ([.. olds.SelectMany(file => file.Members)], [.. nows.SelectMany(file => file.Members)]);
        var matcher = new Matcher(Before, After, cancel);
        matcher.Match();
        var doubted = files.SelectMany(file => Surface.ChangedNames(file.Before?.Root, file.After?.Root)).ToHashSet();
        var judge = new Judge(matcher, new(olds, matcher, isBase: true), new(nows, matcher, isBase: false), doubted, cancel);
        var disturbed = Order.Disturbed(After);
        var differences = After.Select(now => now.Other is { } old
                ? Describe(old, now, judge.Of(old, now, disturbed.Contains(now)))
                : Describe(null, now, judge.OfUnpaired(now, Judge.Added)))
            .Concat(Before.Where(old => old.Other is null).Select(old => Describe(old, null, judge.OfUnpaired(old, Judge.Removed))));
        Differences = [.. differences.OfType<Difference>().OrderBy(each => IsOfTests(each.Latest.File.Snapshot, each.Latest.File.Document))
            .ThenBy(each => each.Latest.File.Path, StringComparer.Ordinal).ThenBy(PlaceNow)];
    }

    public Versions Versions { get; }

    public List<(string Path, SourceFile? Before, SourceFile? After)> Files { get; }

    public List<Member> Before { get; }

    public List<Member> After { get; }

    /// <summary>In the order of the files and of their text, with the tests last.</summary>
    public List<Difference> Differences { get; }

    public static async Task<Comparison> Of(KnownFacts facts, FileVersions[] changed, CancellationToken cancel)
    {
        var versions = Versions.Of(facts.Snapshot, changed);
        var comparison = await Of(versions, versions.Files, cancel);
        // A new or changed overload can take a call from another, or leave one to it, in a file that nobody has touched.
        var contested = comparison.Differences.Where(each => each.Answer.Change is not (Judge.Body or Judge.Cosmetic))
            .SelectMany(each => new[] { each with { Before = null }, each with { After = null } })
            .Where(side => (side.After ?? side.Before) is { } member && HasRivals(member)).ToList();
        var callers = await comparison.CallsOf(contested, facts, cancel);
        var reached = callers.Values.SelectMany(sites => sites).Select(site => site.At.SourceTree!.FilePath)
            .Where(file => !versions.After.Solution.GetDocumentIdsWithFilePath(file).IsEmpty).Except(versions.Files).ToList();
        return reached.Count == 0 ? comparison : await Of(versions, [.. versions.Files, .. reached], cancel);
    }

    public static bool IsOfTests(Snapshot snapshot, Document? document) =>
        document is not null && snapshot.Plans.GetValueOrDefault(document.Project.Id)?.Description.Kind == "test";

    public static INamedTypeSymbol Outermost(ISymbol symbol) =>
        symbol.ContainingType is { } outer ? Outermost(outer) : ((INamedTypeSymbol)symbol).OriginalDefinition;

    /// <summary>The callers of each member. Those of a removed member are the ones that it had in the base.</summary>
    public async Task<Dictionary<Difference, List<Caller>>> CallersOf(List<Difference> differences, KnownFacts? facts, CancellationToken cancel) =>
        (await CallsOf(differences, facts, cancel)).ToDictionary(
            each => each.Key, each => CallerSearch.Describe(each.Key.Latest.File.Snapshot, each.Value));

    /// <summary>The changes outside the members.</summary>
    public List<ChangedFile> Remainders()
    {
        var listed = Differences.SelectMany(each => new[] { each.Before?.File.Path, each.After?.File.Path }).ToHashSet();
        return [.. Files.IntersectBy(Versions.Files, file => file.Path)
            .Select(file => Remainder.Of(Versions.After.Display(file.Path), file.Before, file.After, listed.Contains(file.Path)))
            .OfType<ChangedFile>()];
    }

    private static async Task<Comparison> Of(Versions versions, List<string> paths, CancellationToken cancel)
    {
        var files = new (string, SourceFile?, SourceFile?)[paths.Count];
        await Parallel.ForAsync(0, paths.Count, cancel, async (index, _) =>
        {
            var (before, after) = await SourceFile.Read(versions, paths[index], cancel);
            files[index] = (paths[index], before, after);
        });
        return new(versions, [.. files], cancel);
    }

    private async Task<Dictionary<Difference, IEnumerable<Navigation.CallSite>>> CallsOf(
        List<Difference> differences, KnownFacts? facts, CancellationToken cancel)
    {
        var present = differences.ToLookup(each => each.After is not null, each => each.Latest);
        var now = await new CallerSearch(Versions.After, facts, present[true]).Run(After, cancel);
        var former = await new CallerSearch(Versions.Before, null, present[false]).Run(Before, cancel);
        return differences.ToDictionary(each => each, each => (each.After is null ? former : now)[each.Latest]);
    }

    /// <summary>Whether a call of a member could have been, or could become, a call of another with the same name.</summary>
    private static bool HasRivals(Member member)
    {
        if (member.Symbol is IMethodSymbol { IsExtensionMethod: true })
        {
            return true;
        }
        var rivals = 0;
        for (var type = member.Symbol.ContainingType; type is not null; type = type.BaseType)
        {
            rivals += type.GetMembers(member.Symbol.Name).Length;
            if (member.Symbol is IMethodSymbol { MethodKind: MethodKind.Constructor })
            {
                break;
            }
        }
        return rivals > 1 && member is { IsType: false, Parent.Other: not null, Symbol.IsOverride: false };
    }

    // A removed member is listed where it would be now: after the nearest member before it that has stayed.
    private static int PlaceNow(Difference difference)
    {
        var member = difference.Before;
        while (difference.After is null && member is not null && member.Other?.File.Path != member.File.Path)
        {
            member = member.Previous ?? member.Parent;
        }
        return (difference.After ?? member?.Other)?.Anatomy.Name.SpanStart ?? 0;
    }

    private static Difference? Describe(Member? old, Member? now, Verdict verdict)
    {
        var latest = (now ?? old)!;
        if (verdict.Changes.Count == 0 || latest.IsPageClass)
        {
            return null;
        }
        var (before, after) = (old?.Describe(), now?.Describe());
        // The id changes with the member, and not with the lines above it.
        var id = Digest.Of([.. new[] { before, after }.Select(each => $"{each?.File} {each?.Symbol} {each?.Signature}"),
            old?.Text ?? "", now?.Text ?? "", latest.Condition, verdict.Note ?? "", .. verdict.Changes]);
        return new(old, now, new(id, latest.Label, Names.Kind(latest.Symbol), verdict.Changes[0], before, after)
        {
            Also = verdict.Changes[1..],
            Note = verdict.Note,
            Statements = now is not null && verdict.Changes.Exists(change => change is Judge.Added or Judge.Body) ? Statements.LinesOf(now) : [],
        });
    }
}
