using System.Diagnostics;
using System.Text;
using Microsoft.AspNetCore.Http;
using Microsoft.AspNetCore.Http.Features;

namespace Flightdeck.Tracer.Hook;

/// <summary>Traces the requests that ASP.NET Core serves.</summary>
internal static class Server
{
    /// <summary><see cref="Listeners"/> finds this method by its name.</summary>
    public static void OnEvent(string name, object payload)
    {
        var context = Listeners.Property<HttpContext>(payload, "httpContext")!;
        if (name == Listeners.ServerBegin)
        {
            Begin(context);
        }
        else if (Probe.Running?.Span is { } span)
        {
            if (name == Listeners.ServerFailure)
            {
                span.Fail(Listeners.Property<Exception>(payload, "exception"));
            }
            (span.Status, span.ResponseHead) = (context.Response.StatusCode, HeadOf(context.Response.Headers));
            if (context.Features.Get<IHttpResponseTrailersFeature>()?.Trailers is { } trailers)
            {
                span.ResponseHead += HeadOf(trailers);
            }
            if (context.GetEndpoint()?.DisplayName == "Health checks")
            {
                span.ResponseHead += "health check: yes\n"; // routine.go reads this line
            }
            span.End();
        }
    }

    private static void Begin(HttpContext context)
    {
        var request = context.Request;
        var caller = TraceParent.Parse(request.Headers.TraceParent);
        // With the ids of the program's activity, the span is the parent of the program's own spans.
        var activity = Activity.Current is { IdFormat: ActivityIdFormat.W3C } current ? current : null;
        string trace = caller?.Trace ?? activity?.TraceId.ToHexString() ?? Span.NewTrace();
        string target = context.Features.Get<IHttpRequestFeature>()?.RawTarget is ['/', ..] raw
            ? raw
            : $"{request.PathBase}{request.Path}{request.QueryString}";
        string url = $"{request.Scheme}://{request.Headers.Host}{target}";
        var span = new Span('s', trace, activity?.SpanId.ToHexString() ?? Span.NewId(), caller?.Span, request.Method, url)
        {
            RequestHead = HeadOf(request.Headers),
        };
        Probe.Running = span.Calls = new Call(span, null, "");
        if (request.ContentType?.StartsWith("application/grpc", StringComparison.Ordinal) == true)
        {
            return;
        }
        if (context.Features.Get<IHttpRequestBodyDetectionFeature>() is { CanHaveBody: true })
        {
            TappedRequest.Install(context, span.Request);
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
