namespace Flightdeck.Adapter.Platform.Linux;

/// <summary>
/// Finds and ends the descendants of a process, also those that have left its session or process group.
/// </summary>
internal static unsafe class ProcessTree
{
    private const int SetChildSubreaper = 36;
    private const int StateField = 3;

    // A descendant may fork while it is being killed, so the tree is looked at again, though not for ever.
    private const int MaxKillRounds = 50, RoundMilliseconds = 2;

    /// <summary>
    /// Makes the adapter the parent of any descendant whose own parent ends, so that none drops out of its tree.
    /// </summary>
    public static void AdoptOrphans() => Libc.prctl(SetChildSubreaper, 1, 0, 0, 0);

    /// <summary>
    /// Collects the program's keeper and orphans as they end, as init would, until the adapter has no child left.
    /// </summary>
    public static void ReapOrphans() => new Thread(() =>
    {
        const int AnyChild = 0, EndedAndLeftWaiting = 0x1000004, InformationSize = 32, ProcessIdIndex = 4;
        int* information = stackalloc int[InformationSize];
        while (true)
        {
            int result = Libc.waitid(AnyChild, 0, information, EndedAndLeftWaiting);
            if (result != 0 && Libc.Errno != Libc.Interrupted)
            {
                return;
            }
            if (result == 0 && BelongsToProgram(information[ProcessIdIndex]))
            {
                Libc.waitpid(information[ProcessIdIndex], null, 0);
            }
            else
            {
                // .NET collects the children that it has started, and aborts if one is taken from it.
                Thread.Sleep(RoundMilliseconds);
            }
        }
    })
    { IsBackground = true }.Start();

    public static bool IsRunning(int processId) =>
        Read(processId, "stat") is not "" and var stat && BusyThreads.Field(stat, StateField) != "Z";

    /// <summary>The children of a process, then their children, and so on.</summary>
    public static List<int> Descendants(int processId)
    {
        var found = Children(processId);
        for (int i = 0; i < found.Count; i++)
        {
            found.AddRange(Children(found[i]));
        }
        return found;
    }

    /// <summary>Kills every process below the adapter that belongs to the program, and lists them.</summary>
    public static List<int> KillProgram()
    {
        var killed = new List<int>();
        for (int round = 0; round < MaxKillRounds; round++)
        {
            var running = Descendants(Environment.ProcessId).FindAll(id => BelongsToProgram(id) && IsRunning(id));
            if (running.Count == 0)
            {
                break;
            }
            running.ForEach(id => Libc.kill(id, Libc.SigKill));
            killed.AddRange(running.FindAll(id => !killed.Contains(id)));
            Thread.Sleep(RoundMilliseconds);
        }
        return killed;
    }

    /// <summary>A file of a process in /proc, or "" if the process has ended or is not ours to read.</summary>
    public static string Read(int processId, string file)
    {
        try
        {
            return File.ReadAllText($"/proc/{processId}/{file}");
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
        {
            return "";
        }
    }

    /// <summary>The program starts in a new session, and nothing that it starts can join the adapter's.</summary>
    private static bool BelongsToProgram(int processId) =>
        Libc.getsid(processId) is > 0 and var session && session != Libc.getsid(0);

    private static List<int> Children(int processId)
    {
        var children = new List<int>();
        try
        {
            foreach (string task in Directory.GetDirectories($"/proc/{processId}/task"))
            {
                string listed = Read(processId, $"task/{Path.GetFileName(task)}/children");
                children.AddRange(Array.ConvertAll(listed.Split(' ', StringSplitOptions.RemoveEmptyEntries), int.Parse));
            }
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
        {
            // The process has ended.
        }
        return children;
    }
}
