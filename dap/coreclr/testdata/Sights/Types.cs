using System.Collections;
using System.Diagnostics;
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

[assembly: DebuggerDisplay("version {Major}", Target = typeof(Version))]

namespace Sights;

internal sealed class Pump(string fuel)
{
    public Spot Position { get; set; }

    public string Describe() => fuel;
}

internal sealed class Book
{
    public int Id { get; set; }

    public string? Title { get; set; }

    public int Pages { get; set; }

    public Pump? Author { get; set; }

    public string? Shelf { get; set; }
}

internal struct Spot
{
    public int X;
}

[InlineArray(3)]
internal struct Trio<T>
{
    private T _first;
}

internal unsafe struct Packet
{
    public fixed short Header[2];
}

[DebuggerTypeProxy(typeof(View))]
internal readonly struct Nibbles(byte bits)
{
    private readonly byte _bits = bits;

    private sealed class View(Nibbles nibbles)
    {
        public int High => nibbles._bits >> 4;

        [DebuggerBrowsable(DebuggerBrowsableState.Collapsed)]
        private int Low => nibbles._bits & 15;
    }
}

internal sealed class Ticker
{
    public int Ticks;

    public int Next => ++Ticks;

    public int Twice => Ticks * 2;

    public override string ToString() => $"ticked {++Ticks}";
}

public class Blog
{
    public virtual int Posts => 0;
}

public interface IGauge
{
    int Reading { get; }
}

/// <summary>Makes a class at run time whose one property gives 42, as EF Core's proxies and mocks are made.</summary>
internal static class Emitted
{
    public static T Proxy<T>()
    {
        var module = AssemblyBuilder.DefineDynamicAssembly(new("Proxies"), AssemblyBuilderAccess.Run).DefineDynamicModule("Proxies");
        bool isMock = typeof(T).IsInterface;
        var type = module.DefineType($"Proxies.{typeof(T).Name}Proxy", TypeAttributes.Public, isMock ? null : typeof(T), isMock ? [typeof(T)] : []);
        string name = typeof(T).GetProperties()[0].Name;
        var getter = type.DefineMethod("get_" + name, MethodAttributes.Public | MethodAttributes.Virtual | MethodAttributes.SpecialName, typeof(int), []);
        var code = getter.GetILGenerator();
        code.Emit(OpCodes.Ldc_I4, 42);
        code.Emit(OpCodes.Ret);
        type.DefineProperty(name, PropertyAttributes.None, typeof(int), []).SetGetMethod(getter);
        return (T)Activator.CreateInstance(type.CreateType())!;
    }
}

/// <summary>Like a DbSet, it runs a query whenever it is enumerated.</summary>
internal sealed class Table : IQueryable<int>
{
    public int Queries;

    Type IQueryable.ElementType => typeof(int);

    Expression IQueryable.Expression => Expression.Constant(this);

    IQueryProvider IQueryable.Provider => Array.Empty<int>().AsQueryable().Provider;

    public IEnumerator<int> GetEnumerator() => new List<int> { ++Queries }.GetEnumerator();

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}

internal sealed record Link(string Name)
{
    public Link? Next { get; set; }
}

internal sealed class Slow
{
    public int Runs;

    public override string ToString()
    {
        Runs++;
        Console.WriteLine("slow has begun");
        Thread.Sleep(Timeout.Infinite);
        return "never";
    }
}

internal sealed class Loops
{
    private int _turns;

    public int Ping => Pong;

    public int Pong => Ping;

    // These change something as they go, so only running them shows that they never end.
    public int Tick => ++_turns + Tock;

    public int Tock => Tick;

    public static int Depth(int left) => left == 0 ? 0 : 1 + Depth(left - 1);
}

internal sealed class Ring
{
    public Ring? Next;

    public override string ToString() => $"ring to {Next}";
}
