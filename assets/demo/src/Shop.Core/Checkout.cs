namespace Shop.Core;

/// <summary>An order that was accepted, and what it cost.</summary>
public sealed record Receipt(Order Order, decimal Total);

/// <summary>Where accepted orders are kept.</summary>
public interface IOrderBook
{
    void Add(Receipt receipt);

    Receipt? Find(int orderId);
}

/// <summary>Accepts orders.</summary>
public sealed class Checkout(Pricing pricing, IOrderBook book)
{
    private int _lastId = 1041;

    public async Task<Receipt> Place(bool isMember, IEnumerable<OrderLine> lines)
    {
        var order = new Order(Interlocked.Increment(ref _lastId), isMember, lines);
        var receipt = new Receipt(order, await pricing.Total(order));
        book.Add(receipt);
        return receipt;
    }
}
