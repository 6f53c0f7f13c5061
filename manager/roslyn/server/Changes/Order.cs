namespace Flightdeck.Roslyn.Changes;

/// <summary>Finds the members that have changed their place within a type.</summary>
internal static class Order
{
    /// <summary>The fewest present members whose moving explains the new order.</summary>
    public static HashSet<Member> Disturbed(IEnumerable<Member> after) =>
    [
        .. after.Where(member => member.Parent?.Other is { } holder && member.Other?.Parent == holder)
            .GroupBy(member => member.Parent)
            .Select(siblings => siblings.OrderBy(member => member.Anatomy.Name.SpanStart).ToList())
            .SelectMany(siblings => siblings.Except(LongestInOrder(siblings))),
    ];

    private static IEnumerable<Member> LongestInOrder(List<Member> siblings)
    {
        List<int> positions = [], ends = []; // for each length, the run of that length that ends soonest
        var previous = new int[siblings.Count];
        for (var i = 0; i < siblings.Count; i++)
        {
            var position = siblings[i].Other!.Anatomy.Name.SpanStart;
            var length = ~positions.BinarySearch(position);
            previous[i] = length == 0 ? -1 : ends[length - 1];
            if (length == ends.Count)
            {
                positions.Add(0);
                ends.Add(0);
            }
            (positions[length], ends[length]) = (position, i);
        }
        for (var i = ends[^1]; i >= 0; i = previous[i])
        {
            yield return siblings[i];
        }
    }
}
