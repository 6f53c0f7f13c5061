using System.Runtime.Loader;

namespace Lab;

internal static class Places
{
    public static void Run()
    {
        Loop();
        Nested(5);
        _ = Tides(2).ToList();
        _ = new Crate<long>(7).Pair("seven");
        _ = new Crate<string>().Pair(8);
        Sound(1);
        Sound("twice");
        Later().Wait();

        // @gap

        int sum = Math.Max( // @statement
            1, // @inside-statement
            2);
        Libraries();
    }

    public static void Crowd()
    {
        using var gate = new Barrier(4);
        var crew = Enumerable.Range(0, 4).Select(seat => new Thread(() => Row(seat, gate))).ToList();
        crew.ForEach(thread => thread.Start());
        crew.ForEach(thread => thread.Join());
    }

    // New threads keep arriving at one line, each after some work, and pass it three times.
    public static void Regatta()
    {
        for (int heat = 0; heat < 20; heat++)
        {
            var crew = Enumerable.Range(heat * 3, 3).Select(seat => new Thread(() => Race(seat))).ToList();
            crew.ForEach(thread => thread.Start());
            crew.ForEach(thread => thread.Join());
        }
    }

    public static void Plugin()
    {
        var assembly = new AssemblyLoadContext("plugin").LoadFromAssemblyPath(Environment.GetEnvironmentVariable("PLUGIN")!);
        assembly.GetType("Moved.Ferry")!.GetMethod("Fare")!.Invoke(null, [4]);
    }

    // The other thread never calls into the runtime, so it cannot stop of its own accord.
    public static void Spin()
    {
        long laps = 0;
        new Thread(() =>
        {
            while (laps >= 0)
            {
                laps++;
            }
        })
        { IsBackground = true }.Start();
        SpinWait.SpinUntil(() => laps > 0);
        Console.WriteLine("spinning"); // @spinning
    }

    private static void Row(int seat, Barrier gate)
    {
        gate.SignalAndWait();
        var oar = new Vessel("oar", seat);
        Console.WriteLine(oar.Length); // @row
    }

    private static void Race(int seat)
    {
        var oar = new Vessel("oar", seat);
        for (int work = 0; work < 20_000; work++)
        {
            _ = work.ToString();
        }
        for (int stroke = 0; stroke < 3; stroke++)
        {
            GC.KeepAlive(oar); // @stroke
        }
    }

    private static void Loop()
    {
        var fleet = new List<Vessel>();
        for (int n = 1; n <= 6; n++)
        {
            var boat = new Vessel("boat" + n, n * 10);
            fleet.Add(boat); // @loop
        }
        Console.WriteLine(fleet.Count); // @after-loop
    }

    private static void Nested(int depth)
    {
        string unit = "m";
        Func<int, string> label = metres =>
        {
            int total = metres + depth;
            // @gap-in-lambda
            return total + unit; // @lambda
        };
        label(2);
        Inner(4);
        _ = new[] { 9 }.Select(item => item + 1).Sum(); // @inline-lambda
        _ = Deeper(Twice(1)); // @local-functions

        static int Twice(int metres) => metres * 2;

        string Deeper(int metres) => depth + metres + unit;
    }

    private static void Inner(int knots)
    {
        int drift = 2;
        Course(1);

        int Course(int turn)
        {
            return turn + knots + drift; // @local-function
        }
    }

    private static IEnumerable<int> Tides(int count)
    {
        for (int tide = 0; tide < count; tide++)
        {
            yield return tide; // @iterator
        }
    }

    private static void Sound(int blasts)
    { // @sound-int
    }

    private static void Sound(string pattern)
    { // @sound-string
    }

    private static async Task Later()
    { // @later
        await Task.Yield();
    }

    private static void Libraries()
    {
        Moved.Ferry.Fare(3);
        Tuned.Engine.Revs(2);
    }

    private sealed class Crate<T>
    {
        private readonly T? _content;
        private readonly int _slats = 6; // @initialiser

        public Crate()
        {
        }

        public Crate(T content) => _content = content;

        public (T?, TOther) Pair<TOther>(TOther other)
        {
            return (_content, other); // @generic
        }
    }
}
