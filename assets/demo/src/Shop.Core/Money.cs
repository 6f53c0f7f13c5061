namespace Shop.Core;

public static class Money
{
    /// <summary>Rounds to whole cents, with half a cent going up.</summary>
    public static decimal Round(decimal amount) => Math.Round(amount, 2, MidpointRounding.AwayFromZero);

    public static decimal Percent(decimal amount, int percent) => Round(amount * percent / 100);
}
