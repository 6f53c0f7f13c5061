using System.Diagnostics;

namespace Lab;

internal static class Steps
{
    private static int Depth
    {
        get
        { // @getter
            return 4;
        }
    }

    public static void Run()
    {
        int first = Add(Depth, 1); // @s1
        string name = Name(Add(first, first)); // @s2
        Tuned.Engine.Call(Callback); // @s3
        Shielded(); // @s4
        int total = Add(Add(1, 2), Halve(8)); // @s5
        foreach (int wave in Waves()) // @s6
        { // @s7
            total += wave; // @s8
        }
        total = Fibonacci(12); // @s9
        decimal fee = Fee(); // @s10
        total++; // @s11
        Console.WriteLine($"total {total}"); // @s12
    }

    private static int Add(int left, int right)
    { // @add
        return left + right; // @add-body
    } // @add-end

    private static int Halve(int whole)
    { // @halve
        return whole / 2;
    }

    private static string Name(int number) => "no" + number;

    private static decimal Fee() => 2.5m;

    private static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);

    private static void Callback()
    { // @callback
    }

    [DebuggerStepThrough]
    private static void Shielded() => Halve(2);

    private static IEnumerable<int> Waves()
    { // @waves
        yield return 1;
    }
}
