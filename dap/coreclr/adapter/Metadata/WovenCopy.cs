using System.Reflection.PortableExecutable;
using System.Text;

namespace Flightdeck.Adapter.Metadata;

/// <summary>
/// Recognises the copies with probes that Flightdeck's tracer has a program run in place of its assemblies. A copy loads
/// from the cache and then takes its original's path. So a debugger that launched the program is told the copy's path,
/// and one that attaches later is told the original's, although the instructions in memory are the copy's.
/// </summary>
internal static class WovenCopy
{
    /// <summary>The debug entry in which the weaver records the original's path.</summary>
    private const DebugDirectoryEntryType OriginalPathEntry = (DebugDirectoryEntryType)0x4644;

    // Offsets from the start of the COFF header, which has the same place in a copy as in its original.
    private const int TimeStampAt = 4, ImageSizeAt = 76;

    /// <summary>
    /// Gives the image that the program runs for a module's file, and the path by which the program knows it.
    /// </summary>
    public static (PEReader Image, string Path) Resolve(CorModule module, PEReader file, string path)
    {
        try
        {
            return OriginalPath(file) is { } original ? (file, original) : (InMemory(module, file) ?? file, path);
        }
        catch (Exception failure) when (failure is BadImageFormatException or CorException)
        {
            return (file, path);
        }
    }

    /// <summary>Gives null for an image that is no copy.</summary>
    private static string? OriginalPath(PEReader image)
    {
        foreach (var entry in image.ReadDebugDirectory())
        {
            if (entry.Type == OriginalPathEntry)
            {
                return Encoding.UTF8.GetString(
                    image.GetSectionData(entry.DataRelativeVirtualAddress).GetContent(0, entry.DataSize).AsSpan());
            }
        }
        return null;
    }

    /// <summary>
    /// Gives the image in the program's memory if that is a copy of the file, whose time stamp the weaver changes by
    /// one bit.
    /// </summary>
    private static PEReader? InMemory(CorModule module, PEReader file)
    {
        byte[] header = module.Process.Read(
            module.BaseAddress + file.PEHeaders.CoffHeaderStartOffset, ImageSizeAt + sizeof(int));
        if (BitConverter.ToInt32(header, TimeStampAt) != (file.PEHeaders.CoffHeader.TimeDateStamp ^ 1))
        {
            return null;
        }
        bool isMapped = module.Size == BitConverter.ToInt32(header, ImageSizeAt);
        return isMapped
            ? ReadMapped(module, file.PEHeaders.PEHeader!.SizeOfHeaders)
            : new(new MemoryStream(module.Process.Read(module.BaseAddress, module.Size)));
    }

    /// <summary>Reads section by section, since the gaps between them may be unreadable.</summary>
    private static PEReader ReadMapped(CorModule module, int headerSize)
    {
        byte[] image = new byte[module.Size];
        module.Process.Read(module.BaseAddress, headerSize).CopyTo(image, 0);
        foreach (var section in new PEHeaders(new MemoryStream(image), image.Length, isLoadedImage: true).SectionHeaders)
        {
            module.Process.Read(module.BaseAddress + section.VirtualAddress, section.VirtualSize)
                .CopyTo(image, section.VirtualAddress);
        }
        return new(new MemoryStream(image), PEStreamOptions.IsLoadedImage);
    }
}
