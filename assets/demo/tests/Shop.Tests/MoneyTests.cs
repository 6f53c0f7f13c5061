using Shop.Core;

namespace Shop.Tests;

public class MoneyTests
{
    [Fact]
    public void HalfACentGoesUp() => Assert.Equal(0.13m, Money.Round(0.125m));

    [Fact]
    public void APercentageIsInWholeCents() => Assert.Equal(0.63m, Money.Percent(12.50m, 5));
}
