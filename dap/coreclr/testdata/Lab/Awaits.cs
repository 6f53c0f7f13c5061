namespace Lab;

internal static class Awaits
{
    public static void Run()
    {
        Task.WaitAll(Sail(1), Sail(2), Sail(3));
        Voyage().Wait();
    }

    private static async Task Sail(int boat)
    {
        await Task.Delay(boat == 2 ? 150 : 20); // @sail
        await Task.CompletedTask; // @sailed
        Console.WriteLine(boat); // @moored
    }

    private static async Task Voyage()
    {
        string port = "Bergen";
        int miles = await Leg(10); // @voyage
        miles += await Leg(20); // @second-leg
        try
        {
            await Wreck(); // @wreck-call
        }
        catch (IOException) // @wreck-catch
        {
        }
        await foreach (int buoy in Buoys())
        {
            miles += buoy; // @buoy
        }
        Console.WriteLine(port + miles); // @arrived
    }

    private static async ValueTask<int> Leg(int miles)
    { // @leg-open
        int[] parts = await Task.WhenAll(Stretch(miles)); // @leg
        return parts[0]; // @leg-return
    } // @leg-close

    // The delay is long enough for every caller to have suspended before this resumes.
    private static async Task<int> Stretch(int miles)
    {
        await Task.Delay(200);
        return miles + 1; // @stretch
    }

    private static async Task Wreck()
    {
        await Task.Delay(200);
        throw new IOException("rocks"); // @wreck
    }

    private static async IAsyncEnumerable<int> Buoys()
    {
        await Task.Delay(200);
        yield return 5; // @buoys
    }
}
