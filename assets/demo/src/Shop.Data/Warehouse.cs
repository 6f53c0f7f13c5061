using Shop.Core;

namespace Shop.Data;

/// <summary>The goods that the shop opens with.</summary>
public static class Warehouse
{
    public static Catalog LoadCatalog() => new(
    [
        new Product("headset", "Headset", 240.00m),
        new Product("kneeboard", "Kneeboard", 35.00m),
        new Product("chart", "Sectional chart", 12.50m),
        new Product("logbook", "Logbook", 18.00m),
    ]);

    public static Stock LoadStock(Catalog catalog, int each) =>
        new(catalog.Products.ToDictionary(product => product.Sku, _ => each));
}
