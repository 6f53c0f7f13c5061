using Api;

var builder = WebApplication.CreateBuilder(args);
builder.Services.AddHealthChecks();
builder.Logging.AddFilter("Microsoft.AspNetCore", LogLevel.Warning);
var app = builder.Build();
var settings = app.Configuration;
Console.WriteLine($"api args=[{string.Join('|', args)}] PROFILE={settings["PROFILE"]} SHARED={settings["SHARED"]} TOKEN={settings["DEBUG_SESSION_TOKEN"]}");
app.MapHealthChecks("/how-are-you");
app.MapGet("/price", () => Prices.Get());
app.MapGet("/orders", Orders.Load);
app.MapGet("/stock/{item}", Stock.Ask);
app.Run();

internal static class Prices
{
    public static string Get()
    {
        int price = 42;
        return $"price {price}"; // in api
    }
}
