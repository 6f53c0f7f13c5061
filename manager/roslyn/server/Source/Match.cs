namespace Flightdeck.Roslyn.Source;

/// <summary>Says how well what has been typed fits a name.</summary>
internal static class Match
{
    /// <summary>The kinds of fit, best first.</summary>
    internal enum Fit { Exact, Prefix, PrefixInAnyCase, Humps, Inside }

    public static Fit? Of(string typed, string name) =>
        name == typed ? Fit.Exact
        : name.StartsWith(typed, StringComparison.Ordinal) ? Fit.Prefix
        : name.StartsWith(typed, StringComparison.OrdinalIgnoreCase) ? Fit.PrefixInAnyCase
        : StartsWords(typed, name) ? Fit.Humps
        : name.Contains(typed, StringComparison.OrdinalIgnoreCase) ? Fit.Inside
        : null;

    /// <summary>
    /// Whether each letter begins a word of the name or follows the letter before, as "ApDis" does for ApplyDiscount.
    /// </summary>
    private static bool StartsWords(string typed, string name)
    {
        // Bit i is set if the letters so far can match up to just before name[i]. Only the first 63 letters of a name are used.
        var length = Math.Min(name.Length, 63);
        var ends = 1UL;
        foreach (var letter in typed)
        {
            var next = 0UL;
            for (var i = System.Numerics.BitOperations.TrailingZeroCount(ends); i < length; i++)
            {
                var follows = (ends >> i & 1) == 1 || char.IsUpper(name[i]) || name[i - 1] == '_';
                next |= follows && char.ToUpperInvariant(name[i]) == char.ToUpperInvariant(letter) ? 2UL << i : 0;
            }
            ends = next;
        }
        return ends != 0;
    }
}
