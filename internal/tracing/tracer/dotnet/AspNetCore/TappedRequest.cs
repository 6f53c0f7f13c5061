using System.Buffers;
using System.Diagnostics;
using System.IO.Pipelines;
using System.Runtime.CompilerServices;
using Microsoft.AspNetCore.Http;
using Microsoft.AspNetCore.Http.Features;

namespace Flightdeck.Tracer.Hook;

/// <summary>
/// Copies the body that a service reads. Kestrel's Body and BodyReader are two views of one pipe, so what one leaves
/// unconsumed the other can read. Each view gets a tap of its own to keep that so.
/// </summary>
[CompilerGenerated]
[StackTraceHidden]
internal sealed class TappedRequest : PipeReader, IRequestBodyPipeFeature
{
    private readonly HttpRequest _request;
    private readonly IRequestBodyPipeFeature _server;
    private readonly PipeReader _inner;
    private readonly Stream _stream;
    private readonly Body _body;
    private ReadOnlySequence<byte> _shown;
    private bool _bodyWasReplaced;

    private TappedRequest(HttpRequest request, IRequestBodyPipeFeature server, Stream stream, Body body) =>
        (_request, _server, _inner, _stream, _body) = (request, server, server.Reader, stream, body);

    /// <summary>Once the program has replaced Body, the server gives a reader over the replacement.</summary>
    public PipeReader Reader
    {
        get
        {
            _bodyWasReplaced |= _request.Body != _stream;
            return _bodyWasReplaced ? _server.Reader : this;
        }
    }

    public static void Install(HttpContext context, Body body)
    {
        var stream = new TappedStream(context.Request.Body, body);
        // A server without this feature has only the stream. The server's reader must be taken before Body changes.
        if (context.Features.Get<IRequestBodyPipeFeature>() is { } server)
        {
            context.Features.Set<IRequestBodyPipeFeature>(new TappedRequest(context.Request, server, stream, body));
        }
        context.Request.Body = stream;
    }

    public override ValueTask<ReadResult> ReadAsync(CancellationToken cancellationToken = default) =>
        RecordAsync(_inner.ReadAsync(cancellationToken));

    public override bool TryRead(out ReadResult result)
    {
        bool read = _inner.TryRead(out result);
        if (read)
        {
            Record(result);
        }
        return read;
    }

    public override void AdvanceTo(SequencePosition consumed)
    {
        Consume(consumed);
        _inner.AdvanceTo(consumed);
    }

    public override void AdvanceTo(SequencePosition consumed, SequencePosition examined)
    {
        Consume(consumed);
        _inner.AdvanceTo(consumed, examined);
    }

    public override void CancelPendingRead() => _inner.CancelPendingRead();

    public override void Complete(Exception? exception = null) => _inner.Complete(exception);

    public override ValueTask CompleteAsync(Exception? exception = null) => _inner.CompleteAsync(exception);

    private async ValueTask<ReadResult> RecordAsync(ValueTask<ReadResult> reading) => Record(await reading.ConfigureAwait(false));

    private ReadResult Record(ReadResult result)
    {
        _shown = result.Buffer;
        _body.Peek(_shown);
        return result;
    }

    private void Consume(SequencePosition consumed)
    {
        var shown = _shown;
        _shown = default;
        try
        {
            _body.Consume(shown.IsEmpty ? 0 : shown.Slice(0, consumed).Length);
        }
        catch (Exception failure) when (failure is ArgumentException or InvalidCastException or NullReferenceException)
        {
            // The position is not in the buffer. What that means is for the server's reader to say.
        }
    }
}
