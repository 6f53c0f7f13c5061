using System.Diagnostics;

namespace Relay;

public static class Signer
{
    public static string Sign(int id)
    {
        int sum = 0;
        foreach (int digit in Digits(id))
        {
            sum += digit;
        }
        try
        {
            Refuse(sum);
        }
        catch (InvalidOperationException) when (sum >= 0)
        {
            sum = 0;
        }
        if (id % 2 == 0)
        {
            return Even();
        }
        return Odd();
    }

    public static int Fault()
    {
        return new StackFrame(0, true).GetFileLineNumber(); // its own line
    }

    private static IEnumerable<int> Digits(int id)
    {
        yield return id % 10;
    }

    private static void Refuse(int sum)
    {
        if (sum == 7)
        {
            throw new InvalidOperationException();
        }
    }

    private static string Even() => "dotnet ";

    private static string Odd() => "DOTNET ";
}
