// A library that the program refers to only through "extern alias Before".
namespace Tax;

public static class Rate
{
    public const int Floor = 1;

    public static int Percent() => 16;
}

public sealed class Receipt
{
    public int Total = 116;
}
