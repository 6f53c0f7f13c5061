using System.Diagnostics;

namespace Shop.Tests;

// These stand in for their namesakes in xUnit.

[AttributeUsage(AttributeTargets.Method)]
public class FactAttribute : Attribute;

[AttributeUsage(AttributeTargets.Method)]
public sealed class TheoryAttribute : FactAttribute;

[AttributeUsage(AttributeTargets.Method, AllowMultiple = true)]
public sealed class InlineDataAttribute(params object[] values) : Attribute
{
    public object[] Values => values;
}

public sealed class AssertException(string message) : Exception(message);

public static class Assert
{
    [StackTraceHidden, DebuggerNonUserCode]
    public static void Equal<T>(T expected, T actual)
    {
        if (!Equals(expected, actual))
            throw new AssertException($"Values differ\nExpected: {expected}\nActual:   {actual}");
    }
}
