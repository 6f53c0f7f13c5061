// The part of the oracle's program that is the same for every seed.
using System.Reflection;
using System.Reflection.Emit;

namespace Oracle;

internal static class Report
{
    /// <summary>Whether the program evaluates the expressions, or leaves them to the debugger.</summary>
    public static bool ByItself;

    public static void Value<T>(int id, T value)
    {
        string text = value switch
        {
            null => "null",
            bool flag => flag ? "true" : "false",
            char letter => ((int)letter).ToString(),
            string words => '"' + words + '"',
            Enum => value.ToString().Replace(", ", " | "),
            _ => value.ToString(),
        };
        var type = value?.GetType() ?? Nullable.GetUnderlyingType(typeof(T)) ?? typeof(T);
        Console.WriteLine($"value\t{id}\t{type.Name}\t{text}");
    }

    public static void Failure(int id, Exception failure) => Console.WriteLine($"value\t{id}\tthrows\t{failure.GetType().Name}");

    public static void State(int id, params object[] values) => Console.WriteLine($"state\t{id}\t{string.Join('\t', values)}");
}

/// <summary>Makes subclasses at run time, as EF Core's proxies and mocking libraries do.</summary>
internal static class Proxies
{
    private static readonly ModuleBuilder s_module =
        AssemblyBuilder.DefineDynamicAssembly(new("Proxies"), AssemblyBuilderAccess.Run).DefineDynamicModule("Proxies");

    private static int s_count;

    /// <summary>Every public virtual method that returns an int gives 42, and the class adds an interface.</summary>
    public static T Of<T>()
    {
        var inherited = typeof(T).IsInterface ? typeof(object) : typeof(T);
        var type = s_module.DefineType($"Proxies.{typeof(T).Name}Proxy{s_count++}", TypeAttributes.Public, inherited, [typeof(IProxy)]);
        if (typeof(T).IsInterface)
        {
            type.AddInterfaceImplementation(typeof(T));
        }
        var wanted = typeof(T).GetMethods().Where(method => method is { IsVirtual: true, IsFinal: false } && method.ReturnType == typeof(int));
        foreach (var method in wanted.Where(method => method.DeclaringType != typeof(object)).DistinctBy(method => method.Name))
        {
            var code = type.DefineMethod(method.Name, MethodAttributes.Public | MethodAttributes.Virtual | MethodAttributes.HideBySig, typeof(int), [])
                .GetILGenerator();
            code.Emit(OpCodes.Ldc_I4, 42);
            code.Emit(OpCodes.Ret);
        }
        return (T)Activator.CreateInstance(type.CreateType());
    }
}

public interface IProxy;

public class Blog
{
    public virtual int Posts => 0;
}

public interface IRouted
{
    int Zone { get; }

    int Fare => Zone + 100;
}

public class Parcel : IRouted
{
    public int Zone => 1;

    int IRouted.Zone => 2;
}

public struct Letter : IRouted
{
    public int Stamps;

    public readonly int Zone => 3;

    readonly int IRouted.Zone => 4 + Stamps;
}

public record struct Extent(short Wide, short High, short Deep);

[System.Runtime.CompilerServices.InlineArray(3)]
public struct Trio
{
    private int _first;
}

public struct Counter
{
    public int Count;

    // The test opens counters to assign to them, and the variables view would run this getter.
    [System.Diagnostics.DebuggerBrowsable(System.Diagnostics.DebuggerBrowsableState.Never)]
    public int Next => ++Count;

    public int Bump() => ++Count;
}

public sealed class Pump(string fuel, int litres)
{
    public readonly Counter Frozen = new();
    public Counter Meter;
    public Pump Spare;

    public Counter Copy => Meter;

    public int Litres { get; set; } = litres;

    public string Fuel => fuel;

    public dynamic Tag { get; } = "tag";

    public int this[int index] => index + Litres;

    public string this[string key] => key + fuel;

    public int Fill(int more = 5, params int[] extra) => Litres + more + extra.Sum();
}

/// <summary>An equality under which an empty value is null.</summary>
public sealed class Blank(int size)
{
    public readonly int Size = size;

    public static bool operator ==(Blank a, Blank b) => (a?.Size ?? 0) == (b?.Size ?? 0);

    public static bool operator !=(Blank a, Blank b) => !(a == b);
}

public readonly struct Money(decimal amount)
{
    public decimal Amount { get; } = amount;

    public static implicit operator Money(int amount) => new(amount);

    public static explicit operator long(Money money) => (long)money.Amount;

    public static Money operator +(Money a, Money b) => new(a.Amount + b.Amount + 0.5m);

    public static bool operator >(Money a, Money b) => a.Amount > b.Amount;

    public static bool operator <(Money a, Money b) => a.Amount < b.Amount;
}

[Flags]
public enum Lights : byte
{
    None = 0,
    Port = 1,
    Starboard = 2,
    Stern = 8,
}

public class Station : Data.Line
{
    protected int Platforms = 4;

    private readonly int Shadowed = -1;

    public virtual string Kind => "station";

    protected virtual int Toll(int axles) => axles * 2;
}

internal static class Twin
{
    public static string Home => "program";
}

internal static class Shared
{
    public const int Shadowed = 7;

    public static int Visits = 3;

    public static readonly int Late = int.Parse("12");

    public static string Kind(object value) => "object";

    public static string Kind(int value) => "int";

    public static string Kind(string value) => "string";

    public static string Kind(IRouted value) => "routed";

    public static string Kind(Parcel value) => "parcel";

    public static int Add(ref int target, int more) => target += more;

    public static int Pair(int first, int second) => (first * 31) + second;
}

/// <summary>The generated file has a type of this name too.</summary>
file static class Secret
{
    public static int Code => -1;

    public static string Origin(this Pump pump) => "another file";
}

internal static class Extensions
{
    public static string Origin(this object anything) => "shared";

#if CSHARP_14
    extension(Data.Line line)
    {
        public int Width => 80;

        public int Depth => 24;

        public static int Standard => 1435;
    }

    extension<T>(List<T> list)
    {
        public bool IsBare => list.Count == 0;
    }
#endif
}
