namespace Flightdeck.Adapter.Expressions;

/// <summary>
/// Parses simple expressions. It reports no errors, because whatever it cannot read goes to the compiler, which reports
/// them.
/// </summary>
internal sealed class Parser
{
    // Longer expressions go to the compiler, which guards its own recursion.
    private const int MaxTokens = 400;
    private const int MaxCached = 1000;

    private static readonly Dictionary<string, Syntax?> s_parsed = [];

    private readonly List<Token> _tokens;
    private int _at;
    private bool _failed;

    private Parser(List<Token> tokens) => _tokens = tokens;

    private Token Current => _tokens[_at];

    public static Syntax? Parse(string text)
    {
        if (!s_parsed.TryGetValue(text, out var syntax))
        {
            if (new Lexer(text).Tokens() is { Count: <= MaxTokens } tokens && new Parser(tokens) is var parser)
            {
                syntax = parser.Expression() is var whole && !parser._failed && parser.Current.Text == "" ? whole : null;
            }
            if (s_parsed.Count == MaxCached)
            {
                s_parsed.Clear();
            }
            s_parsed[text] = syntax;
        }
        return syntax;
    }

    private static int Precedence(string symbol) => symbol switch
    {
        "??" => 1,
        "||" => 2,
        "&&" => 3,
        "|" => 4,
        "^" => 5,
        "&" => 6,
        "==" or "!=" => 7,
        "<" or ">" or "<=" or ">=" or "is" => 8,
        "<<" or ">>" => 9,
        "+" or "-" => 10,
        "*" or "/" or "%" => 11,
        _ => 0,
    };

    private Syntax Expression()
    {
        var condition = Binary(1);
        if (!Accept("?"))
        {
            return condition;
        }
        var whenTrue = Expression();
        Expect(":");
        return new OperatorSyntax("?:", condition, whenTrue, Expression());
    }

    private Syntax Binary(int lowest)
    {
        var left = Unary();
        while (!_failed && Precedence(Current.Text) is var precedence && precedence >= lowest)
        {
            string symbol = _tokens[_at++].Text;
            if (symbol == "is" && Current.Syntax is NameSyntax { Name: "not" })
            {
                _at++;
                left = new OperatorSyntax("!", new OperatorSyntax(symbol, left, Binary(precedence + 1)));
                continue;
            }
            left = new OperatorSyntax(symbol, left, Binary(symbol == "??" ? precedence : precedence + 1));
        }
        return left;
    }

    private Syntax Unary()
    {
        if (Current.Text is "!" or "-" or "+" or "~")
        {
            return new OperatorSyntax(_tokens[_at++].Text, Unary());
        }
        if (!Accept("("))
        {
            return Postfix(Current.Syntax == null ? Fail() : _tokens[_at++].Syntax!);
        }
        var inner = Expression();
        Expect(")");
        bool isCast = inner is NameSyntax { IsKeyword: true, Name: not "this" }
            || (inner is NameSyntax or MemberSyntax && Current.Text is "name" or "literal" or "(" or "!" or "~");
        // The parentheses end a ?. chain, and stop the member inside from being taken for a method's name.
        return isCast ? new OperatorSyntax("cast", inner, Unary()) : Postfix(new OperatorSyntax("()", inner));
    }

    private Syntax Postfix(Syntax operand)
    {
        while (!_failed)
        {
            if (Accept("."))
            {
                operand = Member(operand);
            }
            else if (Accept("?."))
            {
                return new OperatorSyntax("?.", operand, Postfix(Member(new NameSyntax("?"))));
            }
            else if (Accept("(") || Accept("["))
            {
                bool brackets = _tokens[_at - 1].Text == "[";
                operand = new CallSyntax(operand, Arguments(brackets ? "]" : ")"), brackets);
            }
            else
            {
                break;
            }
        }
        return operand;
    }

    private Syntax Member(Syntax receiver) =>
        Current.Syntax is NameSyntax { IsKeyword: false } name && Accept("name")
            ? new MemberSyntax(receiver, name.Name)
            : Fail();

    private List<Syntax> Arguments(string closer)
    {
        var arguments = new List<Syntax>();
        while (!_failed && !Accept(closer))
        {
            if (arguments.Count > 0)
            {
                Expect(",");
            }
            arguments.Add(Expression());
        }
        return arguments;
    }

    private bool Accept(string text)
    {
        bool found = !_failed && Current.Text == text;
        _at += found ? 1 : 0;
        return found;
    }

    private void Expect(string text) => _failed |= !Accept(text);

    private LiteralSyntax Fail()
    {
        _failed = true;
        return new LiteralSyntax(null);
    }
}
