namespace Flightdeck.Adapter.Expressions;

/// <summary>Visual Studio's format specifiers, as in "flags,h" and "name,nq".</summary>
internal static class Specifiers
{
    /// <summary>Returns the expression without its specifiers, which it applies to the style.</summary>
    public static string Split(string text, ref Style style)
    {
        text = text.Trim().TrimEnd(';');
        for (int comma = text.LastIndexOf(','); comma > 0; comma = text.LastIndexOf(','))
        {
            var changed = text[(comma + 1)..].Trim() switch
            {
                "h" or "x" => style with { Hexadecimal = true },
                "d" => style with { Hexadecimal = false },
                "nq" => style with { NoQuotes = true },
                "raw" => style with { Raw = true },
                "results" => style with { Results = true },
                "ac" or "nse" or "hidden" => style,
                _ => null,
            };
            if (changed == null)
            {
                break;
            }
            style = changed;
            text = text[..comma].TrimEnd();
        }
        return text;
    }
}
