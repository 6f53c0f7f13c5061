using System.Data.Common;
using System.Globalization;
using System.Runtime.CompilerServices;
using System.Text;

namespace Flightdeck.Tracer.Hook;

/// <summary>The times that one caller has run the same SQL, and their line in the format that query.go describes.</summary>
[CompilerGenerated]
internal sealed class Query(string text, string parameters)
{
    private const int MaxText = 4000, MaxValue = 200, MaxParameters = 50;

    private long _ticks;
    private string _error = "";

    /// <summary>Adds a finished command to the tree, under the call that has run it.</summary>
    public static void Record(Call caller, string? text, DbCommand? command, TimeSpan duration, string? error)
    {
        if (string.IsNullOrEmpty(text) || caller.Span.Closed)
        {
            return;
        }
        text = Shorten(text, MaxText);
        var query = caller.Queried(Shape(text), () => new(text, ParametersOf(command)));
        Interlocked.Add(ref query._ticks, duration.Ticks);
        query._error = error == null ? query._error : Shorten(error, MaxValue * 2);
    }

    public void Write(StringBuilder line, int depth, int count) => line.Append(
        CultureInfo.InvariantCulture,
        $"sql\t{depth}\t{count}\t{_ticks / TimeSpan.TicksPerMicrosecond}\t{Escape(_error)}\t{Escape(text)}{parameters}\n");

    /// <summary>Leaves out the numbers and strings, so that a loop which writes its values into the text is seen as one.</summary>
    private static string Shape(string text)
    {
        var shape = new StringBuilder(text.Length);
        bool inString = false, inName = false;
        foreach (char c in text)
        {
            inString ^= c == '\'';
            inName = !inString && (char.IsLetter(c) || c is '_' or '$' or '@' or '"' or '[' or '`' || inName && char.IsDigit(c));
            if (!inString && (inName || !char.IsDigit(c)))
            {
                shape.Append(c);
            }
        }
        return shape.ToString();
    }

    private static string ParametersOf(DbCommand? command)
    {
        var fields = new StringBuilder();
        for (int i = 0; i < Math.Min(command?.Parameters.Count ?? 0, MaxParameters); i++)
        {
            var parameter = command!.Parameters[i];
            string name = string.IsNullOrEmpty(parameter.ParameterName) ? $"${i + 1}" : parameter.ParameterName;
            fields.Append('\t').Append(Escape(name)).Append('\t').Append(Escape(Shorten(Format(parameter.Value), MaxValue)));
        }
        return fields.ToString();
    }

    /// <summary>Formatting a value of any other type could run the program's code.</summary>
    private static string Format(object? value) => value switch
    {
        null or DBNull => "NULL",
        string text => text,
        byte[] bytes => $"{bytes.Length} bytes",
        DateTime or DateTimeOffset or DateOnly or TimeOnly => ((IFormattable)value).ToString("O", CultureInfo.InvariantCulture),
        decimal or Guid or TimeSpan or Enum => Convert.ToString(value, CultureInfo.InvariantCulture)!,
        _ => value.GetType().IsPrimitive ? Convert.ToString(value, CultureInfo.InvariantCulture)! : value.GetType().Name,
    };

    private static string Shorten(string text, int length) => text.Length > length ? text[..length] + "…" : text;

    private static string Escape(string text) => text.Replace("\\", "\\\\").Replace("\r", "").Replace("\n", "\\n").Replace("\t", "\\t");
}
