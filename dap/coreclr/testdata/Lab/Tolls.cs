namespace Lab;

// Calls whose results the runtime does not give, in each place that the compiled code may put them.
internal class Tolls
{
    private decimal _paid;

    private enum Wide : long
    {
        Far = 1L << 40,
    }

    public static void Run()
    {
        var tolls = new Tolls();
        tolls.Plain();
        tolls.Hoisted().Wait();
    }

    protected virtual decimal Toll(int tons) => tons * 1.5m;

    private static Rig Rigging() => Rig.Ketch;

    private static Wide Reach() => Wide.Far;

    private static DayOfWeek Day() => DayOfWeek.Friday;

    private void Plain()
    {
        decimal toll = Toll(1); // @plain-tolls
        _paid = Toll(2) + Toll(3);
        var rig = Rigging();
        Console.WriteLine($"{Day()} {Reach()}".Length);
    }

    private async Task Hoisted()
    {
        decimal toll = Toll(1); // @hoisted-tolls
        _paid += await Task.FromResult(Toll(2));
        var rig = Rigging();
        var (day, reach) = (Day(), Reach());
    }
}
