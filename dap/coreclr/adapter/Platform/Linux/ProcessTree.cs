namespace Flightdeck.Adapter.Platform.Linux;

/// <summary>Finds and ends the descendants of a process, also those that have left its session or process group.</summary>
internal static unsafe class ProcessTree
{
    private const int SetChildSubreaper = 36;
    private const int StateField = 3;

    // A descendant may fork while it is being killed, so the tree is looked at again, though not for ever.
    private const int MaxKillRounds = 50, KillRoundMilliseconds = 2;

    /// <summary>Makes the adapter the parent of any descendant whose own parent ends, so that none drops out of its tree.</summary>
    public static void AdoptOrphans() => Libc.prctl(SetChildSubreaper, 1, 0, 0, 0);

    /// <summary>Collects the adapter's children as they end, as init would, until it has none left.</summary>
    public static void ReapChildren() => new Thread(() =>
    {
        while (Libc.waitpid(-1, null, 0) > 0 || Libc.Errno == Libc.Interrupted)
        {
            // The keeper reports the only exit code that matters.
        }
    })
    { IsBackground = true }.Start();

    public static bool IsRunning(int processId) => Read(processId, "stat") is not "" and var stat && BusyThreads.Field(stat, StateField) != "Z";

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

    /// <summary>Kills every descendant of a process, and lists them.</summary>
    public static List<int> KillDescendants(int processId)
    {
        var killed = new List<int>();
        for (int round = 0; round < MaxKillRounds && Descendants(processId).FindAll(IsRunning) is { Count: > 0 } running; round++)
        {
            running.ForEach(id => Libc.kill(id, Libc.SigKill));
            killed.AddRange(running.FindAll(id => !killed.Contains(id)));
            Thread.Sleep(KillRoundMilliseconds);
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
