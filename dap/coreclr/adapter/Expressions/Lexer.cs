using System.Globalization;
using System.Text;

namespace Flightdeck.Adapter.Expressions;

/// <summary>A symbol or a keyword has only its text. An identifier or a literal also has its syntax node.</summary>
internal sealed record Token(string Text, Syntax? Syntax = null);

/// <summary>Splits a simple expression into tokens.</summary>
internal sealed class Lexer(string text)
{
    // The last few symbols are not in the simple grammar. They are listed so that they are not read as two simple
    // operators.
    private const string Pairs = " && || == != <= >= << >> ?? ?. ++ -- => ";

    private int _at;

    /// <summary>Returns null if the text holds anything that only the compiler can read.</summary>
    public List<Token>? Tokens()
    {
        var tokens = new List<Token>();
        while (_at < text.Length)
        {
            if (char.IsWhiteSpace(text[_at]))
            {
                _at++;
            }
            else if (Next() is { } token)
            {
                tokens.Add(token);
            }
            else
            {
                return null;
            }
        }
        tokens.Add(new(""));
        return tokens;
    }

    private static Token? Literal(object? value) => value == null ? null : new("literal", new LiteralSyntax(value));

    private static object? Integer(string digits, NumberStyles style, string suffix) =>
        !ulong.TryParse(digits, style, CultureInfo.InvariantCulture, out ulong number) ? null : suffix switch
        {
            "" when number <= int.MaxValue => (int)number,
            "" or "u" when number <= uint.MaxValue => (uint)number,
            "" or "l" when number <= long.MaxValue => (long)number,
            "" or "u" or "l" or "ul" or "lu" => number,
            _ => (object?)null,
        };

    private Token? Next()
    {
        char c = text[_at];
        if (char.IsAsciiDigit(c))
        {
            return Literal(Number());
        }
        if (c is '"' or '\'')
        {
            string? quoted = Quoted(c);
            return Literal(c == '"' ? quoted : quoted?.Length == 1 ? quoted[0] : null);
        }
        if (Identifiers.IsPart(c) || (c is '@' or '$' && _at + 1 < text.Length && char.IsLetter(text[_at + 1])))
        {
            return Word();
        }
        int length = _at + 1 < text.Length
            && Pairs.Contains(" " + text.Substring(_at, 2) + " ", StringComparison.Ordinal) ? 2 : 1;
        return new(text[_at..(_at += length)]);
    }

    private Token Word()
    {
        int start = _at++;
        while (_at < text.Length && Identifiers.IsPart(text[_at]))
        {
            _at++;
        }
        return text[start.._at] switch
        {
            "true" => Literal(true)!,
            "false" => Literal(false)!,
            "null" => new("literal", new LiteralSyntax(null)),
            "is" => new("is"),
            var word => new("name", new NameSyntax(word.TrimStart('@'), Identifiers.IsKeyword(word))),
        };
    }

    private object? Number()
    {
        int start = _at;
        while (_at < text.Length
            && (Identifiers.IsPart(text[_at])
                || (text[_at] == '.' && _at + 1 < text.Length && char.IsAsciiDigit(text[_at + 1]))))
        {
            _at++;
        }
        string word = text[start.._at].Replace("_", "").ToLowerInvariant(), digits = word.TrimEnd('u', 'l');
        var invariant = CultureInfo.InvariantCulture;
        if (word.StartsWith("0x", StringComparison.Ordinal))
        {
            return Integer(digits[2..], NumberStyles.AllowHexSpecifier, word[digits.Length..]);
        }
        return word[^1] switch
        {
            'm' => decimal.TryParse(word[..^1], NumberStyles.Float, invariant, out decimal exact) ? exact : null,
            'f' => float.TryParse(word[..^1], NumberStyles.Float, invariant, out float single) ? single : null,
            _ when word[^1] == 'd' || word.Contains('.') || word.Contains('e') =>
                double.TryParse(word.TrimEnd('d'), NumberStyles.Float, invariant, out double real) ? real : null,
            _ => Integer(digits, NumberStyles.None, word[digits.Length..]),
        };
    }

    private string? Quoted(char quote)
    {
        var content = new StringBuilder();
        while (++_at < text.Length && text[_at] != quote)
        {
            int escape = text[_at] != '\\' ? -2 : ++_at < text.Length ? "nrt0\\\"'".IndexOf(text[_at]) : -1;
            if (escape == -1)
            {
                return null;
            }
            content.Append(escape < 0 ? text[_at] : "\n\r\t\0\\\"'"[escape]);
        }
        return _at++ < text.Length ? content.ToString() : null;
    }
}
