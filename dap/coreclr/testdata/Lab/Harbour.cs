using System.Text;
using static System.Math;
using Manifest = System.Collections.Generic.List<Lab.Cargo>;

namespace Lab;

internal sealed class Harbour<TName>(TName name)
{
    private static readonly object s_gate = new();
    private static int s_visits = 3;

    private readonly List<Vessel> _fleet = [new("Fram", 39), new("Gjøa", 21) { Rig = Rig.Ketch }];

    private enum Tide
    {
        Ebb,
        Flood,
    }

    private Rig Rig => Rig.Ketch;

    public void Run()
    {
        int a = 9;
        long wide = 1L << 40;
        uint bits = 0xF0;
        byte small = 200;
        double half = 0.5;
        int? none = null;
        string word = "keel";
        var boat = _fleet[0];
        Vessel? nothing = null;
        IFloats floats = boat;
        object boxed = boat;
        var tide = Tide.Flood;
        var pair = (Count: 2, Word: "two");
        var rows = _fleet.Select(vessel => new { vessel.Name, Double = vessel.Length * 2 }).ToList();
        Manifest manifest = [new("tea", 2.5m), new("silk", 10m)];
        Func<int, int> triple = n => n * 3;
        var log = new StringBuilder("log");
        var local = new Ledger();
        dynamic loose = "rope";
        Hold();
        Console.WriteLine($"{name} {Abs(a)} {s_visits}"); // @expressions
        GC.Collect();
        Console.WriteLine($"a is {a}");
    }

    /// <summary>Leaves another thread holding the gate for good.</summary>
    private static void Hold()
    {
        using var held = new ManualResetEventSlim();
        new Thread(() =>
        {
            Monitor.Enter(s_gate);
            held.Set();
            Thread.Sleep(Timeout.Infinite);
        })
        { IsBackground = true }.Start();
        held.Wait();
    }

    private int Berths(int extra) => _fleet.Count + extra;
}

file sealed class Ledger
{
    public int[] Entries { get; } = [1, 2];
}
