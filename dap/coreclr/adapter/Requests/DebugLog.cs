namespace Flightdeck.Adapter.Requests;

/// <summary>
/// Passes on what the program writes to its debugger. A .NET host logs each entry both there and to its console,
/// so an entry waits a moment, and is left out if the console shows it. Any thread may call.
/// </summary>
internal sealed class DebugLog(Connection client)
{
    // The console logger writes from a thread of its own, a little before or after the debugger hears of the entry.
    private const int WaitMilliseconds = 500;
    private const int RecentChars = 64 << 10;

    // This leaves room for an event's id and the indentation. An entry that has scopes between its category and its
    // message is shown twice.
    private const int MostBetween = 32;

    private readonly object _gate = new();
    private readonly List<Entry> _waiting = [];
    private readonly Queue<string> _recent = new();
    private int _recentChars;
    private Timer? _timer;

    public void Write(string text)
    {
        lock (_gate)
        {
            if (text.Split('\n', 2)[0].Split(": ", 3) is not [var category, "Trace" or "Debug" or "Information"
                or "Warning" or "Error" or "Critical", var message])
            {
                client.Output("console", text);
                return;
            }
            _waiting.Add(new(text, category, message.Trim(), Environment.TickCount64 + WaitMilliseconds));
            DropPrinted();
            if (_waiting.Count == 1)
            {
                (_timer ??= new(_ => Release(Environment.TickCount64))).Change(WaitMilliseconds, Timeout.Infinite);
            }
        }
    }

    /// <summary>Hears what the program has printed.</summary>
    public void Printed(string text)
    {
        lock (_gate)
        {
            _recent.Enqueue(text);
            for (_recentChars += text.Length; _recentChars - _recent.Peek().Length > RecentChars;)
            {
                _recentChars -= _recent.Dequeue().Length;
            }
            if (_waiting.Count > 0)
            {
                DropPrinted();
            }
        }
    }

    /// <summary>Ends the wait, since a program that has stopped prints no more.</summary>
    public void Flush()
    {
        if (_timer != null)
        {
            Release(long.MaxValue);
        }
    }

    /// <summary>
    /// Whether the console has shown an entry: in each of its formats, the message closely follows the category.
    /// </summary>
    private static bool Shows(ReadOnlySpan<char> printed, Entry entry)
    {
        for (int at; entry.Category != "" && (at = printed.IndexOf(entry.Category)) >= 0;)
        {
            printed = printed[(at + entry.Category.Length)..];
            if (printed[..Math.Min(printed.Length, MostBetween + entry.Gist.Length)].IndexOf(entry.Gist) >= 0)
            {
                return true;
            }
        }
        return false;
    }

    private void DropPrinted()
    {
        string recent = string.Concat(_recent);
        _waiting.RemoveAll(entry => Shows(recent, entry));
    }

    private void Release(long now)
    {
        lock (_gate)
        {
            for (; _waiting is [var first, ..] && first.Due <= now; _waiting.RemoveAt(0))
            {
                client.Output("console", first.Text);
            }
            if (_waiting is [var next, ..])
            {
                _timer!.Change(next.Due - now, Timeout.Infinite);
            }
        }
    }

    /// <summary>Text of the form "Category: Level: message". The gist is the message's first line.</summary>
    private sealed record Entry(string Text, string Category, string Gist, long Due);
}
