var builder = WebApplication.CreateBuilder(args);
builder.Services.AddHealthChecks();
builder.Logging.AddFilter("Microsoft.AspNetCore", LogLevel.Warning);
var app = builder.Build();
Console.WriteLine($"web args=[{string.Join('|', args)}]");
var api = new HttpClient { BaseAddress = new(app.Configuration["services:api:http:0"]!) };
// Service discovery may keep the resource's name as the Host header.
api.DefaultRequestHeaders.Host = "api";
api.DefaultRequestHeaders.ConnectionClose = true;
app.MapHealthChecks("/how-are-you");
app.MapGet("/", async () =>
{
    string price = await api.GetStringAsync("/price"); // in web
    return "web: " + price;
});
app.Run();
