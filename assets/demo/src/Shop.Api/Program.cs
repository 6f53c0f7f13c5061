using Shop.Api;
using Shop.Core;
using Shop.Data;

var builder = WebApplication.CreateBuilder(args);
var catalog = Warehouse.LoadCatalog();
builder.Services.AddSingleton(catalog);
builder.Services.AddSingleton(Warehouse.LoadStock(catalog, builder.Configuration.GetValue<int>("Shop:StockOfEach")));
builder.Services.AddSingleton<IOrderBook, MemoryOrderBook>();
builder.Services.AddSingleton<Pricing>();
builder.Services.AddSingleton<Checkout>();

var app = builder.Build();
app.MapGet("/", () => Results.Redirect("/products"));
app.MapGet("/products", (Catalog products) => products.Products);
app.MapPost("/orders", OrderEndpoints.Place);
app.MapGet("/orders/sample", OrderEndpoints.PlaceSample);
app.MapGet("/orders/{id:int}", OrderEndpoints.Find);
app.Run();
