using Shop.Cli;
using Shop.Core;
using Shop.Data;

var catalog = Warehouse.LoadCatalog();
var pricing = new Pricing(catalog, Warehouse.LoadStock(catalog, each: 50));
var till = new Till(catalog, new Checkout(pricing, new MemoryOrderBook()));

switch (args.FirstOrDefault())
{
    case null or "complaint":
        await till.Sell(isMember: true, Baskets.ChartsFirst);
        await till.Sell(isMember: true, Baskets.ChartsLast);
        return 0;
    case "order":
        return await till.Sell(isMember: false, Till.AskForLines()) ? 0 : 1;
    default:
        Console.Error.WriteLine("usage: Shop.Cli [complaint | order]");
        return 2;
}
