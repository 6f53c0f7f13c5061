namespace Sample;

/// <summary>A program to debug. Its first argument picks a scene, and tests find lines by their comments.</summary>
internal static class Program
{
    private static long turns;

    private static int Main(string[] args)
    {
        switch (args.FirstOrDefault()) // entry
        {
            case "values":
                Values();
                break;
            case "throw":
                Throw();
                break;
            case "spin":
                Spin();
                break;
            case "echo":
                Console.WriteLine($"heard {Console.ReadLine()}");
                break;
            case "flood":
                Flood(int.Parse(args[1]));
                break;
            case "await":
                Await().Wait();
                break;
            default:
                Console.WriteLine($"total {Loop()}"); // outer
                break;
        }

        return 3;
    }

    private static int Loop()
    {
        var total = 0; // before
        for (var i = 1; i <= 6; i++)
        {
            total += Square(i); // call
            Console.WriteLine($"turn {i}"); // print
        }

        return total; // after
    }

    private static int Square(int n)
    {
        var square = n * n; // square
        return square; // squared
    }

    private static async Task Await()
    {
        var later = await Later(); // await
        Console.WriteLine(later); // awaited
    }

    private static async Task<int> Later()
    {
        await Task.Delay(20);
        return Square(7);
    }

    private static void Values()
    {
        var numbers = Enumerable.Range(1, 250).ToList();
        string?[] names = ["a", null, "a", "b"];
        var empty = new List<int>();
        var ring = new Link { Name = "first" };
        ring.Next = new Link { Name = "second", Next = ring };
        var json = $$"""{"padding":"{{new string('x', 6000)}}"}""";
        var count = 1;
        count += numbers.Count; // values
        Console.WriteLine($"{count} {names.Length} {empty.Count} {ring.Name} {json.Length}"); // counted
    }

    private static void Throw()
    {
        var order = 42;
        throw new InvalidOperationException($"order {order} failed", new FormatException("bad digit")); // throw
    }

    private static void Spin()
    {
        Console.WriteLine("spinning");
        while (true)
        {
            turns++; // spin
            Thread.Sleep(1);
        }
    }

    private static void Flood(int lines)
    {
        for (var i = 1; i <= lines; i++)
        {
            Console.WriteLine($"line {i} {new string('.', 1000)}");
        }
    }

    private sealed class Link
    {
        public string Name = "";
        public Link? Next;
    }
}
