using System.Runtime.InteropServices;
using Flightdeck.Adapter.Expressions;

namespace Flightdeck.Adapter.Control;

/// <summary>
/// Records where a condition's variables lie in the frame. Having the runtime describe a frame is the most expensive
/// part of a hit that the adapter can avoid. Unoptimised code keeps each local at a fixed distance from the frame
/// pointer. So for a condition on plain numbers the first hit learns the distances, and later hits read the stack
/// directly.
/// </summary>
internal sealed class FrameLayout
{
    private readonly List<Slot> _slots = [];

    /// <summary>Returns null if the condition needs anything but numbers that are stored in the frame.</summary>
    public static FrameLayout? Learn(Frame frame, string condition)
    {
        // Each instantiation of a generic method has a frame of its own shape.
        if (RuntimeInformation.ProcessArchitecture != Architecture.X64 || frame.Method!.Module.IsOptimised
            || frame.TypeParameters.Count > 0)
        {
            return null;
        }
        var layout = new FrameLayout();
        nint framePointer = frame.Thread.Debuggee.Process.FramePointer(frame.Thread.Id);
        if (framePointer == 0 || Parser.Parse(condition) is not { } syntax
            || !layout.Add(syntax, frame.Scope, framePointer))
        {
            return null;
        }
        // The compiler would take the numbers for constants, and compile the condition again for each new value.
        return new Binder(new Invoker(frame.Thread, 0), frame.Scope).Bind(syntax) == null ? null : layout;
    }

    /// <summary>A scope that holds just the condition's variables, as they are now.</summary>
    public Scope Read(DebugThread thread)
    {
        var process = thread.Debuggee.Process;
        nint framePointer = process.FramePointer(thread.Id);
        var scope = new Scope(thread);
        foreach (var slot in _slots)
        {
            scope.Declare(slot.Name, Value.Constant(thread, slot.Type,
                Scalars.FromBytes(slot.Type.Underlying, process.Read(framePointer + slot.Offset, slot.Size))));
        }
        return scope;
    }

    private bool Add(Syntax syntax, Scope scope, nint framePointer)
    {
        if (syntax is NameSyntax name && scope.Find(name.Name) is { IsInFrame: true } value && Scalars.IsScalar(value.Type))
        {
            _slots.Add(new(name.Name, value.Type, value.Slot.Address - framePointer, value.Slot.Size));
            return value.Slot.Address != 0;
        }
        return syntax is LiteralSyntax
            || (syntax is OperatorSyntax operation
                && Array.TrueForAll(operation.Operands, operand => Add(operand, scope, framePointer)));
    }

    private sealed record Slot(string Name, RuntimeType Type, nint Offset, int Size);
}
