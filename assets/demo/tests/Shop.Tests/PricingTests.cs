using Shop.Core;
using Shop.Data;

namespace Shop.Tests;

public class PricingTests
{
    [Fact]
    public async Task TaxIsAdded()
    {
        var paid = await Pay(isMember: false, new OrderLine("logbook", 1));
        Assert.Equal(21.60m, paid);
    }

    [Fact]
    public async Task MembersGetFivePercentOff()
    {
        var paid = await Pay(isMember: true, new OrderLine("headset", 1));
        Assert.Equal(273.60m, paid);
    }

    [Theory]
    [InlineData(3, 45)]
    [InlineData(4, 54)]
    public async Task FourOfAProductTakeTenPercentOff(int charts, int price)
    {
        var paid = await Pay(isMember: false, new OrderLine("chart", charts));
        Assert.Equal(price, paid);
    }

    [Fact]
    public async Task TheOrderOfLinesDoesNotMatter()
    {
        var chartsFirst = await Pay(isMember: true, Baskets.ChartsFirst);
        var chartsLast = await Pay(isMember: true, Baskets.ChartsLast);
        Assert.Equal(chartsFirst, chartsLast);
    }

    private static Task<decimal> Pay(bool isMember, params OrderLine[] lines)
    {
        var catalog = Warehouse.LoadCatalog();
        var pricing = new Pricing(catalog, Warehouse.LoadStock(catalog, each: 50));
        return pricing.Total(new Order(1, isMember, lines));
    }
}
