using System.Diagnostics;
using System.Net;
using System.Net.WebSockets;
using System.Runtime.CompilerServices;
using Demanding;
using Microsoft.AspNetCore.Http.Features;
using Microsoft.AspNetCore.Server.Kestrel.Core;

int port = int.Parse(Environment.GetEnvironmentVariable("PORT")!);
var builder = WebApplication.CreateBuilder(new WebApplicationOptions { ContentRootPath = AppContext.BaseDirectory });
// With no logger, ASP.NET Core starts an activity only for a listener.
builder.Logging.ClearProviders();
builder.Services.AddResponseCompression();
builder.WebHost.ConfigureKestrel(kestrel =>
{
    kestrel.Listen(IPAddress.Loopback, int.Parse(Environment.GetEnvironmentVariable("PORT2")!), listen => listen.Protocols = HttpProtocols.Http2);
    kestrel.Listen(IPAddress.Loopback, port);
});
var app = builder.Build();
var client = new HttpClient { BaseAddress = new Uri($"http://127.0.0.1:{port}") };
var database = new ActivitySource("Shop.Database");
// Compression would put a buffer of its own between Body and BodyWriter.
app.UseWhen(context => context.Request.Path != "/write", others => others.UseResponseCompression());
app.UseWebSockets();
app.MapGet("/about", () => string.Join('\n', Surroundings.Describe().Append("entry location at load: " + Start.Location)));
app.MapGet("/telemetry", () => string.Join(' ', new[] { "ENDPOINT", "HEADERS", "PROTOCOL" }.Select(name => app.Configuration["OTEL_EXPORTER_OTLP_" + name] ?? "none")));
app.MapPost("/append", () => File.AppendAllText(Path.Combine(Path.GetDirectoryName(typeof(Start).Assembly.Location)!, "visits.txt"), "visit\n"));
app.MapPost("/read", Bodies.Read);
app.MapGet("/write", Bodies.Write);
app.MapPost("/duplex", Bodies.Duplex);
app.MapPost("/form", async (HttpRequest request) =>
{
    await Bodies.Read(request, "l");
    var form = await request.ReadFormAsync();
    return $"{form["name"]} {form.Files.Sum(file => file.Length)}";
});
app.MapPost("/synchronous", (HttpRequest request) => request.Body.ReadByte());
app.MapPost("/limited", (HttpRequest request) =>
{
    request.HttpContext.Features.Get<IHttpMaxRequestBodySizeFeature>()!.MaxRequestBodySize = 10;
    return Bodies.Read(request, "S");
});
app.Map("/socket", async (HttpContext context) =>
{
    using var socket = await context.WebSockets.AcceptWebSocketAsync();
    byte[] message = new byte[100];
    int count = (await socket.ReceiveAsync(message, default)).Count;
    await socket.SendAsync(message.AsMemory(0, count), WebSocketMessageType.Text, true, default);
});
app.Map("/echo", async (HttpRequest request) =>
    $"{string.Join(' ', request.Headers.Select(header => $"{header.Key}={header.Value}"))} activity={Activity.Current != null} {await Bodies.Read(request, "S")}");
app.Map("/moved", () => Results.Redirect("/echo?moved", preserveMethod: true));
app.MapGet("/forward", async (HttpRequest request, string? header) =>
{
    using var call = new HttpRequestMessage(HttpMethod.Get, "/echo?forwarded");
    if ((header ?? request.Headers.TraceParent.FirstOrDefault()) is { } sent)
    {
        call.Headers.Add("traceparent", sent);
    }
    return await (await client.SendAsync(call)).Content.ReadAsStringAsync();
});
app.MapGet("/sampled", async (HttpRequest request) =>
{
    string before = $"listeners={database.HasListeners()}";
    using (var query = database.StartActivity("SELECT orders", ActivityKind.Client))
    {
        query?.SetTag("db.system", "postgresql").SetTag("db.operation", "SELECT");
    }
    string sent = await client.GetStringAsync("/flags");
    return $"{before} recorded={Activity.Current?.Recorded} sent={sent}";
});
app.MapGet("/flags", (HttpRequest request) => request.Headers.TraceParent.ToString().Split('-')[^1]);
// From here on the program has OpenTelemetry, with a sampler that follows the parent and samples no new trace.
app.MapPost("/listen", () => ActivitySource.AddActivityListener(new ActivityListener
{
    ShouldListenTo = source => source.Name is "Microsoft.AspNetCore" or "System.Net.Http" or "Shop.Database",
    Sample = (ref ActivityCreationOptions<ActivityContext> options) =>
        options.Parent.TraceFlags == ActivityTraceFlags.Recorded ? ActivitySamplingResult.AllDataAndRecorded : ActivitySamplingResult.PropagationData,
}));
app.Run();

internal static class Start
{
    public static string Location { get; private set; } = "";

    [ModuleInitializer]
    public static void Initialize() => Location = typeof(Start).Assembly.Location;
}
