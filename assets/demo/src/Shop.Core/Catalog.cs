namespace Shop.Core;

/// <summary>The products on sale, and their list prices.</summary>
public sealed class Catalog(IEnumerable<Product> products)
{
    private readonly Dictionary<string, Product> _bySku = products.ToDictionary(product => product.Sku);

    public IReadOnlyCollection<Product> Products => _bySku.Values;

    public Product Find(string sku)
    {
        if (!_bySku.TryGetValue(sku, out var product))
            throw new UnknownProductException(sku);

        return product;
    }

    /// <summary>The list price of a whole line, before any discount.</summary>
    public decimal PriceOf(OrderLine line) => Find(line.Sku).Price * line.Quantity;
}
