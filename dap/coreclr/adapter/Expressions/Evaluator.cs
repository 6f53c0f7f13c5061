using Flightdeck.Adapter.Compilation;

namespace Flightdeck.Adapter.Expressions;

/// <summary>
/// Evaluates C#. The adapter interprets simple expressions itself, and hands everything else to the compiler.
/// The choice between the two is made before anything runs, so no side effect happens twice.
/// </summary>
internal static class Evaluator
{
    public static Value Evaluate(Invoker invoker, Scope scope, string expression)
    {
        if (expression.Trim() == "")
        {
            throw new DebugException("There is no expression to evaluate.");
        }
        var syntax = Parser.Parse(expression);
        var binder = new Binder(invoker, scope);
        if (syntax != null && binder.Bind(syntax) is { } simple)
        {
            return simple.Run();
        }
        // Hovers and stale watches often name something that is not here, which is no reason to load a compiler.
        return syntax is NameSyntax name && binder.IsUnknown(name.Name)
            ? throw new DebugException($"The name '{name.Name}' does not exist in the current context.")
            : Compile(invoker, scope, expression);
    }

    public static Value Compile(Invoker invoker, Scope scope, string expression)
    {
        invoker.RequirePermission();
        // Otherwise the next session would load the compiler as it starts, whether or not it needs one.
        WarmStart.End();
        return CompilerLoader.For(invoker.Debuggee).Evaluate(invoker, scope, expression);
    }

    public static bool Test(Invoker invoker, Scope scope, string condition)
    {
        var result = Evaluate(invoker, scope, condition);
        return result.Scalar as bool? ?? throw new DebugException($"It gives {result.Actual.Name}, not bool.");
    }

    /// <summary>The text of an expression's value, or of the reason that it has none.</summary>
    public static string Describe(Display display, Scope scope, string expression, Style style)
    {
        try
        {
            expression = Specifiers.Split(expression, ref style);
            return display.Text(Evaluate(style.Depth == 0 ? display.Asked : display.Invoker, scope, expression), style);
        }
        catch (DebugException failure) when (failure is not NotEvaluatedException || style.Depth == 0)
        {
            return "<" + failure.Message + ">";
        }
    }
}
