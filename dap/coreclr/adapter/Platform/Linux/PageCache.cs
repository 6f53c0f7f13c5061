using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Platform.Linux;

/// <summary>
/// Before the debugging library reports an exception, it walks the thread's whole stack with hundreds of small reads
/// from a few pages, and each read is a system call. This cache fetches each of those pages once. It keeps them only as
/// long as the data access library keeps its own cache, which that library drops whenever the program has run.
/// The session thread, which is the only foreground thread, does not use the cache, because it also writes to the program.
/// </summary>
internal static unsafe class PageCache
{
    private const int PageSize = 4096, Slots = 128;

    [ThreadStatic]
    private static Slot* s_slots;

    // The pages that were read in another generation are stale. Nothing is cached in generation 0.
    private static long s_generation, s_lastGeneration;

    public static void Open() => Volatile.Write(ref s_generation, Interlocked.Increment(ref s_lastGeneration));

    public static void Close() => Volatile.Write(ref s_generation, 0);

    /// <summary>Returns false if the caller has to make the read.</summary>
    public static bool TryRead(int file, byte* buffer, nint size, long address)
    {
        long generation = Volatile.Read(ref s_generation), start = address & -PageSize;
        if (generation == 0 || address + size > start + PageSize || !Thread.CurrentThread.IsBackground)
        {
            return false;
        }
        if (s_slots == null)
        {
            s_slots = (Slot*)NativeMemory.AllocZeroed(Slots, (nuint)sizeof(Slot));
        }
        var slot = s_slots + ((ulong)start / PageSize % Slots);
        if (slot->Generation != generation || slot->Start != start || slot->File != file)
        {
            slot->Generation = Libc.pread(file, slot->Bytes, PageSize, start) == PageSize ? generation : 0;
            slot->Start = start;
            slot->File = file;
        }
        if (slot->Generation == generation)
        {
            Buffer.MemoryCopy(slot->Bytes + (address - start), buffer, size, size);
        }
        return slot->Generation == generation;
    }

    private struct Slot
    {
        public long Generation, Start;
        public int File;
        public fixed byte Bytes[PageSize];
    }
}
