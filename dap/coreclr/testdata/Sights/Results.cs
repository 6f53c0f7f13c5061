namespace Sights;

internal record struct Narrow(byte A, byte B, byte C);

internal record struct Mixed(float Ratio, int Count, double Weight);

internal record struct Named(string Name, int Size);

internal record struct Wide(long First, Named Inner, decimal Price, object Last);

/// <summary>Calls whose results come back in each of the ways that structs do.</summary>
internal static class Results
{
    public static void Run()
    {
        Take(Same(new Narrow(1, 2, 3)), Same(new Mixed(0.5f, 7, 2.25)), Same(new Named(new string('n', 2), 4))); // @small-results
        Take(Same(new Wide(1, new(new string('w', 2), 2), 3.5m, 4)), Collect()); // @wide-result
        Take(Same<int?>(5), Same<int?>(null), Same((1, "one")), Day()); // @framework-results
        _ = Word().Length + Numbers().Length; // @span-results
        Console.WriteLine("results"); // @results-over
    }

    private static T Same<T>(T value) => value;

    private static DateOnly Day() => new(2024, 2, 29);

    private static ReadOnlySpan<char> Word() => "starboard".AsSpan(4);

    private static Span<int> Numbers() => new[] { 4, 5, 6 }.AsSpan(1);

    private static bool Collect()
    {
        GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: true);
        return true;
    }

    private static void Take(params object?[] values) => GC.KeepAlive(values);
}
