namespace Tuned;

public static class Engine
{
    private static int s_strokes;

    // These two call each other without end.
    public static int Intake => ++s_strokes + Exhaust;

    public static int Exhaust => Intake + 1;

    public static int Revs(int gear)
    {
        Console.WriteLine($"gear {gear}"); // @tuned
        return gear * 900;
    }

    public static void Call(Action action) => action();

    public static void Swallow(Action action)
    {
        try
        {
            action();
        }
        catch (Exception)
        {
        }
    }

    public static async Task SwallowAsync(Func<Task> action)
    {
        try
        {
            await action();
        }
        catch (Exception)
        {
        }
    }
}
