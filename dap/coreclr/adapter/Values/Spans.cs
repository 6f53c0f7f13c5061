using System.Text;
using Flightdeck.Adapter.Expressions;

namespace Flightdeck.Adapter.Values;

/// <summary>
/// Reads the items of spans, inline arrays and fixed buffers from memory, since the runtime has no view of them.
/// </summary>
internal static class Spans
{
    public static bool IsSpan(RuntimeType type) => type.Key is "System.Span`1" or "System.ReadOnlySpan`1";

    /// <summary>Returns the text of a span of characters, or null for any other value.</summary>
    public static string? Text(Value span, int limit) =>
        IsSpan(span.Actual) && span.Actual.Arguments[0].Kind == ElementKind.Char
            ? Encoding.Unicode.GetString(
                span.Thread.Debuggee.Process.Read(Start(span), Math.Min(Length(span), limit) * sizeof(char)))
            : null;

    public static int Length(Value span) => span.Field("_length").Int;

    public static Value Element(Invoker invoker, Value span, int index) =>
        Element(invoker, span, span.Actual.Arguments[0], Start(span), index);

    /// <summary>
    /// Returns the items of an inline array or a fixed buffer, which is a struct that declares only its first item.
    /// Returns null for any other value.
    /// </summary>
    public static Collection? Inline(Invoker invoker, Value value)
    {
        var type = value.Actual;
        if (type.Kind != ElementKind.Struct
            || (type.Definition!.Attribute("InlineArrayAttribute") == null && !IsFixedBuffer(type)))
        {
            return null;
        }
        var item = type.Definition.Fields.Find(field => !field.IsStatic)!.TypeIn(type);
        int count = type.Definition.Attribute("InlineArrayAttribute")?.Number() ?? value.Target.Size / Scalars.SizeOf(item);
        return new(type, count, index => Element(invoker, value, item, value.Target.Address, index))
        {
            Label = "Length",
            HasIndexer = true,
        };
    }

    public static bool IsFixedBuffer(RuntimeType type) => type.Key.EndsWith(">e__FixedBuffer", StringComparison.Ordinal);

    private static Value Element(Invoker invoker, Value container, RuntimeType type, nint start, int index)
    {
        var thread = container.Thread;
        var process = thread.Debuggee.Process;
        if (Scalars.IsScalar(type))
        {
            int size = Scalars.SizeOf(type);
            return Value.Constant(thread, type,
                Scalars.FromBytes(type.Underlying, process.Read(start + ((nint)index * size), size)));
        }
        if (!type.IsValueType)
        {
            nint address = (nint)BitConverter.ToInt64(process.Read(start + ((nint)index * nint.Size), nint.Size));
            var handle = address == 0 ? null : thread.Debuggee.Track(process.ObjectAt(address).CreateHandle());
            return handle == null
                ? Value.Constant(thread, type, null)
                : new Value(thread, type, () => handle) { IsTemporary = true };
        }
        // The runtime offers no view of a struct at a bare address, so the debuggee has to copy it out.
        var scope = new Scope(thread);
        scope.Declare("items", container.As(container.Actual));
        scope.Declare("index",
            new Value(thread, invoker.Modules[ElementKind.Int32], () => Number(thread, index)) { IsTemporary = true });
        return Evaluator.Compile(invoker.Patient, scope, "items[index]");
    }

    private static CorValue Number(DebugThread thread, int number)
    {
        var value = thread.Cor.CreateEval().CreateValue(ElementKind.Int32);
        value.Bytes = BitConverter.GetBytes(number);
        return value;
    }

    // A span is a reference followed by a length.
    private static nint Start(Value span) => (nint)BitConverter.ToInt64(span.Target.Bytes);
}
