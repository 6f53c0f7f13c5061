using System.Collections.Concurrent;
using System.Collections.Immutable;

namespace Lab;

internal static class Shelves
{
    public static void Run()
    {
        Scalars(out _);
        Collections();
        Objects();
        Spans();
        Change();
        Hoisted(6).Wait();
        var trouble = new Trouble();
        Console.WriteLine("trouble"); // @trouble
        Console.WriteLine("over"); // @trouble-over
    }

    public static void Lists()
    {
        var small = Enumerable.Range(0, 100).ToList();
        var large = Enumerable.Range(0, 1_000_000).ToList();
        Console.WriteLine(small.Count + large.Count); // @lists
    }

    private static void Scalars(out int result)
    {
        const double Gravity = 9.81;
        const Rig Usual = Rig.Ketch;
        result = 5;
        char letter = 'é';
        ulong huge = ulong.MaxValue;
        float third = 1f / 3;
        decimal price = -0.050m;
        string text = "a \"b\"\n\\ ⚓";
        string essay = new('x', 10_000);
        var lights = Lights.Port | Lights.Stern;
        var unnamed = (Lights)4;
        DateTime? launched = new DateTime(1892, 10, 26, 13, 5, 0);
        Rig? absent = null;
        var zoned = new DateTimeOffset(2020, 1, 2, 3, 4, 5, TimeSpan.FromHours(2));
        var day = new DateOnly(2024, 2, 29);
        var watch = TimeSpan.FromMinutes(250);
        var id = new Guid("00112233-4455-6677-8899-aabbccddeeff");
        var fix = (Lat: 59.9, Place: ("Oslo", 1));
        object boxed = 17L;
        Console.WriteLine("scalars"); // @scalars
    }

    private static void Collections()
    {
        int[][] jagged = [[1], [2, 3]];
        string[,] chart = { { "a", "b" }, { "c", "d" } };
        var depths = new Dictionary<string, int> { ["bay"] = 4, ["gone"] = 0, ["sound"] = 30 };
        depths.Remove("gone");
        var berths = new Dictionary<Berth, Rig> { [new(1, "north")] = Rig.Ketch };
        var marks = new HashSet<char> { 'n', 's' };
        var queue = new Queue<int>([1, 2, 3]);
        queue.Dequeue();
        queue.Enqueue(4);
        var stack = new Stack<int>([1, 2]);
        var sorted = new SortedDictionary<int, string> { [2] = "two", [1] = "one" };
        var linked = new LinkedList<int>([7, 8]);
        var shared = new ConcurrentDictionary<string, int> { ["k"] = 1 };
        var frozen = ImmutableArray.Create(5, 6);
        IReadOnlyList<Cargo> hold = new List<Cargo> { new("tea", 2.5m) };
        var lazy = Enumerable.Range(1, 3).Select(n => n * n);
        var many = Enumerable.Range(0, 1_000_000).ToList();
        Console.WriteLine("collections"); // @collections
    }

    private static void Objects()
    {
        Hull hull = new Vessel("Maud", 36) { Rig = Rig.Ketch };
        var berth = new Berth(3, "east");
        var anchor = new Kedge();
        var flag = new Flag();
        var chest = new Chest<string>("gold", "map");
        var anonymous = new { Knots = 7, Wind = "SW" };
        var failure = new IOException("torn");
        Console.WriteLine("objects"); // @objects
    }

    private static unsafe void Spans()
    {
        Span<int> numbers = stackalloc int[] { 4, 5, 6 };
        ReadOnlySpan<char> word = "starboard".AsSpan(4);
        Span<string> names = new[] { "x", "y", "z" }.AsSpan(1);
        Span<Berth> places = new[] { new Berth(1, "a"), new Berth(2, "b") };
        int target = 11;
        int* pointer = &target;
        ref int alias = ref numbers[1];
        Console.WriteLine("spans"); // @spans
    }

    private static void Change()
    {
        int count = 1;
        string? label = "old";
        decimal fee = 1m;
        int? maybe = null;
        var rig = Rig.Sloop;
        var berth = new Berth(1, "west");
        var boat = new Vessel("Gjøa", 21);
        List<double> list = [1, 2];
        object thing = "x";
        Console.WriteLine("change"); // @change
        Console.WriteLine($"changed {count} {label} {fee} {maybe} {rig} {berth.Pier} {boat.Name} {list[1]} {thing}");
    }

    private static async Task Hoisted(int seed)
    {
        {
            int gone = seed;
            await Task.Yield();
            seed += gone;
        }
        int kept = seed + 1;
        Func<int> both = () => kept + seed;
        await Task.Yield();
        string after = "awake";
        Console.WriteLine(both() + after); // @hoisted
    }
}
