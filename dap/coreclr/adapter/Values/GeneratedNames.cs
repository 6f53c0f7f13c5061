namespace Flightdeck.Adapter.Values;

/// <summary>
/// Reads the names that the C#, Visual Basic and F# compilers give to the variables that they move or add.
/// </summary>
internal static class GeneratedNames
{
    private const string HoistedInCSharp = ">5__", ClosureInCSharp = "<>8__";
    private const string HoistedInBasic = "$VB$ResumableLocal_", CapturedInBasic = "$VB$Local_";

    public static bool IsTemporary(string local) => local.Contains('<') || local.Contains('$');

    public static bool IsCapturedThis(string field) => field is "<>4__this" or "$VB$Me";

    /// <summary>
    /// The name of the variable that a field of a closure or a state machine holds, or null if the field holds no
    /// variable.
    /// </summary>
    public static string? SourceName(string field)
    {
        string name = field.IndexOf(HoistedInCSharp, StringComparison.Ordinal) is > 1 and var end ? field[1..end]
            : field.StartsWith(HoistedInBasic, StringComparison.Ordinal)
                ? field[HoistedInBasic.Length..field.LastIndexOf('$')]
            : field.StartsWith(CapturedInBasic, StringComparison.Ordinal) ? field[CapturedInBasic.Length..]
            : field;
        return IsTemporary(name) || name.Contains('@') ? null : name;
    }

    /// <summary>
    /// The number, from 1, under which the PDB has the scope of a state machine's local. It is null for any other
    /// field.
    /// </summary>
    public static int? HoistedNumber(string field)
    {
        if (field.StartsWith(HoistedInBasic, StringComparison.Ordinal))
        {
            return int.TryParse(field.AsSpan(field.LastIndexOf('$') + 1), out int index) ? index + 1 : null;
        }
        bool isHoisted = field.Contains(HoistedInCSharp) || field.StartsWith(ClosureInCSharp, StringComparison.Ordinal);
        return isHoisted && int.TryParse(field.AsSpan(field.LastIndexOf('_') + 1), out int number) ? number : null;
    }

    /// <summary>
    /// The member that a lambda or a local function is written in. For any other method, that is the method itself.
    /// </summary>
    public static string Member(string method)
    {
        int end = Math.Max(method.LastIndexOf(">g__", StringComparison.Ordinal),
            method.LastIndexOf(">b__", StringComparison.Ordinal));
        return end > 0 ? method[1..end] : method;
    }

    /// <summary>
    /// The name that the field of an accessor's property would have, or null if the method is not in an accessor.
    /// </summary>
    public static string? BackingField(string method) =>
        Member(method) is ['g' or 's', 'e', 't', '_', .. var property] ? $"<{property}>k__BackingField" : null;
}
