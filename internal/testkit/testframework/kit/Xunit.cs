namespace Xunit;

[AttributeUsage(AttributeTargets.Method)]
public class FactAttribute : Attribute
{
    public string? DisplayName { get; set; }

    public string? Skip { get; set; }

    public bool Explicit { get; set; }
}

[AttributeUsage(AttributeTargets.Method)]
public class TheoryAttribute : FactAttribute;

[AttributeUsage(AttributeTargets.Method, AllowMultiple = true)]
public sealed class InlineDataAttribute(params object?[] data) : Attribute
{
    public object?[] Data => data;
}

/// <summary>Names a static property that gives rows.</summary>
[AttributeUsage(AttributeTargets.Method, AllowMultiple = true)]
public sealed class MemberDataAttribute(string name) : Attribute
{
    public string Name => name;
}

[AttributeUsage(AttributeTargets.Method | AttributeTargets.Class, AllowMultiple = true)]
public sealed class TraitAttribute(string name, string value) : Attribute
{
    public string Name => name;

    public string Value => value;
}

/// <summary>A test class gets one by naming it in its constructor.</summary>
public interface ITestOutputHelper
{
    void WriteLine(string message);
}

public sealed class XunitException(string message) : Exception(message);

public static class Assert
{
    public static void Equal<T>(T expected, T actual)
    {
        if (!EqualityComparer<T>.Default.Equals(expected, actual))
        {
            throw new XunitException(
                $"Assert.Equal() Failure: Values differ\nExpected: {Kit.Case.Show(expected)}\nActual:   {Kit.Case.Show(actual)}");
        }
    }

    public static void True(bool condition, string message = "Assert.True() Failure")
    {
        if (!condition)
        {
            throw new XunitException(message);
        }
    }

    public static void False(bool condition) => True(!condition, "Assert.False() Failure");

    public static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T thrown)
        {
            return thrown;
        }
        throw new XunitException("Assert.Throws() Failure: No exception was thrown");
    }
}
