using System.Globalization;
using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Platform.Linux;

/// <summary>
/// Gives a runtime enough stack to report a stack overflow. The runtime handles an overflow on a spare stack of about
/// 32 KB. On .NET 9, telling the debugger takes more than that, so the spare stack overflows too, and the thread then
/// sleeps for ever. This class finds the runtime's variable that points to the spare stack. It points the variable at an
/// unused part of the stack of the runtime's own debugging thread, which only ever reads a pipe.
/// A process in which anything is not as expected is left unchanged.
/// </summary>
internal static class OverflowStack
{
    public const int FirstRuntimeWithEnough = 10;

    private const int SmallestSpare = 32 << 10, LargestSpare = 64 << 10;

    // The debugging thread keeps this much of its stack, and the new spare stack is at least as large.
    private const int Room = 256 << 10;

    // A thread tells its stack pointer only while it waits, which the debugging thread nearly always does.
    private const int MaxLooks = 1000;

    public static void Enlarge(int processId, nint runtimeBase)
    {
        try
        {
            using var memory = File.OpenHandle(
                $"/proc/{processId}/mem", FileMode.Open, FileAccess.ReadWrite, FileShare.ReadWrite);
            long inUse = DebuggingThreadStack(processId);
            var mappings = Mappings(processId);
            var variables = new List<long>();
            foreach (var data in VariablesOf(mappings, runtimeBase))
            {
                long[] words = new long[(data.End - data.Start) / sizeof(long)];
                RandomAccess.Read(memory, MemoryMarshal.AsBytes(words.AsSpan()), data.Start);
                variables.AddRange(PointersToSpare(words, mappings)
                    .ConvertAll(index => data.Start + (index * sizeof(long))));
            }
            if (variables.Count == 1 && mappings.Exists(stack => stack.Start <= inUse - (2 * Room) && inUse < stack.End))
            {
                RandomAccess.Write(memory, BitConverter.GetBytes((inUse - Room) & -Environment.SystemPageSize),
                    variables[0]);
            }
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException or NotSupportedException)
        {
            // The process has ended, or its memory is not ours to write.
        }
    }

    /// <summary>The stack pointer of the thread that reads the debugger's pipe, or 0.</summary>
    private static long DebuggingThreadStack(int processId)
    {
        string? task = Array.Find(Directory.GetDirectories($"/proc/{processId}/task"),
            task => ProcessTree.Read(processId, $"task/{Path.GetFileName(task)}/comm") == ".NET DebugPipe\n");
        for (int looks = 0; task != null && looks < MaxLooks; looks++)
        {
            if (File.ReadAllText(task + "/syscall").Split(' ') is [_, .., var stack, _])
            {
                return Hex(stack["0x".Length..]);
            }
            Thread.Sleep(1);
        }
        return 0;
    }

    /// <summary>
    /// A library's variables are in its writable mappings, and in the nameless mapping that follows them.
    /// </summary>
    private static List<Mapping> VariablesOf(List<Mapping> mappings, nint library)
    {
        int first = mappings.FindIndex(mapping => mapping.Start == library), end = first + 1;
        while (first >= 0 && end < mappings.Count && mappings[end].File == mappings[first].File)
        {
            end++;
        }
        return first < 0 || end == mappings.Count ? []
            : mappings.GetRange(first, end + 1 - first).FindAll(mapping => mapping.Access == "rw-p");
    }

    /// <summary>The spare stack starts with one guard page, and the variable points to its end.</summary>
    private static List<int> PointersToSpare(long[] words, List<Mapping> mappings)
    {
        int page = Environment.SystemPageSize;
        var guards = mappings.FindAll(mapping =>
            mapping is { Access: "---p", File: "0" } && mapping.End - mapping.Start == page);
        var found = new List<int>();
        for (int i = 0; i < words.Length; i++)
        {
            long word = words[i];
            if (word != 0 && word % page == 0
                && guards.Exists(guard => word - guard.End is >= SmallestSpare and <= LargestSpare))
            {
                found.Add(i);
            }
        }
        return found;
    }

    private static List<Mapping> Mappings(int processId)
    {
        var mappings = new List<Mapping>();
        foreach (string line in File.ReadAllLines($"/proc/{processId}/maps"))
        {
            string[] fields = line.Split(' '), range = fields[0].Split('-');
            mappings.Add(new(Hex(range[0]), Hex(range[1]), fields[1], fields[4]));
        }
        return mappings;
    }

    private static long Hex(string digits) => long.Parse(digits, NumberStyles.AllowHexSpecifier);

    /// <summary>
    /// A line of a process's memory map. The file is given by its inode, which is 0 if there is no file.
    /// </summary>
    private sealed record Mapping(long Start, long End, string Access, string File);
}
