namespace Lab;

internal static class Throws
{
    public static void Run()
    {
        Catch(() => throw new ArgumentNullException("rope")); // @throw-argument
        Catch(() => int.Parse("ten")); // @throw-format
        Tuned.Engine.Swallow(() => throw new TimeoutException("fog")); // @throw-escaping
        Tuned.Engine.SwallowAsync(Escape).Wait();
    }

    public static void Crash()
    {
        int tries = 2;
        throw new AggregateException("both failed", new IOException("mast", new FormatException("knot")), new TimeoutException("wind")); // @crash
    }

    private static async Task Escape()
    {
        await Task.Delay(200);
        try
        {
            throw new NotSupportedException("caught here");
        }
        catch (NotSupportedException)
        {
        }
        throw new InvalidDataException("adrift"); // @throw-async
    }

    private static void Catch(Action action)
    {
        try
        {
            action();
        }
        catch (Exception)
        {
        }
    }
}
