using System.Diagnostics;
using System.Net;
using System.Runtime.CompilerServices;

namespace Flightdeck.Tracer.Hook;

/// <summary>Stands in for a request's content while HttpClient sends it, and copies the bytes as they pass.</summary>
[CompilerGenerated]
[StackTraceHidden]
internal sealed class TappedContent : HttpContent
{
    private readonly HttpContent _inner;
    private Body? _body;

    public TappedContent(HttpContent inner, Body body)
    {
        (_inner, _body) = (inner, body);
        foreach (var (name, values) in inner.Headers.NonValidated)
        {
            Headers.TryAddWithoutValidation(name, values);
        }
    }

    protected override bool TryComputeLength(out long length)
    {
        long? known = _inner.Headers.ContentLength;
        length = known ?? 0;
        return known != null;
    }

    protected override Task SerializeToStreamAsync(Stream stream, TransportContext? context) =>
        SerializeToStreamAsync(stream, context, default);

    protected override Task SerializeToStreamAsync(Stream stream, TransportContext? context, CancellationToken cancellationToken) =>
        _inner.CopyToAsync(Tap(stream), context, cancellationToken);

    protected override void SerializeToStream(Stream stream, TransportContext? context, CancellationToken cancellationToken) =>
        _inner.CopyTo(Tap(stream), context, cancellationToken);

    /// <summary>Only the first sending is copied. HttpClient sends the content again after an authentication challenge.</summary>
    private Stream Tap(Stream stream) => Interlocked.Exchange(ref _body, null) is { } body ? new TappedStream(stream, body) : stream;
}
