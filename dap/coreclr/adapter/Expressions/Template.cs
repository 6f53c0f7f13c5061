using System.Text;

namespace Flightdeck.Adapter.Expressions;

/// <summary>
/// Text with {expressions} in it, as in logpoints and DebuggerDisplay. A backslash makes a brace plain.
/// </summary>
internal static class Template
{
    public static string Fill(string template, Func<string, string> evaluate)
    {
        var text = new StringBuilder();
        for (int i = 0; i < template.Length; i++)
        {
            if (template[i] == '\\' && i + 1 < template.Length && template[i + 1] is '{' or '}')
            {
                text.Append(template[++i]);
            }
            else if (template[i] == '{' && Closing(template, i) is > 0 and var close)
            {
                text.Append(evaluate(template[(i + 1)..close]));
                i = close;
            }
            else
            {
                text.Append(template[i]);
            }
        }
        return text.ToString();
    }

    private static int Closing(string template, int open)
    {
        int depth = 0;
        char quote = '\0';
        for (int i = open; i < template.Length; i++)
        {
            char c = template[i];
            if (quote != '\0')
            {
                i += c == '\\' ? 1 : 0;
                quote = c == quote ? '\0' : quote;
            }
            else if (c is '"' or '\'')
            {
                quote = c;
            }
            else if (c is '{' or '}' && (depth += c == '{' ? 1 : -1) == 0)
            {
                return i;
            }
        }
        return -1;
    }
}
