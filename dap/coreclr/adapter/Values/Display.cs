using System.Globalization;
using System.Runtime.InteropServices;
using Flightdeck.Adapter.Expressions;

namespace Flightdeck.Adapter.Values;

/// <summary>How to write a value: the format specifiers, and how much room there is.</summary>
internal sealed record Style
{
    /// <summary>Longer text is cut, except for the clipboard.</summary>
    public const int DefaultLimit = 4096;

    public bool Hexadecimal { get; init; }

    public bool NoQuotes { get; init; }

    /// <summary>Ignores DebuggerDisplay, type proxies and the views of collections.</summary>
    public bool Raw { get; init; }

    /// <summary>Opens a sequence straight into its items.</summary>
    public bool Results { get; init; }

    public int Limit { get; init; } = DefaultLimit;

    public int Depth { get; init; }

    public Style Nested => this with { NoQuotes = false, Depth = Depth + 1 };
}

/// <summary>The one line that stands for a value, by Visual Studio's rules.</summary>
internal sealed class Display(Invoker invoker)
{
    // Displays that mention each other would otherwise never end.
    private const int MaxDepth = 4;

    // All the getters and ToString calls behind one request share this much time.
    private const int ImplicitBudget = 4000;

    public Invoker Invoker { get; } = invoker;

    /// <summary>For values that the user has not asked to run code for.</summary>
    public static Display Implicit(DebugThread thread) =>
        new(new Invoker(thread, thread.Debuggee.Options.ImplicitTimeout) { Deadline = Environment.TickCount64 + ImplicitBudget });

    /// <summary>The declared type, followed by the actual one where they differ.</summary>
    public static string TypeOf(Value value) =>
        value.Actual == value.Type || value.Type.IsNullable ? value.Type.Name
        : value.Type.Kind == ElementKind.Unknown || (value.IsTemporary && value.Type.Kind == ElementKind.Object) ? value.Actual.Name
        : value.Type.Name + " {" + value.Actual.Name + "}";

    public string Text(Value value, Style style)
    {
        value = value.Unwrapped;
        if (value.IsNull)
        {
            return "null";
        }
        var type = value.Actual;
        return type switch
        {
            { Kind: ElementKind.String } => String(value.IsConstant ? (string)value.Scalar! : value.Target.ReadString(style.Limit + 1), style),
            { IsEnum: true } => Scalars.FormatEnum(type.Definition!, value.Scalar!, style.Hexadecimal),
            { Kind: ElementKind.IntPtr or ElementKind.UIntPtr } => Scalars.Format(value.Scalar!, true),
            { Kind: ElementKind.Pointer } => Scalars.Format((long)value.Slot.Referent, true),
            { Kind: ElementKind.Char } when style.NoQuotes => value.Scalar!.ToString()!,
            _ when Scalars.IsScalar(type) => Scalars.Format(value.Scalar!, style.Hexadecimal),
            { IsArray: true } => "{" + TypeNames.ArrayOf(type, string.Join(", ", value.Target.Dimensions), element => element.Name) + "}",
            _ => (style.Depth > MaxDepth || style.Raw ? null : Cut(Composite(value, style), style)) ?? "{" + type.Name + "}",
        };
    }

    /// <summary>Fills in the {expressions} of a DebuggerDisplay string.</summary>
    public string Fill(string template, Value value, Style style) =>
        Template.Fill(template, expression => Evaluator.Describe(this, Scope.Of(value), expression, style.Nested));

    private static string String(string text, Style style)
    {
        string shown = text.Length > style.Limit ? text[..style.Limit] : text;
        return (style.NoQuotes || (style.Raw && style.Depth > 0) ? shown : Scalars.Quote(shown)) + (shown.Length < text.Length ? "..." : "");
    }

    private static string? Cut(string? text, Style style) => text?.Length > style.Limit ? text[..style.Limit] + "..." : text;

    /// <summary>Structs whose layout is the same in the adapter, which can therefore write them without running code.</summary>
    private static string? Mirrored(Value value)
    {
        const string Moment = "yyyy-MM-dd HH:mm:ss.FFFFFFF";
        var invariant = CultureInfo.InvariantCulture;
        static T Read<T>(Value value)
            where T : struct => MemoryMarshal.Read<T>(value.Target.Bytes);
        return value.Actual.Key switch
        {
            "System.DateTime" => Read<DateTime>(value).ToString(Moment, invariant),
            "System.DateTimeOffset" when TimeSpan.FromMinutes(Scalars.Bits(value.Field("_offsetMinutes").Scalar!)) is var offset =>
                new DateTimeOffset(Read<DateTime>(value.Field("_dateTime")) + offset, offset).ToString(Moment + " zzz", invariant),
            "System.DateOnly" => Read<DateOnly>(value).ToString("yyyy-MM-dd", invariant),
            "System.TimeOnly" => Read<TimeOnly>(value).ToString("HH:mm:ss.FFFFFFF", invariant),
            "System.TimeSpan" => Read<TimeSpan>(value).ToString(),
            "System.Guid" => Read<Guid>(value).ToString(),
            _ => null,
        };
    }

    private string? Composite(Value value, Style style)
    {
        var type = value.Actual;
        if (type.IsValueType && Mirrored(value) is { } mirrored)
        {
            return "{" + mirrored + "}";
        }
        if (type.IsTuple)
        {
            return "(" + string.Join(", ", Tuples.Elements(value).ConvertAll(element => Text(element.Value, style.Nested))) + ")";
        }
        if (type.Key == "System.Collections.Generic.KeyValuePair`2")
        {
            return "{[" + Text(value.Field("key"), style.Nested) + ", " + Text(value.Field("value"), style.Nested) + "]}";
        }
        if (Spans.Text(value, style.Limit + 1) is { } characters)
        {
            return String(characters, style);
        }
        // A class derived from a collection may have a display of its own.
        if (Collections.Read(Invoker, value) is { } collection && (collection.Type == type || type.Definition!.Attribute("DebuggerDisplayAttribute") == null))
        {
            return (collection.Type == type ? null : Overridden(value)) ?? collection.Label + " = " + Scalars.Format(collection.Count, style.Hexadecimal);
        }
        if (type.Ancestor("System.Delegate") != null && value.Target.DelegateFunction is { } function && type.Modules.MethodOf(function) is { } target)
        {
            return "{Method = " + TypeNames.Method(target) + "}";
        }
        foreach (var owner in type.Lineage)
        {
            if (owner.Key != "System.AggregateException" && owner.Definition!.Attribute("DebuggerDisplayAttribute")?.Text() is { } template)
            {
                return Fill(template, value, style);
            }
        }
        return type.Ancestor("System.Exception") != null ? "{" + Exceptions.Summary(value) + "}" : Overridden(value);
    }

    private string? Overridden(Value value)
    {
        var method = Members.Methods(value.Actual, "ToString").Find(candidate => candidate.Definition is { ParameterCount: 0, IsOverride: true });
        if (method == null || method.Owner.Key == "System.ValueType" || value.Actual.IsRefStruct)
        {
            return null;
        }
        try
        {
            return "{" + Hangs.Guard(method.Definition, () => Invoker.Call(method, value)).Scalar + "}";
        }
        catch (DebugException)
        {
            return null;
        }
    }
}
