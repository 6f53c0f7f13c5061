using System.Diagnostics;
using System.Net;
using System.Net.Http.Headers;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text;

namespace Flightdeck.Tracer.Hook;

/// <summary>
/// Traces one call of HttpClient. It adds no header and changes none: where the request does not name this call in a
/// traceparent header, the collector finds the callee's span by its URL and time. Whatever is changed for the sending
/// is put back afterwards, since a handler may send the request again.
/// </summary>
[CompilerGenerated]
internal sealed class Client
{
    private const BindingFlags PrivateField = BindingFlags.Instance | BindingFlags.NonPublic;

    /// <summary>HttpClient writes all of a call's events from one async method, which limits this value to that call.</summary>
    private static readonly AsyncLocal<Client?> s_current = new();
    private static readonly FieldInfo? s_disposed = typeof(HttpContent).GetField("_disposed", PrivateField);

    private readonly Span _span;
    private readonly Span? _served = Probe.Running?.Span;
    private readonly Activity? _activity = Activity.Current;
    private readonly HttpRequestMessage _request;
    private readonly HttpContent? _content;
    private readonly Uri _url;
    private readonly string? _host;

    private Client(HttpRequestMessage request, Uri url)
    {
        (_request, _url, _content) = (request, url, request.Content);
        var redirected = Launch.Redirected(url);
        string? trace = _served?.Trace, parent = _served?.Id;
        if (_served == null && _activity is { IdFormat: ActivityIdFormat.W3C })
        {
            trace = _activity.TraceId.ToHexString();
            parent = _activity.ParentSpanId == default ? null : _activity.ParentSpanId.ToHexString();
        }
        _span = new Span('c', trace ?? Span.NewTrace(), Span.NewId(), parent, request.Method.Method, (redirected ?? url).AbsoluteUri);
        if (redirected != null)
        {
            (_span.Asked, _host) = (url.AbsoluteUri, request.Headers.Host);
            (request.RequestUri, request.Headers.Host) = (redirected, null);
        }
        if (_activity == null)
        {
            TraceHeaders.Restore(request);
        }
        TapRequest();
    }

    public static void OnEvent(string name, object payload)
    {
        if (name == Listeners.ClientBegin)
        {
            var request = Listeners.Property<HttpRequestMessage>(payload, "Request");
            s_current.Value = request?.RequestUri is { IsAbsoluteUri: true } url ? new Client(request, url) : null;
        }
        else if (name == Listeners.ClientFailure)
        {
            s_current.Value?._span.Fail(Listeners.Property<Exception>(payload, "Exception"));
        }
        else
        {
            s_current.Value?.End(Listeners.Property<HttpResponseMessage>(payload, "Response"));
        }
    }

    private static string HeadOf(HttpHeaders headers, HttpHeaders? contentHeaders)
    {
        var head = new StringBuilder();
        foreach (var part in new[] { headers, contentHeaders })
        {
            foreach (var (name, values) in part?.NonValidated ?? default)
            {
                head.Append(name).Append(": ").Append(values.ToString()).Append('\n');
            }
        }
        return head.ToString();
    }

    private void TapRequest()
    {
        if (_content == null || s_disposed?.GetValue(_content) is true)
        {
            return;
        }
        // These contents are arrays in memory, so reading them has no effect and they need no stand-in.
        if (_content is ByteArrayContent or ReadOnlyMemoryContent && _content.GetType().Assembly == typeof(HttpContent).Assembly)
        {
            _content.CopyTo(new TappedStream(Stream.Null, _span.Request), null, default);
            return;
        }
        // Over HTTP/2, the content's type decides whether it may still be sent once the response has begun.
        if (_request.Version.Major < 2 && _request.VersionPolicy != HttpVersionPolicy.RequestVersionOrHigher)
        {
            _request.Content = new TappedContent(_content, _span.Request);
        }
    }

    private void End(HttpResponseMessage? response)
    {
        _span.RequestHead = HeadOf(_request.Headers, _request.Content?.Headers);
        if (_span.Asked != "")
        {
            (_request.RequestUri, _request.Headers.Host) = (_url, _host);
        }
        if (_request.Content is TappedContent)
        {
            _request.Content = _content;
        }
        TakeIdOfOwnHeader();
        if (response == null)
        {
            _span.Error ??= "the call was cancelled, or timed out";
            _span.End();
            return;
        }
        if (_activity == null && (int)response.StatusCode is >= 300 and < 400)
        {
            TraceHeaders.Save(_request);
        }
        (_span.Status, _span.ResponseHead) = ((int)response.StatusCode, HeadOf(response.Headers, response.Content.Headers));
        _span.End();
        if (response.StatusCode != HttpStatusCode.SwitchingProtocols && _request.Method != HttpMethod.Connect)
        {
            TapResponse(response);
        }
    }

    /// <summary>A header that was made for this very call names the span to the callee. Any other may be sent many times.</summary>
    private void TakeIdOfOwnHeader()
    {
        bool hasHeader = _request.Headers.NonValidated.TryGetValues("traceparent", out var header);
        if (hasHeader && TraceParent.Parse(header.ToString()) is { } sent && sent.Trace == _span.Trace && sent.Span == _activity?.SpanId.ToHexString())
        {
            _span.Id = sent.Span;
        }
    }

    /// <summary>Replaces the stream inside the content, because the program can see the content's type.</summary>
    private void TapResponse(HttpResponseMessage response)
    {
        var content = response.Content;
        var field = content.GetType().GetField("_stream", PrivateField);
        if (field?.FieldType == typeof(Stream) && field.GetValue(content) is Stream stream)
        {
            field.SetValue(content, new TappedStream(stream, _span.Response, () => _span.EndBody(HeadOf(TrailersOf(response), null))));
        }
    }

    /// <summary>The property TrailingHeaders would make an empty collection, which the response's ToString then shows.</summary>
    private static HttpResponseHeaders TrailersOf(HttpResponseMessage response) =>
        typeof(HttpResponseMessage).GetField("_trailingHeaders", PrivateField)?.GetValue(response) as HttpResponseHeaders
        ?? new HttpResponseMessage().TrailingHeaders;
}
