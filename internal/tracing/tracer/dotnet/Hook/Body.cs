using System.Buffers;
using System.Runtime.CompilerServices;

namespace Flightdeck.Tracer.Hook;

/// <summary>The start of a body, and its size.</summary>
[CompilerGenerated]
internal sealed class Body
{
    private const int MaxKept = 16 << 10;

    /// <summary>How far the program has read or written. It is less than Size after a pipe's reader has looked ahead.</summary>
    private long _position;

    public byte[] Kept { get; private set; } = [];

    public long Size { get; private set; }

    /// <summary>Records bytes that the program has read or written.</summary>
    public void Add(ReadOnlySpan<byte> chunk)
    {
        Record(_position, chunk);
        _position += chunk.Length;
    }

    /// <summary>Records bytes that a pipe has shown to the program, which may be shown again until they are consumed.</summary>
    public void Peek(in ReadOnlySequence<byte> buffer)
    {
        long offset = _position;
        foreach (var segment in buffer)
        {
            Record(offset, segment.Span);
            offset += segment.Length;
        }
    }

    public void Consume(long bytes) => _position += bytes;

    private void Record(long offset, ReadOnlySpan<byte> chunk)
    {
        var unseen = chunk[(int)Math.Clamp(Size - offset, 0, chunk.Length)..];
        Size += unseen.Length;
        if (Kept is { Length: < MaxKept } kept && !unseen.IsEmpty)
        {
            Kept = [.. kept, .. unseen[..Math.Min(unseen.Length, MaxKept - kept.Length)]];
        }
    }
}
