using System.Net;
using Microsoft.AspNetCore.Server.Kestrel.Core;

namespace Api;

/// <summary>Makes a gRPC call over HTTP/2, to a second server in this process.</summary>
internal static class Stock
{
    private static readonly Lazy<string> s_server = new(Serve);

    public static async Task<string> Ask(string item)
    {
        using var client = new HttpClient { DefaultRequestVersion = HttpVersion.Version20, DefaultVersionPolicy = HttpVersionPolicy.RequestVersionExact };
        using var message = new ByteArrayContent([0, 0, 0, 0, 0]) { Headers = { ContentType = new("application/grpc") } };
        message.Headers.Add("item", item);
        using var answer = await client.PostAsync(s_server.Value + "/shop.v1.Stock/Get", message);
        return answer.StatusCode.ToString();
    }

    private static string Serve()
    {
        var builder = WebApplication.CreateSlimBuilder();
        builder.Logging.ClearProviders();
        builder.WebHost.ConfigureKestrel(kestrel => kestrel.Listen(IPAddress.Loopback, 0, listen => listen.Protocols = HttpProtocols.Http2));
        var server = builder.Build();
        server.Run(async context =>
        {
            context.Response.ContentType = "application/grpc";
            string? item = context.Request.Headers["item"];
            if (item == "early") // a failure before any message comes in the headers
            {
                context.Response.Headers["grpc-status"] = "7";
                return;
            }
            await context.Response.Body.WriteAsync(new byte[5]);
            context.Response.AppendTrailer("grpc-status", item == "pen" ? "0" : "5");
            context.Response.AppendTrailer("grpc-message", item == "pen" ? "" : "no%20caf%C3%A9");
        });
        server.Start();
        return server.Urls.First();
    }
}
