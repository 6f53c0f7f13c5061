using Shop.Core;

namespace Shop.Data;

/// <summary>Baskets that customers have bought.</summary>
public static class Baskets
{
    public static OrderLine[] ChartsLast => [new("headset", 1), new("kneeboard", 1), new("chart", 4)];

    public static OrderLine[] ChartsFirst => [new("chart", 4), new("headset", 1), new("kneeboard", 1)];
}
