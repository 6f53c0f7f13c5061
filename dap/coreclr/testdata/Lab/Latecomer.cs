namespace Lab;

// Sends the finalizer's thread, or the program's first other one, on the way to its first managed code.
internal sealed class Latecomer
{
    ~Latecomer() => Arrive();

    public static void Run(string who)
    {
        Action wake = who == "finalizer" ? Abandon : new Thread(Arrive) { Name = "latecomer" }.Start;
        Console.WriteLine("waking");
        wake(); // @wake
        Thread.Sleep(Timeout.Infinite);
    }

    private static void Arrive() => Console.WriteLine("arrived");

    private static void Abandon()
    {
        Make();
        GC.Collect();

        static void Make() => _ = new Latecomer();
    }
}
