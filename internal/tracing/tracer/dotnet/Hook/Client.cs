using System.Diagnostics;
using System.Net;
using System.Net.Http.Headers;
using System.Text;

namespace Flightdeck.Tracer.Hook;

/// <summary>Traces the calls of HttpClient. The request is put back as it was, since a handler may send it again.</summary>
internal sealed record Client(Span Span, HttpRequestMessage Request, Uri Url, string? Host, HttpContent? Content)
{
    private const string Header = "traceparent";
    private const string Property = "Flightdeck.Call";

    public static void Hear(Moment moment, object payload)
    {
        if (Activity.Current is not { IdFormat: ActivityIdFormat.W3C } activity)
        {
            return;
        }
        if (moment == Moment.Start)
        {
            if (Listeners.Property<HttpRequestMessage>(payload, "Request") is { RequestUri: { IsAbsoluteUri: true } url } request && url.Authority != Run.Address)
            {
                activity.SetCustomProperty(Property, Begin(activity, request, url));
            }
        }
        else if (activity.GetCustomProperty(Property) is Client call)
        {
            if (moment == Moment.Failure)
            {
                call.Span.Fail(Listeners.Property<Exception>(payload, "Exception"));
                return;
            }
            call.End(Listeners.Property<HttpResponseMessage>(payload, "Response"));
        }
    }

    private static Client Begin(Activity activity, HttpRequestMessage request, Uri url)
    {
        var moved = Run.Redirected(url);
        string parent = Probe.Running?.Span is { } served && served.Trace == activity.TraceId.ToHexString() ? served.Id : "-";
        var span = new Span('c', activity, parent, request.Method.Method, (moved ?? url).AbsoluteUri);
        var call = new Client(span, request, url, request.Headers.Host, request.Content);
        if (moved != null)
        {
            (span.Asked, request.RequestUri, request.Headers.Host) = (url.AbsoluteUri, moved, null);
        }
        // The runtime keeps a header that was passed on, or left by an earlier try.
        request.Headers.Remove(Header);
        request.Headers.TryAddWithoutValidation(Header, activity.Id);
        span.RequestHead = HeadOf(request.Headers, request.Content?.Headers);
        // Over HTTP/2, the type of the content decides whether it may still be sent once the response has begun.
        if (request.Content != null && request.Version.Major < 2)
        {
            request.Content = new TappedContent(request.Content, span.Request, null);
        }
        return call;
    }

    private void End(HttpResponseMessage? response)
    {
        if (Span.Asked != "")
        {
            (Request.RequestUri, Request.Headers.Host) = (Url, Host);
        }
        Request.Content = Content;
        if (response == null)
        {
            Span.Error ??= "the call was cancelled, or timed out";
            Span.End();
            return;
        }
        (Span.Status, Span.ResponseHead) = ((int)response.StatusCode, HeadOf(response.Headers, response.Content.Headers));
        Span.End();
        if (response.StatusCode != HttpStatusCode.SwitchingProtocols && Request.Method != HttpMethod.Connect)
        {
            response.Content = new TappedContent(response.Content, Span.Response, Span.EndBody);
        }
    }

    private static string HeadOf(params HttpHeaders?[] parts)
    {
        var head = new StringBuilder();
        foreach (var headers in parts)
        {
            foreach (var (name, values) in headers?.NonValidated ?? default)
            {
                head.Append(name).Append(": ").Append(values.ToString()).Append('\n');
            }
        }
        return head.ToString();
    }
}
