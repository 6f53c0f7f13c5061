namespace Flightdeck.MetadataEditing;

/// <summary>The columns of the metadata tables of ECMA-335 and of portable PDBs, as far as their widths go.</summary>
internal static class Schema
{
    public const int Tables = 64;

    private const string HasAttribute = "06 04 01 02 08 09 0A 00 0E 17 14 11 1A 1B 20 23 26 27 28 2A 2C 2B";

    // A column is 2 or 4 bytes; an index into the heap of (S)trings, (G)uids or (B)lobs; # and a table's number; or one of the coded indexes.
    private static readonly string[] s_columns =
    [
        "2 S G G G", "Scope S S", "4 S S Type #04 #06", "#04", "2 S B", "#06", "4 2 2 S B #08", "#08",
        "2 2 S", "#02 Type", "MemberParent S B", "2 Constant B", "Attributed Constructor B", "Marshalled B", "2 Secured B", "2 4 #02",
        "4 #04", "B", "#02 #14", "#14", "2 S Type", "#02 #17", "#17", "2 S B",
        "2 #06 Semantics", "#02 Method Method", "S", "B", "2 Forwarded S #1A", "4 #04", "4 4", "4",
        "4 2 2 2 2 4 B S S", "4", "4 4 4", "2 2 2 2 4 B S S B", "4 #23", "4 4 4 #23", "4 S B", "4 4 S S Implementation",
        "4 4 S Implementation", "#02 #02", "2 2 Generic S", "Method B", "#2A Type", "", "", "",
        "B G B G", "#30 B", "#06 #35 #33 #34 4 4", "2 2 S", "S B", "#35 B", "#06 #06", "Debugged G B",
    ];

    // The bits of each coded index's tag, and the tables that it can point into.
    private static readonly Dictionary<string, (int Bits, string Tables)> s_coded = new()
    {
        ["Scope"] = (2, "00 1A 23 01"),
        ["Type"] = (2, "02 01 1B"),
        ["MemberParent"] = (3, "02 01 1A 06 1B"),
        ["Constant"] = (2, "04 08 17"),
        ["Attributed"] = (5, HasAttribute),
        ["Constructor"] = (3, "06 0A"),
        ["Marshalled"] = (1, "04 08"),
        ["Secured"] = (2, "02 06 20"),
        ["Semantics"] = (1, "14 17"),
        ["Method"] = (1, "06 0A"),
        ["Forwarded"] = (1, "04 06"),
        ["Implementation"] = (2, "26 23 27"),
        ["Generic"] = (1, "02 06"),
        ["Debugged"] = (5, HasAttribute + " 30 32 33 34 35"),
    };

    /// <summary>Says which of a table's columns take four bytes. The bits of wideHeaps are for strings, guids and blobs.</summary>
    public static bool[] WideColumns(int table, int[] rows, int wideHeaps) => Array.ConvertAll(s_columns[table].Split(' '), column => column switch
    {
        "2" or "4" => column == "4",
        "S" or "G" or "B" => (wideHeaps & (1 << "SGB".IndexOf(column[0]))) != 0,
        ['#', .. var target] => rows[Convert.ToInt32(target, 16)] > ushort.MaxValue,
        _ => Array.Exists(s_coded[column].Tables.Split(' '), target => rows[Convert.ToInt32(target, 16)] > ushort.MaxValue >> s_coded[column].Bits),
    });
}
