using System.Globalization;
using System.Text;

namespace Flightdeck.Adapter.Protocol;

/// <summary>Parses one message. Anything malformed is a <see cref="FormatException"/>.</summary>
internal sealed class JsonReader(string text)
{
    // This is deeper than any real message, and shallow enough that recursion cannot overflow the stack.
    private const int MaxDepth = 64;

    private int _at;

    public static Json Parse(string text) =>
        new JsonReader(text).ReadValue(0) as Json ?? throw new FormatException("the message is not a JSON object");

    private object? ReadValue(int depth) => depth > MaxDepth ? throw Unexpected() : Peek() switch
    {
        '{' => ReadObject(depth),
        '[' => ReadList(depth),
        '"' => ReadString(),
        _ => ReadWord(),
    };

    private Json ReadObject(int depth)
    {
        var json = new Json();
        Expect('{');
        while (!Accept('}'))
        {
            if (json.Count > 0)
            {
                Expect(',');
            }
            string name = ReadString();
            Expect(':');
            json[name] = ReadValue(depth + 1);
        }
        return json;
    }

    private List<object?> ReadList(int depth)
    {
        var list = new List<object?>();
        Expect('[');
        while (!Accept(']'))
        {
            if (list.Count > 0)
            {
                Expect(',');
            }
            list.Add(ReadValue(depth + 1));
        }
        return list;
    }

    private string ReadString()
    {
        Expect('"');
        var result = new StringBuilder();
        for (char c = Next(); c != '"'; c = Next())
        {
            result.Append(c == '\\' ? ReadEscape() : c);
        }
        return result.ToString();
    }

    private char ReadEscape() => Next() switch
    {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'b' => '\b',
        'f' => '\f',
        'u' => (char)int.Parse(new string([Next(), Next(), Next(), Next()]), NumberStyles.AllowHexSpecifier),
        var other => other,
    };

    private object? ReadWord()
    {
        int start = _at;
        while (_at < text.Length && text[_at] is > ' ' and not (',' or '}' or ']'))
        {
            _at++;
        }
        return text[start.._at] switch
        {
            "null" => null,
            "true" => true,
            "false" => false,
            var word => int.TryParse(word, out int whole) ? whole : double.Parse(word, CultureInfo.InvariantCulture),
        };
    }

    private char Next() => _at < text.Length ? text[_at++] : throw Unexpected();

    private char Peek()
    {
        while (Next() <= ' ')
        {
        }
        return text[--_at];
    }

    private bool Accept(char c) => Peek() == c && Next() == c;

    private void Expect(char c)
    {
        if (!Accept(c))
        {
            throw Unexpected();
        }
    }

    private FormatException Unexpected() => new($"malformed JSON at character {_at}");
}
