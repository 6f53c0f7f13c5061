namespace Shop.Core;

/// <summary>What is on the shelves.</summary>
public sealed class Stock(IReadOnlyDictionary<string, int> counts)
{
    private readonly Dictionary<string, int> _counts = new(counts);

    public int Available(string sku) => _counts.GetValueOrDefault(sku);

    /// <summary>Takes an order's goods off the shelves: all of them, or none.</summary>
    public async Task Reserve(Order order)
    {
        await Task.Delay(25); // the round trip to the warehouse
        lock (_counts)
        {
            if (!order.CanShip(this))
                throw new OutOfStockException(order.Id);

            foreach (var line in order.Lines)
                Take(line.Sku, line.Quantity);
        }
    }

    private void Take(string sku, int quantity) => _counts[sku] -= quantity;
}
