using System.Diagnostics;

namespace Lab;

internal static class Processes
{
    public static void Report(string[] args)
    {
        Console.WriteLine($"args [{string.Join("|", args)}]");
        Console.WriteLine($"env [{Environment.GetEnvironmentVariable("TIDE")}|{Environment.GetEnvironmentVariable("Logging:Level")}]");
        Console.WriteLine($"cwd [{Environment.CurrentDirectory}]");
        Console.WriteLine($"tuning [{Environment.GetEnvironmentVariable("DOTNET_EnableWriteXorExecute")}]");
        Console.WriteLine($"runtime {Environment.Version.Major}");
        Console.WriteLine("\u001b[32mgrön\u001b[0m ⚓");
        Console.Error.WriteLine("a warning");
        Debug.WriteLine("for the debugger");
        Debug.WriteLine("Harbour: Debug: runtime");
        Environment.ExitCode = 9;
    }

    // Ends by itself, in case a test fails to end it.
    public static void Idle()
    {
        new Thread(Keep) { Name = "lookout", IsBackground = true }.Start();
        var harbour = new Vessel("Fram", 39);
        for (int beat = 0; beat < 6000; beat++)
        {
            Console.WriteLine($"beat {beat}"); // @beat
            Thread.Sleep(20); // @rest
        }
    }

    public static void Ask()
    {
        Console.Write("name? ");
        string? name = Console.ReadLine();
        Console.WriteLine($"hello {name}, a key?");
        var key = Console.ReadKey(intercept: true);
        Console.WriteLine($"key {key.Key} redirected {Console.IsInputRedirected}");
    }

    public static void Break()
    {
        Debugger.Break(); // @debugger-break
    }

    private static void Keep()
    {
        Thread.Sleep(Timeout.Infinite); // @lookout
    }
}
