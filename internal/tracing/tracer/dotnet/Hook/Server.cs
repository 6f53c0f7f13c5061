using System.Diagnostics;
using System.Text;
using Microsoft.AspNetCore.Http;
using Microsoft.AspNetCore.Http.Features;

namespace Flightdeck.Tracer.Hook;

/// <summary>Traces the requests that ASP.NET Core serves.</summary>
internal static class Server
{
    public static void Hear(Moment moment, object payload)
    {
        var context = payload as HttpContext ?? Listeners.Property<HttpContext>(payload, "httpContext");
        if (moment == Moment.Start && context != null && Activity.Current is { IdFormat: ActivityIdFormat.W3C } activity)
        {
            Begin(context, activity);
        }
        else if (context?.Features.Get<Span>() is { } span)
        {
            if (moment == Moment.Failure)
            {
                span.Fail(Listeners.Property<Exception>(payload, "exception"));
                return;
            }
            (span.Status, span.ResponseHead) = (context.Response.StatusCode, HeadOf(context.Response.Headers));
            span.End();
        }
    }

    private static void Begin(HttpContext context, Activity activity)
    {
        var request = context.Request;
        string url = $"{request.Scheme}://{request.Headers.Host}{request.PathBase}{request.Path}{request.QueryString}";
        string parent = activity.ParentSpanId == default ? "-" : activity.ParentSpanId.ToHexString();
        var span = new Span('s', activity, parent, request.Method, url) { RequestHead = HeadOf(request.Headers) };
        context.Features.Set(span);
        Probe.Running = span.Calls = new Call(span, null, "");
        if (request.ContentType?.StartsWith("application/grpc", StringComparison.Ordinal) == true)
        {
            return;
        }
        if (context.Features.Get<IHttpRequestBodyDetectionFeature>() is { CanHaveBody: true })
        {
            request.Body = new TappedStream(request.Body, span.Request);
        }
        if (context.Features.Get<IHttpResponseBodyFeature>() is { } body)
        {
            context.Features.Set<IHttpResponseBodyFeature>(new TappedResponse(body, span.Response));
        }
    }

    private static string HeadOf(IHeaderDictionary headers)
    {
        var head = new StringBuilder();
        foreach (var (name, values) in headers)
        {
            head.Append(name).Append(": ").Append(values.ToString()).Append('\n');
        }
        return head.ToString();
    }
}
