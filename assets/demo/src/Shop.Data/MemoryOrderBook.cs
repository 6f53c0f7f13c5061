using System.Collections.Concurrent;
using Shop.Core;

namespace Shop.Data;

/// <summary>Keeps receipts until the program ends.</summary>
public sealed class MemoryOrderBook : IOrderBook
{
    private readonly ConcurrentDictionary<int, Receipt> _receipts = new();

    public void Add(Receipt receipt) => _receipts[receipt.Order.Id] = receipt;

    public Receipt? Find(int orderId) => _receipts.GetValueOrDefault(orderId);
}
