using Shop.Core;
using Shop.Data;

namespace Shop.Api;

/// <summary>The body of <c>POST /orders</c>.</summary>
internal sealed record OrderRequest(bool IsMember, OrderLine[]? Lines);

internal static class OrderEndpoints
{
    public static async Task<IResult> Place(OrderRequest request, Checkout checkout, ILogger<Checkout> log)
    {
        var lines = request.Lines ?? [];
        if (lines.Any(line => line.Quantity <= 0))
            return Results.BadRequest("A quantity must be at least 1.");

        try
        {
            var receipt = await checkout.Place(request.IsMember, lines);
            log.LogInformation("Order {Id} costs {Total}", receipt.Order.Id, receipt.Total);
            return Results.Ok(receipt);
        }
        catch (OutOfStockException refusal)
        {
            return Results.Conflict(refusal.Message);
        }
        catch (OrderException refusal)
        {
            return Results.BadRequest(refusal.Message);
        }
    }

    /// <summary>Places an order from a browser's address bar.</summary>
    public static Task<IResult> PlaceSample(Checkout checkout, ILogger<Checkout> log) =>
        Place(new OrderRequest(IsMember: true, Baskets.ChartsLast), checkout, log);

    public static IResult Find(int id, IOrderBook book) =>
        book.Find(id) is { } receipt ? Results.Ok(receipt) : Results.NotFound();
}
