using Shop.Core;

namespace Shop.Cli;

/// <summary>Sells at the console.</summary>
internal sealed class Till(Catalog catalog, Checkout checkout)
{
    public async Task<bool> Sell(bool isMember, IEnumerable<OrderLine> lines)
    {
        try
        {
            Print(await checkout.Place(isMember, lines));
            return true;
        }
        catch (OrderException refusal)
        {
            Console.Error.WriteLine(refusal.Message);
            return false;
        }
    }

    public static IEnumerable<OrderLine> AskForLines()
    {
        Console.WriteLine("Type a product and a quantity, such as 'chart 4'. An empty line ends the order.");
        while (Console.ReadLine() is { Length: > 0 } typed)
        {
            if (typed.Split(' ') is [var sku, var count] && int.TryParse(count, out var quantity) && quantity > 0)
                yield return new OrderLine(sku, quantity);
            else
                Console.WriteLine("That was not a product and a quantity.");
        }
    }

    private void Print(Receipt receipt)
    {
        Console.WriteLine($"Order {receipt.Order.Id}");
        foreach (var line in receipt.Order.Lines)
            Console.WriteLine($"  {line.Quantity} x {catalog.Find(line.Sku).Name,-18} {catalog.PriceOf(line),8:F2}");

        Console.WriteLine($"  {"To pay",-22} {receipt.Total,8:F2}");
    }
}
