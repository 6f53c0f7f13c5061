using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Platform.Linux;

/// <summary>
/// Redirects the C library calls of one 64-bit ELF library that is loaded in the adapter's own process.
/// </summary>
internal sealed unsafe class ImportTable
{
    private const int LinkMapRequest = 2;
    private const int RelocationsSize = 2, Strings = 5, Symbols = 6, Relocations = 23;
    private const int EntrySize = 24;
    private const int ReadWrite = 3;

    private readonly nint _base;
    private readonly nint* _dynamic;

    public ImportTable(nint library)
    {
        nint* map = null;
        var dlinfo = (delegate* unmanaged<nint, int, nint**, int>)NativeLibrary.GetExport(
            NativeLibrary.GetMainProgramHandle(), "dlinfo");
        if (dlinfo(library, LinkMapRequest, &map) == 0)
        {
            _base = map[0];
            _dynamic = (nint*)map[2];
        }
    }

    /// <summary>
    /// The slot through which the library calls a function, or null if the library does not import the function.
    /// </summary>
    public void** Slot(ReadOnlySpan<byte> name)
    {
        nint relocations = Address(Relocations), symbols = Address(Symbols), strings = Address(Strings);
        for (nint at = relocations, end = relocations + Entry(RelocationsSize); at < end; at += EntrySize)
        {
            uint symbol = ((uint*)at)[3];
            byte* imported = (byte*)strings + *(uint*)(symbols + (symbol * EntrySize));
            if (MemoryMarshal.CreateReadOnlySpanFromNullTerminated(imported).SequenceEqual(name))
            {
                nint slot = _base + *(nint*)at;
                return Libc.mprotect(slot & -Environment.SystemPageSize, Environment.SystemPageSize, ReadWrite) == 0
                    ? (void**)slot
                    : null;
            }
        }
        return null;
    }

    // glibc has already added the base to these entries; musl has not.
    private nint Address(int tag) => Entry(tag) is var address && address < _base ? _base + address : address;

    private nint Entry(int tag)
    {
        for (nint* entry = _dynamic; entry != null && entry[0] != 0; entry += 2)
        {
            if (entry[0] == tag)
            {
                return entry[1];
            }
        }
        return 0;
    }
}
