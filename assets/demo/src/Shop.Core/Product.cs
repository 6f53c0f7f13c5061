namespace Shop.Core;

/// <summary>Something that the shop sells.</summary>
public sealed record Product(string Sku, string Name, decimal Price);
