namespace Shop.Core;

/// <summary>An order that the shop must refuse.</summary>
public abstract class OrderException(string message) : Exception(message);

public sealed class EmptyOrderException(int orderId) : OrderException($"Order {orderId} has no lines.");

public sealed class UnknownProductException(string sku) : OrderException($"There is no product '{sku}'.");

public sealed class OutOfStockException(int orderId) : OrderException($"Order {orderId} cannot be shipped from stock.");
