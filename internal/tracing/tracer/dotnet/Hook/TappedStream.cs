using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Flightdeck.Tracer.Hook;

/// <summary>
/// Copies what is read from a stream or written to it, and calls onEnd when reading is over. Each member calls the same
/// member of the inner stream, so that stream's rules and exceptions stay as they are.
/// </summary>
[CompilerGenerated]
[StackTraceHidden]
internal sealed class TappedStream(Stream inner, Body body, Action? onEnd = null) : Stream
{
    private ArraySegment<byte> _begunRead;

    public Stream Inner => inner;

    public override bool CanRead => inner.CanRead;

    public override bool CanSeek => inner.CanSeek;

    public override bool CanWrite => inner.CanWrite;

    public override bool CanTimeout => inner.CanTimeout;

    public override long Length => inner.Length;

    public override long Position
    {
        get => inner.Position;
        set => inner.Position = value;
    }

    public override int ReadTimeout
    {
        get => inner.ReadTimeout;
        set => inner.ReadTimeout = value;
    }

    public override int WriteTimeout
    {
        get => inner.WriteTimeout;
        set => inner.WriteTimeout = value;
    }

    public override void Flush() => inner.Flush();

    public override Task FlushAsync(CancellationToken cancellationToken) => inner.FlushAsync(cancellationToken);

    public override long Seek(long offset, SeekOrigin origin) => inner.Seek(offset, origin);

    public override void SetLength(long value) => inner.SetLength(value);

    public override int Read(byte[] buffer, int offset, int count)
    {
        int read = inner.Read(buffer, offset, count);
        return RecordRead(buffer.AsSpan(offset, count), read);
    }

    public override int Read(Span<byte> buffer) => RecordRead(buffer, inner.Read(buffer));

    public override Task<int> ReadAsync(byte[] buffer, int offset, int count, CancellationToken cancellationToken) =>
        RecordReadAsync(new(inner.ReadAsync(buffer, offset, count, cancellationToken)), buffer.AsMemory(offset, count)).AsTask();

    public override ValueTask<int> ReadAsync(Memory<byte> buffer, CancellationToken cancellationToken = default) =>
        RecordReadAsync(inner.ReadAsync(buffer, cancellationToken), buffer);

    public override IAsyncResult BeginRead(byte[] buffer, int offset, int count, AsyncCallback? callback, object? state)
    {
        _begunRead = new(buffer, offset, count);
        return inner.BeginRead(buffer, offset, count, callback, state);
    }

    public override int EndRead(IAsyncResult asyncResult) => RecordRead(_begunRead, inner.EndRead(asyncResult));

    public override Task CopyToAsync(Stream destination, int bufferSize, CancellationToken cancellationToken)
    {
        ValidateCopyToArguments(destination, bufferSize);
        return EndAfter(inner.CopyToAsync(new TappedStream(destination, body), bufferSize, cancellationToken));
    }

    public override void Write(byte[] buffer, int offset, int count)
    {
        inner.Write(buffer, offset, count);
        body.Add(buffer.AsSpan(offset, count));
    }

    public override void Write(ReadOnlySpan<byte> buffer)
    {
        inner.Write(buffer);
        body.Add(buffer);
    }

    public override Task WriteAsync(byte[] buffer, int offset, int count, CancellationToken cancellationToken)
    {
        body.Add(buffer.AsSpan(offset, count));
        return inner.WriteAsync(buffer, offset, count, cancellationToken);
    }

    public override ValueTask WriteAsync(ReadOnlyMemory<byte> buffer, CancellationToken cancellationToken = default)
    {
        body.Add(buffer.Span);
        return inner.WriteAsync(buffer, cancellationToken);
    }

    public override IAsyncResult BeginWrite(byte[] buffer, int offset, int count, AsyncCallback? callback, object? state)
    {
        body.Add(buffer.AsSpan(offset, count));
        return inner.BeginWrite(buffer, offset, count, callback, state);
    }

    public override void EndWrite(IAsyncResult asyncResult) => inner.EndWrite(asyncResult);

    public override ValueTask DisposeAsync()
    {
        onEnd?.Invoke();
        return inner.DisposeAsync();
    }

    public override string? ToString() => inner.ToString();

    protected override void Dispose(bool disposing)
    {
        onEnd?.Invoke();
        inner.Dispose();
    }

    private async Task EndAfter(Task copying)
    {
        await copying.ConfigureAwait(false);
        onEnd?.Invoke();
    }

    private async ValueTask<int> RecordReadAsync(ValueTask<int> reading, Memory<byte> buffer)
    {
        int count = await reading.ConfigureAwait(false);
        return RecordRead(buffer.Span, count);
    }

    private int RecordRead(ReadOnlySpan<byte> buffer, int count)
    {
        body.Add(buffer[..count]);
        if (count == 0 && !buffer.IsEmpty)
        {
            onEnd?.Invoke();
        }
        return count;
    }
}
