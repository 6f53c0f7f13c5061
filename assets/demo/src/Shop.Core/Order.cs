using System.Diagnostics;

namespace Shop.Core;

/// <summary>A quantity of one product.</summary>
[DebuggerDisplay("{Quantity} × {Sku,nq}")]
public sealed record OrderLine(string Sku, int Quantity);

/// <summary>What one customer wants to buy.</summary>
[DebuggerDisplay("Order {Id}")]
public sealed class Order(int id, bool isMember, IEnumerable<OrderLine> lines)
{
    public int Id { get; } = id;

    public bool IsMember { get; } = isMember;

    public List<OrderLine> Lines { get; } = [.. lines];

    /// <summary>Whether every line can leave the warehouse today.</summary>
    public bool CanShip(Stock stock) => Lines.All(line => stock.Available(line.Sku) >= line.Quantity);
}
