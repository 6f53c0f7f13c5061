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

    /// <summary>
    /// Whether the value is a part of another's line, where an object's members would take too much room.
    /// </summary>
    public bool IsBrief { get; init; }

    /// <summary>The addresses of the records that are being written around this value.</summary>
    public nint[] Enclosing { get; init; } = [];

    public Style Nested => this with { NoQuotes = false, Depth = Depth + 1 };
}

/// <summary>The one line that stands for a value, by Visual Studio's rules.</summary>
internal sealed class Display(Invoker asked)
{
    /// <summary>Displays that mention each other would otherwise never end.</summary>
    public const int MaxDepth = 4;

    private const string TurnedOff = "Not evaluated, because implicit evaluation is off. Evaluate it in the console.";

    // All the getters and ToString calls behind one request share this much time.
    private const int ImplicitBudget = 4000;

    /// <summary>The invoker for code that the user has asked to run.</summary>
    public Invoker Asked { get; } = asked;

    /// <summary>The invoker for the getters and ToString methods that run only to show a value.</summary>
    public Invoker Invoker { get; } = asked with
    {
        Purpose = Purpose.Implicit,
        Milliseconds = Math.Min(asked.Milliseconds, asked.Debuggee.Options.ImplicitTimeout),
        Deadline = Environment.TickCount64 + ImplicitBudget,
        Refusal = asked.Refusal ?? (asked.Debuggee.Options.ImplicitEvaluation ? null : TurnedOff),
    };

    public Display WithoutCode => Asked.Refusal != null ? this : new(Asked with { Refusal = "Not evaluated." });

    /// <summary>The declared type, followed by the actual one where they differ.</summary>
    public static string TypeOf(Value value) =>
        value.Actual == value.Type || value.Type.IsNullable ? value.Type.Name
        : value.Type.Kind == ElementKind.Unknown || (value.IsTemporary && value.Type.Kind == ElementKind.Object)
            ? value.Actual.Name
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
            { Kind: ElementKind.String } =>
                String(value.IsConstant ? (string)value.Scalar! : value.Target.ReadString(style.Limit + 1), style),
            { IsEnum: true } => Scalars.FormatEnum(type.Definition!, value.Scalar!, style.Hexadecimal),
            { Kind: ElementKind.IntPtr or ElementKind.UIntPtr } => Scalars.Format(value.Scalar!, true),
            { Kind: ElementKind.Pointer } => Scalars.Format((long)value.Slot.Referent, true),
            { Kind: ElementKind.Char } when style.NoQuotes => value.Scalar!.ToString()!,
            _ when Scalars.IsScalar(type) => Scalars.Format(value.Scalar!, style.Hexadecimal),
            { IsArray: true } => "{"
                + TypeNames.ArrayOf(type, string.Join(", ", value.Target.Dimensions), element => element.Name) + "}",
            _ => (style.Depth > MaxDepth || style.Raw ? null : Cut(Composite(value, style), style))
                ?? "{" + type.Name + "}",
        };
    }

    /// <summary>Fills in the {expressions} of a DebuggerDisplay string.</summary>
    public string Fill(string template, Value value, Style style) =>
        Template.Fill(template, expression => Evaluator.Describe(this, Scope.Of(value), expression, style.Nested));

    private static string String(string text, Style style)
    {
        string shown = text.Length > style.Limit ? text[..style.Limit] : text;
        return (style.NoQuotes || (style.Raw && style.Depth > 0) ? shown : Scalars.Quote(shown))
            + (shown.Length < text.Length ? "..." : "");
    }

    private static bool HasOwnDisplay(RuntimeType type) => !type.IsArray && type.Lineage.Exists(owner =>
        DebuggerAttributes.Find(owner.Definition!, "DebuggerDisplayAttribute") is { } found
            && !type.Modules.IsFramework(found.Module.Path));

    private static string? Cut(string? text, Style style) =>
        text?.Length > style.Limit ? text[..style.Limit] + "..." : text;

    /// <summary>
    /// Writes the structs that have the same layout in the adapter, which needs no code to run in the program.
    /// </summary>
    private static string? Mirrored(Value value)
    {
        const string Moment = "yyyy-MM-dd HH:mm:ss.FFFFFFF";
        var invariant = CultureInfo.InvariantCulture;
        static T Read<T>(Value value)
            where T : struct => MemoryMarshal.Read<T>(value.Target.Bytes);
        return value.Actual.Key switch
        {
            "System.DateTime" => Read<DateTime>(value).ToString(Moment, invariant),
            "System.DateTimeOffset"
                when TimeSpan.FromMinutes(Scalars.Bits(value.Field("_offsetMinutes").Scalar!)) is var offset =>
                new DateTimeOffset(Read<DateTime>(value.Field("_dateTime")) + offset, offset)
                    .ToString(Moment + " zzz", invariant),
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
            return "("
                + string.Join(", ", Tuples.Elements(value).ConvertAll(element => Text(element.Value, style.Nested))) + ")";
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
        if (Collections.Read(Invoker, value) is { } collection && !HasOwnDisplay(type))
        {
            return (collection.Type == type ? null : Overridden(value, style))
                ?? collection.Label + " = " + Scalars.Format(collection.Count, style.Hexadecimal);
        }
        if (type.Ancestor("System.Delegate") != null)
        {
            return value.Target.DelegateFunction is { } function && type.Modules.MethodOf(function) is { } target
                ? "{Method = " + TypeNames.Method(target) + "}"
                : null;
        }
        if (DebuggerAttributes.DisplayOf(type)?.Text() is { } template && TryFill(template, value, style) is { } filled)
        {
            return filled;
        }
        if (type.Ancestor("System.Exception") != null)
        {
            return "{" + Exceptions.Summary(value) + "}";
        }
        return Overridden(value, style)
            ?? (style.IsBrief || ResultsNode.IsLazy(value) ? null : Previews.FirstMembers(this, value, style));
    }

    /// <summary>
    /// Returns null if the display needs code that may not run, because the object's members then say more than the
    /// refusal would.
    /// </summary>
    private string? TryFill(string template, Value value, Style style)
    {
        try
        {
            return Fill(template, value, style);
        }
        catch (NotEvaluatedException)
        {
            return null;
        }
    }

    private string? Overridden(Value value, Style style)
    {
        var method = Members.Methods(value.Actual, "ToString")
            .Find(candidate => candidate.Definition is { ParameterCount: 0, IsOverride: true });
        if (method == null || method.Owner.Key == "System.ValueType" || value.Actual.IsRefStruct)
        {
            return null;
        }
        try
        {
            return "{" + (Previews.Record(this, value, method, style) ?? Invoker.Call(method, value).Scalar) + "}";
        }
        catch (DebugException)
        {
            return null;
        }
    }
}
