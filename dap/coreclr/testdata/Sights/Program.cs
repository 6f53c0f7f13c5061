using System.Collections.Concurrent;
using System.Collections.Immutable;
using System.Collections.ObjectModel;
using System.Runtime.Loader;
using System.Text.Json.Nodes;

namespace Sights;

// The first argument picks a scenario. Tests find lines by their "@name" comments.
internal static class Program
{
    private static void Main(string[] args)
    {
        switch (args[0])
        {
            case "objects":
                Objects();
                Proxies();
                Sequences();
                Large();
                Results.Run();
                Hidden(3);
                LoadTwice();
                break;
            case "hazards":
                Hazards();
                break;
            default:
                Overflow(0);
                break;
        }
    }

    private static void Objects()
    {
        var pump = new Pump("diesel");
        var book = new Book { Id = 7, Title = "Sea Room", Pages = 391, Author = new Pump("ink"), Shelf = "B" };
        var trio = new Trio<int>();
        var names = new Trio<string>();
        var spots = new Trio<Spot>();
        var packet = new Packet();
        (trio[0], trio[2], names[1], spots[1]) = (5, 7, "mid", new Spot { X = 3 });
        var json = new JsonArray(1, "two", new JsonObject { ["three"] = 3 });
        var packed = new Nibbles(0x12);
        var version = new Version(1, 2);
        var ticker = new Ticker();
        Console.WriteLine("objects"); // @objects
        Console.WriteLine($"sees {trio[1]} {spots[1].X} {pump.Position.X} {ticker.Ticks}");
    }

    private static void Proxies()
    {
        var blog = Emitted.Proxy<Blog>();
        var mock = Emitted.Proxy<IGauge>();
        for (int i = 0; i < 2; i++)
        {
            Console.WriteLine("proxies"); // @proxies
        }
    }

    private static void Sequences()
    {
        List<Book> items = [new() { Title = "Fram" }, new() { Title = "Maud" }];
        var table = new Table();
        var endless = Endless();
        Console.WriteLine("sequences"); // @sequences
    }

    private static IEnumerable<int> Endless()
    {
        while (true)
        {
            yield return 1;
        }
    }

    private static void Large()
    {
        int[] numbers = [.. Enumerable.Range(0, 5000)];
        var linked = new LinkedList<int>(numbers);
        var queue = new ConcurrentQueue<int>(numbers);
        var observed = new ObservableCollection<int>(numbers);
        var sorted = new SortedSet<int>(numbers);
        var immutable = ImmutableList.CreateRange(numbers);
        Console.WriteLine("large"); // @large
    }

    private static int Count => -1;

    private static void Hidden(int Count)
    {
        Action inner = () =>
        {
            Console.WriteLine("hidden"); // @not-captured
        };
        inner();
    }

    private static void LoadTwice()
    {
        var copy = new AssemblyLoadContext("second").LoadFromAssemblyPath(typeof(Program).Assembly.Location);
        copy.GetType("Sights.Twice")!.GetMethod("Run")!.Invoke(null, null);
    }

    private static void Hazards()
    {
        var first = new Link("a");
        var second = new Link("b") { Next = first };
        first.Next = second;
        var slow = new Slow();
        var loops = new Loops();
        var detours = new Detours();
        var ring = new Ring();
        ring.Next = new Ring { Next = ring };
        Console.WriteLine("hazards"); // @hazards
        Console.WriteLine("again"); // @hazards-again
        Console.WriteLine("survived"); // @hazards-over
    }

    private static int Overflow(int depth) => Overflow(depth + 1) + 1; // @overflow
}

public static class Twice
{
    public static void Run()
    {
        List<Spot> xs = [new() { X = 2 }, new() { X = 3 }];
        Console.WriteLine(xs.Count); // @twice
        // On .NET 10.0.0, a long category leaves bytes behind that spoil the next array that a debugger's call returns.
        System.Diagnostics.Debugger.Log(0, new string('x', 100), "");
        Console.WriteLine(xs.Count); // @logged
    }
}
