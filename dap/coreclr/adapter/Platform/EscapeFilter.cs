using System.Text;

namespace Flightdeck.Adapter.Platform;

/// <summary>Removes terminal control sequences from a stream of text, for clients that would print them.</summary>
internal sealed class EscapeFilter
{
    private const char Escape = '\x1b', Bell = '\a';

    private State _state;

    private enum State
    {
        Text,
        AfterEscape,
        InSequence,
        InString,
    }

    public string Filter(string text)
    {
        if (_state == State.Text && !text.Contains(Escape))
        {
            return text;
        }
        var plain = new StringBuilder();
        foreach (char c in text)
        {
            if (_state == State.Text && c != Escape)
            {
                plain.Append(c);
                continue;
            }
            _state = (_state, c) switch
            {
                (_, Escape) => State.AfterEscape,
                (State.AfterEscape, '[' or '(' or ')') or (State.InSequence, >= ' ' and < '@') => State.InSequence,
                (State.AfterEscape, ']') or (State.InString, not (Bell or '\n')) => State.InString,
                _ => State.Text,
            };
        }
        return plain.ToString();
    }
}
