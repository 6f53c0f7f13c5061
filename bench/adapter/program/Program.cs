// The program that bench/adapter debugs. The benchmark finds its lines by the comments at their ends.
// The program times its own loops, so that the figures include everything that a debugger adds to them.
using System.Diagnostics;
using System.Globalization;

internal enum Runway { North, South }

internal sealed record Airport(string Code, int Elevation);

internal sealed class Aircraft
{
    private readonly int seats = 90;

    public int Seats => seats * 2;

    public override string ToString() => $"{Seats} seats";
}

internal static class Program
{
    // Each loop runs for a fixed time, because debuggers differ a hundredfold in speed.
    private static readonly TimeSpan LoopTime = TimeSpan.FromMilliseconds(400);

    // The first passes are not timed, because a debugger may prepare itself during them.
    private const int WarmUpPasses = 10;

    private static void Main(string[] args)
    {
        StepThroughLocals();
        double condition = MillisecondsPerPass(PassCondition);
        PassCondition(-1);
        double exception = MillisecondsPerPass(CatchException);
        File.WriteAllText(args[0], string.Create(CultureInfo.InvariantCulture, $"{condition} {exception}"));
    } // end

    private static string StepThroughLocals()
    {
        int steps = 0;
        long distance = 5_540_000;
        double fuel = 61.5;
        decimal fare = 349.99m;
        bool cleared = true;
        char gate = 'B';
        string flight = "FD 117";
        string? remark = null;
        int? delay = 12;
        var runway = Runway.South;
        var departure = new DateTime(2030, 5, 17);
        var origin = new Airport("OSL", 208);
        var aircraft = new Aircraft();
        int[] levels = [310, 330, 350];
        var crew = new List<string> { "captain", "first officer" };
        var load = new Dictionary<string, int> { ["bags"] = 140 };
        while (steps < 1000) // start
        {
            steps++;
        }
        return $"{distance}{fuel}{fare}{cleared}{gate}{flight}{remark}{delay}{runway}{departure}" +
            $"{origin}{aircraft}{levels}{crew}{load}";
    }

    private static double MillisecondsPerPass(Func<int, int> pass)
    {
        for (int i = 0; i < WarmUpPasses; i++)
        {
            pass(i);
        }
        int passes = 0;
        var clock = Stopwatch.StartNew();
        while (clock.Elapsed < LoopTime)
        {
            pass(passes++);
        }
        return clock.Elapsed.TotalMilliseconds / passes;
    }

    private static int PassCondition(int pass)
    {
        return pass + 1; // condition
    }

    private static int CatchException(int pass)
    {
        try
        {
            return Fail();
        }
        catch (InvalidOperationException)
        {
            return pass;
        }
    }

    private static int Fail() => throw new InvalidOperationException("expected");
}
