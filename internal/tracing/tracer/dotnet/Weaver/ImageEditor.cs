using System.IO.Compression;
using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using System.Text;

namespace Flightdeck.Tracer.Weaving;

/// <summary>Adds method bodies, metadata and symbols to an assembly's file, after the data of its last section.</summary>
internal sealed class ImageEditor(byte[] image, PEHeaders headers)
{
    // Sizes and offsets that the PE format lays down.
    private const int CoffHeaderSize = 20, TimeStampAt = 4, ImageSizeAt = 56, MetadataDirectoryAt = 8;
    private const int SectionHeaderSize = 40, VirtualSizeAt = 8, RawSizeAt = 16, CharacteristicsAt = 36;
    private const int DebugDirectoryAt32 = 144, DebugDirectoryAt64 = 160;
    private const int PortablePdbVersion = 0x0100_0100;

    /// <summary>The type of our own debug entry, from which the debug adapter reads the original's path.</summary>
    private const int OriginalPathEntry = 0x4644;

    private readonly SectionHeader _last = headers.SectionHeaders[^1];
    private readonly BlobBuilder _added = new();

    public bool IsChanged => _added.Count > 0;

    /// <summary>Adds data and gives its relative virtual address.</summary>
    public int Append(byte[] data)
    {
        _added.Align(sizeof(long));
        int address = _last.VirtualAddress + _last.SizeOfRawData + _added.Count;
        _added.WriteBytes(data);
        return address;
    }

    /// <summary>
    /// Gives the finished file. Its symbols are embedded and it names no PDB file, because the copy runs under the
    /// original's path, where the PDB describes the original's instructions.
    /// </summary>
    public byte[] ToArray(byte[] metadata, byte[]? symbols, string originalPath)
    {
        var debugEntries = new BlobBuilder();
        if (symbols != null)
        {
            AddDebugEntry(debugEntries, (int)DebugDirectoryEntryType.EmbeddedPortablePdb, PortablePdbVersion, Compress(symbols));
        }
        AddDebugEntry(debugEntries, OriginalPathEntry, 0, Encoding.UTF8.GetBytes(originalPath));
        int debugAt = Append(debugEntries.ToArray()), metadataAt = Append(metadata);
        var header = headers.PEHeader!;
        _added.Align(header.FileAlignment);
        byte[] extended = [.. image.AsSpan(0, _last.PointerToRawData + _last.SizeOfRawData), .. _added.ToArray()];
        void Set(int at, int value) => BitConverter.TryWriteBytes(extended.AsSpan(at), value);

        int size = _last.SizeOfRawData + _added.Count, alignment = header.SectionAlignment;
        int section = headers.CoffHeaderStartOffset + CoffHeaderSize + headers.CoffHeader.SizeOfOptionalHeader
            + (SectionHeaderSize * (headers.SectionHeaders.Length - 1));
        Set(section + VirtualSizeAt, size);
        Set(section + RawSizeAt, size);
        Set(section + CharacteristicsAt, (int)(_last.SectionCharacteristics & ~SectionCharacteristics.MemDiscardable));
        Set(headers.PEHeaderStartOffset + ImageSizeAt, (_last.VirtualAddress + size + alignment - 1) & -alignment);
        Set(headers.CorHeaderStartOffset + MetadataDirectoryAt, metadataAt);
        Set(headers.CorHeaderStartOffset + MetadataDirectoryAt + sizeof(int), metadata.Length);
        int debugDirectory = headers.PEHeaderStartOffset + (header.Magic == PEMagic.PE32 ? DebugDirectoryAt32 : DebugDirectoryAt64);
        Set(debugDirectory, debugAt);
        Set(debugDirectory + sizeof(int), debugEntries.Count);
        // Debuggers compare time stamps to learn that the file at a module's path is not the image in memory.
        Set(headers.CoffHeaderStartOffset + TimeStampAt, headers.CoffHeader.TimeDateStamp ^ 1);
        return extended;
    }

    private static byte[] Compress(byte[] symbols)
    {
        var packed = new MemoryStream();
        packed.Write("MPDB"u8);
        packed.Write(BitConverter.GetBytes(symbols.Length));
        using (var deflate = new DeflateStream(packed, CompressionLevel.NoCompression))
        {
            deflate.Write(symbols);
        }
        return packed.ToArray();
    }

    private void AddDebugEntry(BlobBuilder entries, int type, int version, byte[] data)
    {
        int address = Append(data);
        entries.WriteInt64(0); // characteristics and time stamp
        entries.WriteInt32(version);
        entries.WriteInt32(type);
        entries.WriteInt32(data.Length);
        entries.WriteInt32(address);
        entries.WriteInt32(address - _last.VirtualAddress + _last.PointerToRawData);
    }
}
