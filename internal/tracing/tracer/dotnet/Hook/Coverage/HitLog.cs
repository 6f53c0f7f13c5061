using System.IO.MemoryMappedFiles;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Flightdeck.Tracer.Hook;

internal enum RecordKind
{
    Scope = 1,
    Method,
    Argument,
    Status,
}

/// <summary>The start of every record. Length counts the bytes of text or of statements that end the record.</summary>
[StructLayout(LayoutKind.Sequential)]
internal struct RecordHeader
{
    public int Size;
    public RecordKind Kind;
    public int Scope;
    public int Length;
}

/// <summary>
/// Hands out room for records in files that are mapped into memory, so that whatever a probe has written outlives a
/// crash or a kill. The reader is internal/coverage/hits.go. Nothing here takes a lock.
/// </summary>
internal static unsafe class HitLog
{
    /// <summary>This file lies beside each copy that has probes, and says what the records of its methods mean.</summary>
    public const string MapFile = "map.json";

    private const int ChunkSize = 1 << 20;

    private static Chunk? s_chunk;
    private static int s_chunks;
    private static RecordHeader* s_status;

    /// <summary>Writes the first record, whose scope stays 0 as long as the log is complete.</summary>
    public static void Start() => s_status = (RecordHeader*)Add(RecordKind.Status, 0, sizeof(RecordHeader), 0);

    /// <summary>Tells the reader that the user's code has run without leaving its hits in the files.</summary>
    public static void MarkIncomplete()
    {
        if (s_status != null)
        {
            s_status->Scope = 1;
        }
    }

    /// <summary>Gives a record of zeros, with its header filled in. The fixed part includes the header.</summary>
    public static byte* Add(RecordKind kind, int scope, int fixedSize, int length)
    {
        int size = (fixedSize + length + sizeof(long) - 1) & -sizeof(long);
        for (var chunk = s_chunk; ; chunk = s_chunk)
        {
            long end = chunk == null ? 0 : Interlocked.Add(ref chunk.Used, size);
            if (chunk != null && end <= chunk.Size)
            {
                // The size comes first, so the reader can pass over a record that was cut short.
                var header = (RecordHeader*)(chunk.Start + end - size);
                Volatile.Write(ref header->Size, size);
                (header->Scope, header->Length, header->Kind) = (scope, length, kind);
                return (byte*)header;
            }
            Interlocked.CompareExchange(ref s_chunk, new Chunk(Math.Max(size, ChunkSize)), chunk);
        }
    }

    public static byte* Add(RecordKind kind, int scope, int fixedSize, string text)
    {
        int length = Encoding.UTF8.GetByteCount(text);
        byte* record = Add(kind, scope, fixedSize, length);
        Encoding.UTF8.GetBytes(text, new Span<byte>(record + fixedSize, length));
        return record;
    }

    private static byte* Map(int size)
    {
        string path = Path.Combine(Launch.CoverageFolder, $"{Interlocked.Increment(ref s_chunks):D6}.hits");
        // With the room taken now, a full disk is an exception here, and not a fault in a probe.
        using var stream = new FileStream(path, new FileStreamOptions
        {
            Mode = FileMode.CreateNew,
            Access = FileAccess.ReadWrite,
            Share = FileShare.ReadWrite | FileShare.Delete,
            PreallocationSize = size,
        });
        using var file = MemoryMappedFile.CreateFromFile(stream, null, size, MemoryMappedFileAccess.ReadWrite, HandleInheritability.None, leaveOpen: true);
        byte* start = null;
        // The pointer is never released, so the view stays for the life of the process.
        file.CreateViewAccessor().SafeMemoryMappedViewHandle.AcquirePointer(ref start);
        return start;
    }

    [CompilerGenerated]
    private sealed class Chunk
    {
        public readonly byte* Start;
        public readonly int Size;
        public long Used;

        public Chunk(int size)
        {
            Size = size;
            try
            {
                Start = Launch.CoverageFolder == "" ? null : Map(size);
            }
            catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
            {
                MarkIncomplete();
            }
            if (Start == null)
            {
                Start = (byte*)NativeMemory.AllocZeroed((nuint)size);
            }
        }
    }
}
