using System.Net;

namespace Flightdeck.Tracer.Hook;

/// <summary>The start of a body, and its size.</summary>
internal sealed class Body
{
    private const int MaxBody = 16 << 10;

    private byte[] _kept = [];

    public long Size { get; private set; }

    public byte[] Kept() => _kept;

    public void Add(ReadOnlySpan<byte> chunk)
    {
        Size += chunk.Length;
        if (_kept is { Length: < MaxBody } kept && !chunk.IsEmpty)
        {
            _kept = [.. kept, .. chunk[..Math.Min(chunk.Length, MaxBody - kept.Length)]];
        }
    }
}

/// <summary>Copies what is read from a stream or written to it, and tells when reading is over.</summary>
internal sealed class TappedStream(Stream inner, Body body, Action? over = null) : Stream
{
    public override bool CanRead => inner.CanRead;

    public override bool CanSeek => inner.CanSeek;

    public override bool CanWrite => inner.CanWrite;

    public override long Length => inner.Length;

    public override long Position
    {
        get => inner.Position;
        set => inner.Position = value;
    }

    public override void Flush() => inner.Flush();

    public override Task FlushAsync(CancellationToken cancellationToken) => inner.FlushAsync(cancellationToken);

    public override long Seek(long offset, SeekOrigin origin) => inner.Seek(offset, origin);

    public override void SetLength(long value) => inner.SetLength(value);

    public override int Read(byte[] buffer, int offset, int count) => Seen(buffer.AsSpan(offset, count), inner.Read(buffer, offset, count));

    public override Task<int> ReadAsync(byte[] buffer, int offset, int count, CancellationToken cancellationToken) =>
        ReadAsync(buffer.AsMemory(offset, count), cancellationToken).AsTask();

    public override async ValueTask<int> ReadAsync(Memory<byte> buffer, CancellationToken cancellationToken = default)
    {
        int count = await inner.ReadAsync(buffer, cancellationToken).ConfigureAwait(false);
        return Seen(buffer.Span, count);
    }

    public override IAsyncResult BeginRead(byte[] buffer, int offset, int count, AsyncCallback? callback, object? state) =>
        inner.BeginRead(buffer, offset, count, callback, state);

    public override int EndRead(IAsyncResult asyncResult) => inner.EndRead(asyncResult);

    public override void Write(byte[] buffer, int offset, int count)
    {
        inner.Write(buffer, offset, count);
        body.Add(buffer.AsSpan(offset, count));
    }

    public override Task WriteAsync(byte[] buffer, int offset, int count, CancellationToken cancellationToken) =>
        WriteAsync(buffer.AsMemory(offset, count), cancellationToken).AsTask();

    public override ValueTask WriteAsync(ReadOnlyMemory<byte> buffer, CancellationToken cancellationToken = default)
    {
        body.Add(buffer.Span);
        return inner.WriteAsync(buffer, cancellationToken);
    }

    public override IAsyncResult BeginWrite(byte[] buffer, int offset, int count, AsyncCallback? callback, object? state) =>
        inner.BeginWrite(buffer, offset, count, callback, state);

    public override void EndWrite(IAsyncResult asyncResult) => inner.EndWrite(asyncResult);

    protected override void Dispose(bool disposing)
    {
        over?.Invoke();
        inner.Dispose();
    }

    private int Seen(ReadOnlySpan<byte> buffer, int count)
    {
        body.Add(buffer[..count]);
        if (count == 0 && !buffer.IsEmpty)
        {
            over?.Invoke();
        }
        return count;
    }
}

/// <summary>Copies the content of a request or response of HttpClient as it passes.</summary>
internal sealed class TappedContent : HttpContent
{
    private readonly HttpContent _inner;
    private readonly Body _body;
    private readonly Action? _over;

    public TappedContent(HttpContent inner, Body body, Action? over)
    {
        (_inner, _body, _over) = (inner, body, over);
        foreach (var (name, values) in inner.Headers.NonValidated)
        {
            Headers.TryAddWithoutValidation(name, values);
        }
    }

    protected override bool TryComputeLength(out long length)
    {
        length = _inner.Headers.ContentLength ?? 0;
        return _inner.Headers.ContentLength != null;
    }

    protected override Task SerializeToStreamAsync(Stream stream, TransportContext? context) => SerializeToStreamAsync(stream, context, default);

    protected override async Task SerializeToStreamAsync(Stream stream, TransportContext? context, CancellationToken cancellationToken)
    {
        await _inner.CopyToAsync(new TappedStream(stream, _body), context, cancellationToken).ConfigureAwait(false);
        _over?.Invoke();
    }

    protected override void SerializeToStream(Stream stream, TransportContext? context, CancellationToken cancellationToken)
    {
        _inner.CopyTo(new TappedStream(stream, _body), context, cancellationToken);
        _over?.Invoke();
    }

    protected override Task<Stream> CreateContentReadStreamAsync() => CreateContentReadStreamAsync(default);

    protected override async Task<Stream> CreateContentReadStreamAsync(CancellationToken cancellationToken) =>
        new TappedStream(await _inner.ReadAsStreamAsync(cancellationToken).ConfigureAwait(false), _body, _over);

    protected override Stream CreateContentReadStream(CancellationToken cancellationToken) => new TappedStream(_inner.ReadAsStream(cancellationToken), _body, _over);

    protected override void Dispose(bool disposing)
    {
        _inner.Dispose();
        base.Dispose(disposing);
    }
}
