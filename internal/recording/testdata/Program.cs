using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using System.Threading.Tasks;

enum Size { Small, Large }

record Parcel(string Label, decimal Weight, Size Size);

class Van
{
    public const int Limit = 40;
    public static int Made;
    public decimal Load { get; set; }
    public List<Parcel> Parcels = new();
    public int Room => Limit - Parcels.Count;
}

static class Program
{
    static decimal Weigh(int count)
    {
        decimal weight = count * 2.50m; // weigh
        return weight; // weighed
    }

    static async Task<decimal> Fetch(int count)
    {
        await Task.Yield(); // yield
        return Weigh(count); // fetched
    }

    static void Refuse(Parcel parcel) => throw new InvalidOperationException("too heavy"); // throw

    static async Task Main(string[] args)
    {
        var van = new Van(); // start
        Van.Made = 7; // made
        int[] counts = new int[3];
        for (int i = 0; i < 3; i++)
        {
            counts[i] = i + 4; // count
        }
        int most = counts[2]; // most
        decimal fetched = await Fetch(most); // fetch
        var parcel = new Parcel("crate", fetched, Size.Large); // parcel
        van.Load = parcel.Weight; // load
        van.Parcels.Add(parcel); // add
        int twin = 6;
        int either = args.Length == 0 ? most : twin; // either
        int.TryParse("12", out int parsed); // parse
        var words = new StringBuilder("a");
        var hidden = new List<int> { 1 };
        Action later = hidden.Clear;
        int? nothing = null;
        uint large = uint.MaxValue;
        try
        {
            Refuse(parcel); // refuse
        }
        catch (InvalidOperationException failure)
        {
            Console.WriteLine(failure.Message); // caught
        }
        Console.WriteLine(van.Load); // print
        later(); // clear
        if (args.Length > 0)
        {
            long sum = 0;
            for (int i = 0; i < 2_000_000; i++)
            {
                sum += i; // loop
            }
            Environment.FailFast("crash"); // crash
        }
        Environment.Exit(0); // exit
    }
}
