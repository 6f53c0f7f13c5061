using System.Reflection;
using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Platform.Linux;

/// <summary>
/// To stop for a debugger, .NET 8 waits for each thread to call into the runtime, which a thread in a tight loop never
/// does. That would hang a pause, an evaluation's time-out, and every breakpoint on any other thread. Later runtimes
/// send such a thread the signal that brings it to a safe point for a garbage collection. For .NET 8 the adapter sends
/// that signal. Nothing tells the adapter that a stop is waiting, so the signal goes to every busy thread. It has no
/// effect when no stop is pending.
/// </summary>
internal static unsafe class BusyThreads
{
    public const int FirstRuntimeThatSignals = 9;

    private const int PeriodMilliseconds = 150;
    private const int QueuedSignal = -1;
    private const int StateField = 3, UserTimeField = 14;

    public static void Watch(int processId, string runtimeFolder) => new Thread(() =>
    {
        try
        {
            Thread.Sleep(PeriodMilliseconds);
            var version = AssemblyName.GetAssemblyName(runtimeFolder + "/System.Private.CoreLib.dll").Version;
            if (version?.Major < FirstRuntimeThatSignals)
            {
                Run(processId);
            }
        }
        catch (Exception failure) when (failure is IOException or BadImageFormatException or UnauthorizedAccessException)
        {
            // The process has ended.
        }
    })
    { IsBackground = true }.Start();

    /// <summary>A field of a stat file, numbered as in proc(5).</summary>
    public static string Field(string stat, int number) =>
        stat[(stat.LastIndexOf(')') + 2)..].Split(' ')[number - StateField];

    private static void Run(int processId)
    {
        for (string before = ""; ; Thread.Sleep(PeriodMilliseconds))
        {
            string used = Field(File.ReadAllText($"/proc/{processId}/stat"), UserTimeField);
            foreach (string task in used == before ? [] : Directory.GetDirectories($"/proc/{processId}/task"))
            {
                if (IsRunning(task))
                {
                    Signal(processId, int.Parse(Path.GetFileName(task)));
                }
            }
            before = used;
        }
    }

    private static bool IsRunning(string task)
    {
        try
        {
            return Field(File.ReadAllText(task + "/stat"), StateField) == "R";
        }
        catch (IOException)
        {
            return false;
        }
    }

    /// <summary>The runtime heeds this signal only when it names its own process as the sender.</summary>
    private static void Signal(int processId, int threadId)
    {
        int* information = stackalloc int[32];
        information[0] = Libc.__libc_current_sigrtmin();
        information[2] = QueuedSignal;
        information[4] = processId;
        int tgsigqueueinfo = RuntimeInformation.ProcessArchitecture == Architecture.X64 ? 297 : 240;
        Libc.syscall(tgsigqueueinfo, processId, threadId, information[0], information);
    }
}
