using System.Diagnostics;

namespace Lab;

// Code that tells the debugger how to treat it, and code that is loaded from bytes.
internal static class Marks
{
    public static void Run()
    {
        Hidden(); // @m1
        StepThrough(); // @m2
        NonUserCode(); // @m3
        NonUserCodeAsync().Wait(); // @m4
        Generated.Run(); // @m5
    } // @m6

    public static void Retries()
    {
        int tries = 0;
        Tuned.Resilience.Retry(() => tries++ < 2 ? throw new IOException("sync") : 0);
        Tuned.Resilience.RetryAsync(async () =>
        {
            await Task.Delay(100);
            throw new IOException("async");
        }).Wait();
        Tuned.Resilience.Report(() => throw new TimeoutException("reported")); // @throw-reported
        Tuned.Engine.Swallow(() => throw new TimeoutException("plain")); // @throw-plain
    }

    public static void FromBytes()
    {
        string folder = Environment.GetEnvironmentVariable("PLUGIN")!;
        byte[] Read(string name) => File.ReadAllBytes(Path.Combine(folder, name));
        var plugin = System.Reflection.Assembly.Load(Read("plugin.bin"), Read("symbols.bin"));
        plugin.GetType("Rates.Rate")!.GetMethod("Percent")!.Invoke(null, [3]);
    }

    [DebuggerHidden]
    private static void Hidden() => Plain(); // @in-hidden

    [DebuggerStepThrough]
    private static void StepThrough() => Plain(); // @in-step-through

    [DebuggerNonUserCode]
    private static void NonUserCode() => Plain(); // @in-non-user

    [DebuggerNonUserCode]
    private static async Task NonUserCodeAsync() => await Task.FromResult(Plain()); // @in-non-user-async

    private static int Plain() => 1; // @plain

    [DebuggerStepThrough]
    private static class Generated
    {
        public static void Run() => Plain(); // @in-marked-type
    }
}
