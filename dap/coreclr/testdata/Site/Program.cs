var builder = WebApplication.CreateBuilder(args);
builder.Services.AddRazorPages();
var app = builder.Build();
app.MapRazorPages();
app.MapGet("/sum/{count}", async (int count) =>
{
    await Task.Yield();
    var numbers = Enumerable.Range(1, count).ToList();
    return numbers.Sum(); // @endpoint
});
if (args is ["crash"])
{
    await Task.Yield();
    throw new InvalidOperationException("no berth"); // @async-crash
}
await app.RunAsync();
