using System.Diagnostics;

namespace Lab;

internal enum Rig : byte
{
    Sloop,
    Ketch,
}

[Flags]
internal enum Lights
{
    None = 0,
    Port = 1,
    Starboard = 2,
    Stern = 8,
}

internal interface IFloats
{
    int Draught { get; }
}

internal record struct Berth(int Pier, string Side);

internal sealed record Cargo(string Name, decimal Value);

internal class Hull
{
    protected readonly int Planks = 40;

    public virtual string Kind => "hull";
}

internal sealed class Vessel(string name, int length) : Hull, IFloats
{
    public const int MaxCrew = 12;

    public static readonly string Registry = string.Concat("N", "IS");

    private int _calls;

    public string Name { get; set; } = name;

    public int Length => length;

    public Rig Rig { get; init; }

    public Vessel? Tender { get; set; }

    public decimal Fee => Length * 1.5m;

    public override string Kind => "vessel";

    int IFloats.Draught => 3;

    public int Call() => ++_calls;

    public string Hail(object whom, int times = 1) => $"{whom} x{times}";

    private static int Secret(long seed) => (int)seed + 1;
}

[DebuggerDisplay("{Name,nq} at {Depth(),h} \\{{Note}}")]
internal class Anchor
{
    public string Name = "bower";
    public string Note = "rusty";

    public int Depth() => 31;

    public override string ToString() => "unused";
}

internal sealed class Kedge : Anchor;

internal sealed class Flag
{
    public override string ToString() => string.Join('-', "red", "white");
}

[DebuggerTypeProxy(typeof(ChestView<>))]
internal sealed class Chest<T>(params T[] items)
{
    internal T[] Items => items;
}

internal sealed class ChestView<T>(Chest<T> chest)
{
    public int Size => chest.Items.Length;

    [DebuggerBrowsable(DebuggerBrowsableState.RootHidden)]
    public T[] Contents => chest.Items;

    [DebuggerBrowsable(DebuggerBrowsableState.Never)]
    public int Hidden => 1;
}

internal sealed class Trouble
{
    public int Calm = 1;

    public int Leaks => throw new InvalidOperationException("water");

    public int Circular => Circular;

    public int Spins
    {
        get
        {
            while (Calm > 0)
            {
            }
            return 0;
        }
    }
}
