namespace Flightdeck.Adapter.Values;

internal static class Identifiers
{
    private const string Keywords =
        " abstract as base bool break byte case catch char checked class const continue decimal default delegate do"
        + " double else enum event explicit extern false finally fixed float for foreach goto if implicit in int "
        + "interface internal is lock long namespace new null object operator out override params private protected "
        + "public readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw "
        + "true try typeof uint ulong unchecked unsafe ushort using virtual void volatile while ";

    public static bool IsKeyword(string word) => Keywords.Contains(" " + word + " ", StringComparison.Ordinal);

    public static bool IsPart(char c) => char.IsLetterOrDigit(c) || c == '_';

    public static bool IsValid(string name) => name != "" && !char.IsDigit(name[0]) && name.All(IsPart);

    public static string Escape(string name) => IsKeyword(name) ? "@" + name : name;
}
