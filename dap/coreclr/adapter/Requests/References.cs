namespace Flightdeck.Adapter.Requests;

/// <summary>
/// The numbers by which the client names frames, variables and targets. No number is reused, so a stale number is an
/// error.
/// </summary>
internal sealed class References
{
    private readonly List<object> _live = [];
    private int _first = 1;

    public int Add(object item)
    {
        _live.Add(item);
        return _first + _live.Count - 1;
    }

    public T Get<T>(Json arguments, string name)
        where T : class
    {
        int index = arguments.RequiredNumber(name) - _first;
        return (index >= 0 && index < _live.Count ? _live[index] as T : null)
            ?? throw new DebugException($"\"{name}\" does not belong to this stop.");
    }

    public void Clear()
    {
        _first += _live.Count;
        _live.Clear();
    }
}
