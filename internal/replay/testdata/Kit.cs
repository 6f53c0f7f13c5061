using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading.Tasks;

enum Colour { Red, Green, Blue }

[Flags]
enum Rights : byte { None = 0, Read = 1, Write = 2, Run = 4 }

struct Point
{
    public int X, Y;

    public Point(int x, int y) { X = x; Y = y; }

    public void Move(int by)
    {
        X += by;
        Y -= by; // stop
    }
}

ref struct Cursor
{
    public Span<int> Items;
    public int At;

    public void Put(int value)
    {
        Items[At % Items.Length] = value;
        At++; // stop
    }
}

record Tag(string Name, int Weight, Colour Colour);

[DebuggerDisplay("Node {Id} of {Name,nq}")]
class Node
{
    public int Id;
    public Point Place;
    public Node Next;
    public object Any;
    public string Name { get; set; } = "n";
    public List<int> Marks { get; } = new();
}

class Bag : List<int>;

class Box<T>
{
    public T Held;

    public T Swap(T other)
    {
        T old = Held;
        Held = other;
        return old; // stop
    }

    public async Task<T> Later(T unused, T given)
    {
        T kept = given;
        await Task.Yield();
        return kept; // stop
    }
}

static class Kit
{
    public static int Shared;

    public static void Bump(ref int target, int by)
    {
        target += by;
        by = 0; // stop
    }

    public static void Put<T>(T list, int item)
        where T : List<int>
    {
        list.Add(item);
        item = 0; // stop
    }

    public static int Fixed(int n)
    {
        const int Shared = int.MinValue; // hides the field
        const byte Small = 200;
        const short Below = -3;
        const long Least = long.MinValue;
        const ulong Most = ulong.MaxValue;
        const float Third = 1f / 3;
        const double Tiny = -1e-300;
        const decimal Price = -1.50m;
        const char Quote = '\'';
        const string Text = "é\n\"😀\\", Nothing = null;
        const char Half = '\uD800';
        const string Broken = "a\uDC00";
        const Colour Paint = Colour.Blue;
        const Rights Both = Rights.Read | Rights.Run;
        const List<int> NoList = null;
        const bool Yes = true;
        Func<int, int> inner = m =>
        {
            const int Small = 1;
            return m + Small; // stop
        };
        for (int i = 0; i < 1; i++)
        {
            const int Step = 2;
            n += Step; // stop
        }
        return inner(n); // stop
    }

    public static int Risky(int n)
    {
        int doubled = n * 2;
        if (n % 3 != 1) throw new InvalidOperationException("bad " + n); // stop
        return doubled;
    }

    public static bool Accepts(Exception failure, int n)
    {
        bool even = n % 2 == 0;
        return even; // stop
    }

    public static IEnumerable<int> Count(int from)
    {
        try
        {
            for (int i = 0; i < 2; i++)
            {
                from += i;
                yield return from; // stop
            }
        }
        finally
        {
            from = -1;
        }
    }

    public static async Task<int> Slow(int n)
    {
        int before = n + 1;
        await Task.Delay(1);
        return before * 2; // stop
    }

    public static int Spans(int seed)
    {
        Span<int> stack = stackalloc int[3];
        var cursor = new Cursor { Items = stack };
        cursor.Put(seed);
        stack[1] = seed + 1; // stop
        ref int alias = ref stack[2];
        alias = 7;
        ReadOnlySpan<char> text = "recorded".AsSpan(Math.Abs(seed % 4));
        int local = 1;
        ref int other = ref local;
        other += seed;
        return stack[0] + text.Length + cursor.At + local; // stop
    }
}
