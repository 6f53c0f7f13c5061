namespace Flightdeck.Adapter.Expressions;

/// <summary>Members of strings, arrays, spans, nullables and enums that the adapter answers by itself.</summary>
internal static class Intrinsics
{
    public static Bound? Property(Operators operators, Bound receiver, string name)
    {
        var type = receiver.Type;
        var modules = type.Modules;
        return name switch
        {
            "Length" when type.Kind == ElementKind.String || type.IsArray || Spans.IsSpan(type) =>
                operators.Computed(modules[ElementKind.Int32], () => Length(receiver.Run())),
            "HasValue" when type.IsNullable =>
                operators.Computed(modules[ElementKind.Boolean], () => !receiver.Run().Unwrapped.IsNull),
            "Value" when type.IsNullable => new(receiver.Plain, () => receiver.Run().Unwrapped is { IsNull: false } value
                ? value
                : throw new DebugException("System.InvalidOperationException: Nullable object must have a value."))
            {
                MayBeDynamic = receiver.MayBeDynamic,
            },
            _ => null,
        };
    }

    public static Bound? Method(Operators operators, Bound receiver, string name, List<Bound> arguments)
    {
        var truth = receiver.Type.Modules[ElementKind.Boolean];
        if (arguments is not [var argument] || argument.Type != receiver.Type)
        {
            return null;
        }
        if (receiver.Type.IsEnum && name == "HasFlag")
        {
            return operators.Computed(
                truth, () => (~Scalars.Bits(receiver.Run().Scalar!) & Scalars.Bits(argument.Run().Scalar!)) == 0);
        }
        // StartsWith and EndsWith follow the program's culture, so they are left to the program.
        return receiver.Type.Kind == ElementKind.String && argument.Literal?.Value is string other
            && name is "Contains" or "Equals"
            ? operators.Computed(truth, () => Text(receiver.Run()) is var text
                && (name == "Equals" ? text == other : text.Contains(other, StringComparison.Ordinal)))
            : null;
    }

    public static Bound? Element(Invoker invoker, Bound indexed, List<Bound> arguments)
    {
        var type = indexed.Type;
        var indices = arguments.ConvertAll(argument => Conversions.Implicit(argument, type.Modules[ElementKind.Int32])!);
        if (indices.Contains(null!) || indices.Count != Math.Max(type.Rank, 1))
        {
            return null;
        }
        if (type.IsArray)
        {
            return new(type.Element!, () => ArrayElement(indexed.Run(), indices.ConvertAll(index => index.Run().Int)))
            {
                IsVariable = true,
                MayBeDynamic = indexed.MayBeDynamic,
            };
        }
        if (Spans.IsSpan(type))
        {
            return new(type.Arguments[0], () => SpanElement(invoker, indexed.Run(), indices[0].Run().Int))
            {
                MayBeDynamic = indexed.MayBeDynamic,
            };
        }
        var character = type.Modules[ElementKind.Char];
        return type.Kind != ElementKind.String ? null : new(character, () =>
        {
            string text = Text(indexed.Run());
            return Value.Constant(invoker.Thread, character, text[Checked(indices[0].Run().Int, text.Length)]);
        });
    }

    public static int Length(Value value) =>
        value.IsConstant ? Text(value).Length
            : value.Actual.IsArray ? value.Target.Count
            : Spans.IsSpan(value.Actual) ? Spans.Length(value)
            : value.Target.StringLength;

    private static string Text(Value value) =>
        value.Scalar as string ?? throw new DebugException("System.NullReferenceException: the value is null.");

    private static Value SpanElement(Invoker invoker, Value span, int index) =>
        Spans.Element(invoker, span, Checked(index, Length(span)));

    private static Value ArrayElement(Value array, List<int> indices)
    {
        int[] sizes = array.Target.Dimensions, lowest = array.Target.LowerBounds;
        int position = 0;
        for (int i = 0; i < sizes.Length; i++)
        {
            position = (position * sizes[i]) + Checked(indices[i] - lowest[i], sizes[i]);
        }
        return array.Element(position);
    }

    private static int Checked(int index, int length) =>
        (uint)index < (uint)length
            ? index
            : throw new DebugException($"System.IndexOutOfRangeException: {index} is outside the length of {length}.");
}
