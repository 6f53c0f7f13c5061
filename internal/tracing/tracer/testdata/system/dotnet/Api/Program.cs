using Relay;

var builder = WebApplication.CreateSlimBuilder(args);
builder.Logging.SetMinimumLevel(LogLevel.Warning);
var app = builder.Build();
app.MapPost("/relay", Handlers.Handle);
app.MapPost("/echo", async (HttpContext context) =>
{
    var body = new MemoryStream();
    await context.Request.Body.CopyToAsync(body);
    await context.Response.BodyWriter.WriteAsync(body.ToArray());
});
app.MapGet("/stream", async (HttpResponse response) =>
{
    for (int i = 0; i < 48; i++)
    {
        await response.WriteAsync(new string((char)('0' + i), 65536));
    }
});
app.MapGet("/about", () => new { AppContext.BaseDirectory, Fault = Signer.Fault(), Preloaded = Environment.GetEnvironmentVariable("PRELOADED") });
app.Run("http://127.0.0.1:" + Environment.GetEnvironmentVariable("PORT"));
