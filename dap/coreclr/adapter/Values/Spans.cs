using System.Text;
using Flightdeck.Adapter.Expressions;

namespace Flightdeck.Adapter.Values;

/// <summary>Reads spans from memory. The runtime cannot box one, so none of its methods can be called directly.</summary>
internal static class Spans
{
    public static bool IsSpan(RuntimeType type) => type.Key is "System.Span`1" or "System.ReadOnlySpan`1";

    /// <summary>The text of a span of characters; null for any other value.</summary>
    public static string? Text(Value span, int limit) => IsSpan(span.Actual) && span.Actual.Arguments[0].Kind == ElementKind.Char
        ? Encoding.Unicode.GetString(span.Thread.Debuggee.Process.Read(Start(span), Math.Min(Length(span), limit) * sizeof(char)))
        : null;

    public static int Length(Value span) => span.Field("_length").Int;

    public static Value Element(Invoker invoker, Value span, int index)
    {
        var type = span.Actual.Arguments[0];
        var process = span.Thread.Debuggee.Process;
        if (Scalars.IsScalar(type))
        {
            int size = Scalars.SizeOf(type);
            return Value.Constant(span.Thread, type, Scalars.FromBytes(type.Underlying, process.Read(Start(span) + ((nint)index * size), size)));
        }
        if (!type.IsValueType)
        {
            nint address = (nint)BitConverter.ToInt64(process.Read(Start(span) + ((nint)index * nint.Size), nint.Size));
            var handle = address == 0 ? null : span.Thread.Debuggee.Track(process.ObjectAt(address).CreateHandle());
            return handle == null ? Value.Constant(span.Thread, type, null) : new Value(span.Thread, type, () => handle) { IsTemporary = true };
        }
        // The runtime offers no view of a struct at a bare address, so the debuggee has to copy it out.
        var scope = new Scope(span.Thread);
        scope.Declare("span", span);
        scope.Declare("index", new Value(span.Thread, invoker.Modules[ElementKind.Int32], () => Number(span.Thread, index)));
        return Evaluator.Compile(invoker, scope, "span[index]");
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
