using System.IO.MemoryMappedFiles;
using System.Runtime.InteropServices;

namespace Flightdeck.Tracer.Hook;

/// <summary>The start of the ring's file. The reader is internal/recording/ring.go.</summary>
[StructLayout(LayoutKind.Explicit)]
internal struct RingHeader
{
    [FieldOffset(0)] public int Version;
    [FieldOffset(4)] public int Chunks;

    /// <summary>The thread on which the debug adapter is running the program's code to show a value, or 0.</summary>
    [FieldOffset(8)] public int Evaluating;

    /// <summary>Some events up to this stamp have been overwritten.</summary>
    [FieldOffset(16)] public long Dropped;

    /// <summary>If this is not 0, some events from this stamp on found no room.</summary>
    [FieldOffset(24)] public long Overflowed;

    [FieldOffset(32)] public long Taken;

    /// <summary>Orders the threads. A thread adds 2 for an event that others could notice, and otherwise only reads it.</summary>
    [FieldOffset(64)] public long Clock;
}

/// <summary>The start of a chunk, which holds the records of one thread.</summary>
[StructLayout(LayoutKind.Sequential)]
internal struct ChunkHeader
{
    /// <summary>Counts the chunks from 1. It is 0 while the chunk changes hands.</summary>
    public long Number;
    public long LastStamp;
    public int Thread;

    /// <summary>The bytes that hold whole records, with this header.</summary>
    public int Used;
    public int Held;
    public int Unused;
}

/// <summary>Hands out the chunks of a file that is mapped into memory, so that a record outlives a crash or a kill.</summary>
internal static unsafe class Ring
{
    public const int ChunkSize = 32 << 10;

    private const int Version = 1, HeaderSize = 4096;

    public static RingHeader* Header { get; private set; }

    /// <summary>Makes the file. If that fails, the probes write into memory that nobody reads.</summary>
    public static void Open(string folder, int megabytes)
    {
        Header = (RingHeader*)NativeMemory.AllocZeroed(HeaderSize);
        int chunks = megabytes * ((1 << 20) / ChunkSize);
        long size = HeaderSize + ((long)chunks * ChunkSize);
        // With the room taken now, a full disk is an exception here, and not a fault in a probe.
        using var stream = new FileStream(Path.Combine(folder, "ring"), new FileStreamOptions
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
        Header = (RingHeader*)start;
        (Header->Chunks, Header->Version) = (chunks, Version);
    }

    /// <summary>Gives the oldest chunk that no thread is writing, or null if there is none.</summary>
    public static ChunkHeader* Take(int thread)
    {
        for (int tried = 0; tried < Header->Chunks && Header->Overflowed == 0; tried++)
        {
            long number = Interlocked.Increment(ref Header->Taken);
            var chunk = (ChunkHeader*)((byte*)Header + HeaderSize + ((number - 1) % Header->Chunks * ChunkSize));
            if (Interlocked.CompareExchange(ref chunk->Held, 1, 0) != 0)
            {
                continue;
            }
            for (long dropped = Header->Dropped; dropped < chunk->LastStamp; dropped = Volatile.Read(ref Header->Dropped))
            {
                Interlocked.CompareExchange(ref Header->Dropped, chunk->LastStamp, dropped);
            }
            Interlocked.Exchange(ref chunk->Number, 0);
            (chunk->Thread, chunk->Used) = (thread, sizeof(ChunkHeader));
            Volatile.Write(ref chunk->Number, number);
            return chunk;
        }
        Interlocked.CompareExchange(ref Header->Overflowed, Header->Clock + 1, 0);
        return null;
    }

    public static void Release(ChunkHeader* chunk, long stamp)
    {
        chunk->LastStamp = stamp;
        Volatile.Write(ref chunk->Held, 0);
    }
}
