using System.Collections;
using System.Text;

namespace Flightdeck.Adapter.Protocol;

/// <summary>Writes a message. Null members are left out, as the protocol's optional fields expect.</summary>
internal static class JsonWriter
{
    public static void Write(StringBuilder to, object? value)
    {
        switch (value)
        {
            case string text:
                WriteString(to, text);
                break;
            case bool flag:
                to.Append(flag ? "true" : "false");
                break;
            case Json json:
                WriteObject(to, json);
                break;
            case IEnumerable list:
                WriteList(to, list);
                break;
            default:
                to.Append(value?.ToString() ?? "null");
                break;
        }
    }

    private static void WriteObject(StringBuilder to, Json json)
    {
        int start = to.Append('{').Length;
        foreach (var member in json)
        {
            if (member.Value != null)
            {
                WriteString(to.Length > start ? to.Append(',') : to, member.Key);
                Write(to.Append(':'), member.Value);
            }
        }
        to.Append('}');
    }

    private static void WriteList(StringBuilder to, IEnumerable list)
    {
        int start = to.Append('[').Length;
        foreach (object? item in list)
        {
            Write(to.Length > start ? to.Append(',') : to, item);
        }
        to.Append(']');
    }

    private static void WriteString(StringBuilder to, string text)
    {
        to.Append('"');
        foreach (char c in text)
        {
            _ = c switch
            {
                '"' or '\\' => to.Append('\\').Append(c),
                '\n' => to.Append("\\n"),
                < ' ' => to.Append("\\u").Append(((int)c).ToString("x4")),
                _ => to.Append(c),
            };
        }
        to.Append('"');
    }
}
