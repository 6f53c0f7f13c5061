namespace Flightdeck.Adapter.Values;

/// <summary>Describes exception objects.</summary>
internal static class Exceptions
{
    // A deeper chain of inner exceptions says nothing more, and a chain that is a cycle must end somewhere.
    private const int MaxDepth = 8;
    private const int MaxInner = 16;

    /// <summary>The type and message, without running any code.</summary>
    public static string Summary(Value exception) =>
        exception.FieldOrNull("_message")?.Scalar is string message
            ? exception.Actual.Name + ": " + message
            : exception.Actual.Name;

    /// <summary>The protocol's ExceptionDetails.</summary>
    public static Json Details(Invoker invoker, Value exception, string path, int depth = 0)
    {
        var inner = new List<Json>();
        if (depth < MaxDepth
            && exception.FieldOrNull("_innerExceptions") is { IsNull: false, Actual.IsArray: true } several)
        {
            for (int i = 0; i < Math.Min(several.Target.Count, MaxInner); i++)
            {
                inner.Add(Details(invoker, several.Element(i),
                    $"((System.AggregateException){path}).InnerExceptions[{i}]", depth + 1));
            }
        }
        else if (depth < MaxDepth && exception.FieldOrNull("_innerException") is { IsNull: false } one)
        {
            inner.Add(Details(invoker, one, path + ".InnerException", depth + 1));
        }
        return new()
        {
            ["message"] = Text(invoker, exception, "get_Message") ?? exception.FieldOrNull("_message")?.Scalar as string,
            ["typeName"] = exception.Actual.Definition?.SourceName,
            ["fullTypeName"] = exception.Actual.Name,
            ["evaluateName"] = path,
            ["stackTrace"] = Text(IsOverridden(exception, "get_StackTrace") ? invoker : invoker with { Refusal = null },
                exception, "get_StackTrace"),
            ["innerException"] = inner.Count > 0 ? inner : null,
        };
    }

    /// <summary>The framework's own getter changes nothing, so it may run even when the program's code may not.</summary>
    private static bool IsOverridden(Value exception, string getter) =>
        exception.Actual.IsEmitted || Members.Methods(exception.Actual, getter).Count > 1;

    private static string? Text(Invoker invoker, Value exception, string getter)
    {
        try
        {
            return exception.Actual.Ancestor("System.Exception") is { } type
                ? invoker.Call(Members.Method(type, getter), exception).Scalar as string
                : null;
        }
        catch (DebugException)
        {
            return null;
        }
    }
}
