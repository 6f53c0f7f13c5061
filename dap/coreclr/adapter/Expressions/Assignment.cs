namespace Flightdeck.Adapter.Expressions;

/// <summary>Changes a variable, field, element or property.</summary>
internal static class Assignment
{
    /// <summary>
    /// Stores a value straight into <paramref name="place"/> if the types allow that, and otherwise compiles the
    /// assignment.
    /// </summary>
    public static void Assign(Invoker invoker, Scope scope, Value? place, string? path, string expression)
    {
        bool isPlace = place is { IsConstant: false, IsTemporary: false };
        var source = isPlace && Parser.Parse(expression) is { } syntax ? new Binder(invoker, scope).Bind(syntax) : null;
        var converted = source is { MayBeDynamic: false } ? Conversions.Implicit(source, place!.Type) : null;
        if (converted != null && (Scalars.IsScalar(place!.Type)
            || place.Type.Kind is ElementKind.Class or ElementKind.String or ElementKind.Object))
        {
            Store(place, invoker.Materialise(converted.Run()));
        }
        else if (isPlace)
        {
            // The place gets a name of its own, so that it can be assigned even if C# could not reach it or would call
            // it read-only.
            const string Name = "__target";
            scope.Declare(Name, place!);
            try
            {
                Evaluator.Compile(invoker, scope, Name + " = " + expression);
            }
            finally
            {
                scope.Variables.RemoveAll(variable => variable.Name == Name);
            }
        }
        else
        {
            Evaluator.Compile(invoker, scope,
                (path ?? throw new DebugException("This value cannot be changed.")) + " = " + expression);
        }
        invoker.Debuggee.Invalidate();
    }

    private static void Store(Value place, Value source)
    {
        if (place.Type.IsValueType)
        {
            place.Target.Bytes = Scalars.ToBytes(source.Scalar!);
        }
        else
        {
            place.Slot.Referent = source.Address;
        }
    }
}
