using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Platform.Linux;

/// <summary>
/// Removes the cost that dominates every stop. The runtime's data access library caches what it reads in a 4 MB
/// hash table, which it maps afresh, initialises page by page and unmaps twice for each debug event: two thousand
/// page faults. It never relies on that memory being zero, so here it gets the same block back each time.
/// A runtime that maps no such block is unaffected.
/// </summary>
internal static unsafe class CacheRecycler
{
    private const int TableSize = 4 << 20;
    private const int PrivateAnonymous = 0x22, ReadWrite = 3, HugePages = 14;

    private static nint s_table;
    private static int s_inUse;

    public static void Install(ImportTable imports)
    {
        void** map = imports.Slot("mmap64"u8), unmap = imports.Slot("munmap"u8);
        map = map != null ? map : imports.Slot("mmap"u8);
        if (map == null || unmap == null || (s_table == 0 && !Reserve()))
        {
            return;
        }
        *unmap = (delegate* unmanaged<nint, nint, int>)&Unmap;
        *map = (delegate* unmanaged<nint, nint, int, int, int, long, nint>)&Map;
    }

    /// <summary>
    /// Huge pages, where the kernel grants them, also spare a thousand address translations on each pass.
    /// </summary>
    private static bool Reserve()
    {
        const int HugePageSize = 2 << 20;
        nint block = Libc.mmap(0, TableSize + HugePageSize, ReadWrite, PrivateAnonymous, -1, 0);
        s_table = block == -1 ? 0 : (block + HugePageSize - 1) & -HugePageSize;
        Libc.madvise(s_table, TableSize, HugePages);
        return s_table != 0;
    }

    [UnmanagedCallersOnly]
    private static nint Map(nint address, nint size, int protection, int flags, int file, long offset)
    {
        bool isTable = address == 0 && size == TableSize && flags == PrivateAnonymous;
        if (isTable)
        {
            PageCache.Open();
        }
        return isTable && Interlocked.Exchange(ref s_inUse, 1) == 0
            ? s_table
            : Libc.mmap(address, size, protection, flags, file, offset);
    }

    [UnmanagedCallersOnly]
    private static int Unmap(nint address, nint size)
    {
        if (size == TableSize)
        {
            PageCache.Close();
        }
        if (address != s_table)
        {
            return Libc.munmap(address, size);
        }
        Volatile.Write(ref s_inUse, 0);
        return 0;
    }
}
