namespace Moved;

public static class Ferry
{
    public static int Fare(int cars)
    {
        var deck = new Deck(cars);
        int fare = deck.Cars * 15;
        return fare; // @ferry
    }
}

public sealed record Deck(int Cars);
