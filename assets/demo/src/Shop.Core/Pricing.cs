using System.Diagnostics;

namespace Shop.Core;

/// <summary>Works out what an order costs.</summary>
public sealed class Pricing(Catalog catalog, Stock stock)
{
    private const int BulkQuantity = 4;
    private const int BulkPercent = 10;
    private const int MemberPercent = 5;
    private const int TaxPercent = 20;

    /// <summary>Prices an order, with discounts and tax, and reserves its goods.</summary>
    public async Task<decimal> Total(Order order)
    {
        if (order.Lines.Count == 0)
            throw new EmptyOrderException(order.Id);

        var total = 0m;
        foreach (var line in order.Lines)
        {
            var price = catalog.PriceOf(line);
            total += price;
            var discount = BulkDiscount(line, total);
            total -= discount;
        }

        if (order.IsMember)
            total = ApplyDiscount(total);

        Trace.WriteLine($"Priced order {order.Id}");
        await stock.Reserve(order);
        return AddTax(total);
    }

    private static decimal BulkDiscount(OrderLine line, decimal amount)
    {
        if (line.Quantity < BulkQuantity)
            return 0;

        return Money.Percent(amount, BulkPercent);
    }

    private static decimal ApplyDiscount(decimal total)
    {
        var discount = Money.Percent(total, MemberPercent);
        return total - discount;
    }

    private static decimal AddTax(decimal total) => total + Money.Percent(total, TaxPercent);
}
