using System.Collections;

namespace Sights;

/// <summary>Each getter but the last recurses without end, on a way that its own code does not show.</summary>
internal sealed class Detours
{
    private readonly Func<int> _callback;
    private readonly Func<long, long> _countUp;
    private readonly List<object> _parts = [];
    private readonly int[] _many = new int[5000];

    public Detours()
    {
        _callback = () => Callback;
        _countUp = number => _countUp!(number + 1);
        _parts.Add(new Box(new Box(null)));
    }

    public int Callback => _callback();

    public long Lambda => _countUp(0);

    public object? Reflection => GetType().GetProperty(nameof(Reflection))!.GetValue(this);

    public string Joined => string.Join(", ", _parts);

    public int Enumerated => new Echo().Count();

    public int Wide => _many.Sum(item => Digits(item));

    private static int Digits(object item) => string.Concat(item).Length;

    private sealed class Box(object? content)
    {
        public override string ToString() => $"box of {content ?? this}";
    }

    private sealed class Echo : IEnumerable<int>
    {
        public IEnumerator<int> GetEnumerator() => this.ToList().GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }
}
