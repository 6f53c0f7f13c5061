using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Platform.Linux;

/// <summary>
/// To describe one frame, the runtime's data access library scans a table in the debuggee with over a thousand
/// four-byte reads, each a system call. Once a run of consecutive reads is under way, the rest of the page is fetched
/// at once. Any read that breaks the run discards it, so nothing stale outlives the scan.
/// </summary>
internal static unsafe class ReadAhead
{
    private const int PageSize = 4096, WordSize = 4;

    // A few consecutive words may just be a structure's fields.
    private const int RunBeforeReadingAhead = 8;

    private static readonly byte* s_page = (byte*)NativeMemory.Alloc(PageSize);
    private static long s_next, s_end;
    private static int s_run, s_file, s_busy;

    public static void Install(ImportTable imports)
    {
        void** slot = imports.Slot("pread64"u8);
        slot = slot != null ? slot : imports.Slot("pread"u8);
        if (slot != null)
        {
            *slot = (delegate* unmanaged<int, byte*, nint, long, nint>)&Read;
        }
    }

    [UnmanagedCallersOnly]
    private static nint Read(int file, byte* buffer, nint size, long address)
    {
        if (PageCache.TryRead(file, buffer, size, address))
        {
            return size;
        }
        if (Interlocked.Exchange(ref s_busy, 1) != 0)
        {
            return Libc.pread(file, buffer, size, address);
        }
        if (size != WordSize || address != s_next || file != s_file || address % WordSize != 0)
        {
            s_run = 0;
            s_end = 0;
            s_file = file;
        }
        s_next = address + size;
        byte* cached = s_page + (address & (PageSize - 1));
        if (s_next > s_end && ++s_run > RunBeforeReadingAhead)
        {
            s_end = address + Libc.pread(file, cached, (nint)(s_page + PageSize - cached), address);
        }
        bool served = s_next <= s_end;
        if (served)
        {
            *(int*)buffer = *(int*)cached;
        }
        Volatile.Write(ref s_busy, 0);
        return served ? size : Libc.pread(file, buffer, size, address);
    }
}
