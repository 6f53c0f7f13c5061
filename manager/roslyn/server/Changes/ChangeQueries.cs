using Flightdeck.Roslyn.Flow;
using Flightdeck.Roslyn.Live;
using Flightdeck.Roslyn.Protocol;

namespace Flightdeck.Roslyn.Changes;

/// <summary>Answers what a change has done to the solution, and what it has done to one member.</summary>
internal sealed class ChangeQueries
{
    private sealed record Kept(string Key, Comparison Comparison);

    // A review asks about one member after another. Nothing is kept for a list that nobody looks into.
    private volatile Kept? kept;

    public Task<object> List(Session session, ChangesRequest request, CancellationToken cancel) =>
        Ask(session, async (facts, interrupted) =>
        {
            kept = null;
            var comparison = await Comparison.Of(facts, request.Files, interrupted);
            var (now, differences) = (comparison.Versions.After, comparison.Differences);
            var dependencies = Task.Run(new DependencyChanges(comparison, facts, interrupted).Find, interrupted);
            var meaningful = differences.FindAll(each => each.Answer.Change != Judge.Cosmetic);
            foreach (var (difference, callers) in await comparison.CallersOf(request.Callers ? meaningful : [], facts, interrupted))
            {
                difference.Answer.Callers = callers;
            }
            var types = meaningful.SelectMany(each => new[] { each.After, Survivor(each.Before) }).OfType<Member>()
                .Select(member => DependencyChanges.IdOf(now, TypeUses.KeyOf(member)));
            return new ChangeList(differences.ConvertAll(each => each.Answer), comparison.Remainders(), await dependencies,
                [.. types.Distinct()], comparison.Versions.Unknown.ConvertAll(now.Display));
        }, cancel);

    public Task<object> Detail(Session session, DetailRequest request, CancellationToken cancel) =>
        Ask(session, async (facts, interrupted) =>
        {
            var comparison = kept is { } last && last.Key == request.Key ? last.Comparison : null;
            if (comparison is null && request.Files is null)
            {
                return new ChangeDetail(false, [], []);
            }
            comparison ??= await Comparison.Of(facts, request.Files!, interrupted);
            kept = new(request.Key, comparison);
            var difference = comparison.Differences.Find(each => each.Answer.Id == request.Id)
                ?? throw new RefusalException("the code has changed since this list was made: refresh it");
            var callers = await comparison.CallersOf([difference], facts, interrupted);
            return new ChangeDetail(true, await Flows(difference, interrupted), callers[difference]);
        }, cancel);

    private static Task<object> Ask<T>(Session session, Func<KnownFacts, CancellationToken, Task<T>> answer, CancellationToken cancel)
        where T : notnull =>
        session.Ask(_ => session.RightOfWay.GiveWay(
            async interrupted => await answer(await session.Background.Facts(interrupted), interrupted), cancel), cancel);

    /// <summary>The nearest type around a member of the base that is still there.</summary>
    private static Member? Survivor(Member? old) => old?.Parent is { } holder ? holder.Other ?? Survivor(holder) : null;

    private static async Task<List<FlowPair>> Flows(Difference difference, CancellationToken cancel)
    {
        var (before, after) = (await Maps(difference.Before, cancel), await Maps(difference.After, cancel));
        return [.. after.Keys.Union(before.Keys).Select(part => new FlowPair(before.GetValueOrDefault(part), after.GetValueOrDefault(part)))];
    }

    /// <summary>The maps of a member and of the accessors, local functions and handlers in it, by a name that a rename leaves alone.</summary>
    private static async Task<Dictionary<string, FlowMap>> Maps(Member? member, CancellationToken cancel)
    {
        Dictionary<string, FlowMap> maps = [];
        var holders = member?.Anatomy.Bodies.SelectMany(body => body.DescendantNodes()
            .Where(node => node is LocalFunctionStatementSyntax or AnonymousFunctionExpressionSyntax).Prepend(body));
        var scopes = holders?.Select(node => Scope.Around(node, member!.Model)).OfType<Scope>().DistinctBy(scope => scope.Syntax);
        foreach (var scope in scopes ?? [])
        {
            var part = scope.Syntax switch
            {
                AccessorDeclarationSyntax accessor when !accessor.IsKind(SyntaxKind.GetAccessorDeclaration) => accessor.Keyword.Text,
                LocalFunctionStatementSyntax or AnonymousFunctionExpressionSyntax => scope.Route ?? scope.Symbol.Name,
                _ => "",
            };
            maps.TryAdd(part, (await FlowQuery.Draw(member!.File.Snapshot, scope, cancel)).Map(scope));
        }
        return maps;
    }
}
