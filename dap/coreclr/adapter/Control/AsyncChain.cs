using System.Reflection.Metadata;

namespace Flightdeck.Adapter.Control;

/// <summary>Finds who is awaiting an async method, by following its task's continuations through the heap.</summary>
internal static class AsyncChain
{
    // The objects could form a cycle, so these limit the wrappers between two methods, and the methods in one chain.
    private const int MaxWrappers = 12;
    private const int MaxCallers = 500;

    /// <summary>
    /// The fields that lead from a state machine to its continuation, or from a wrapper to what it wraps.
    /// </summary>
    private static readonly string[] s_links =
    [
        "<>v__promiseOfValueOrEnd", "<>t__builder", "_builder", "m_continuationObject", "m_task",
        "_valueTaskSource", "_continuationState", "m_action", "_continuation", "_target",
    ];

    /// <summary>The suspended methods that await the frame's method, nearest first.</summary>
    public static IEnumerable<Frame> Callers(Frame frame)
    {
        var machine = frame.Method?.Symbols.IsAsync == true ? frame.Receiver : null;
        for (int count = 0; count < MaxCallers && machine != null && (machine = Continuation(machine)) != null; count++)
        {
            var moveNext = machine.Actual.Definition!.Methods.Find(method => method.Name == "MoveNext");
            yield return new Frame(
                frame.Thread, Frame.OffStack, moveNext, moveNext == null ? 0 : WaitingAt(moveNext, machine))
            {
                Suspended = machine.As(machine.Actual),
            };
        }
    }

    private static Value? Continuation(Value machine)
    {
        try
        {
            // The first task that is reached is the method's own, which holds this same state machine.
            return Follow(machine, 0, own: true);
        }
        catch (CorException)
        {
            return null;
        }
    }

    private static Value? Follow(Value link, int depth, bool own)
    {
        if (depth > MaxWrappers || link.IsNull)
        {
            return null;
        }
        if (!own && link.FieldOrNull("StateMachine") is { IsNull: false } machine)
        {
            return machine;
        }
        if (link.Actual.Key == "System.Collections.Generic.List`1")
        {
            var several = link.Field("_items");
            return Enumerable.Range(0, link.Field("_size").Int).Select(i => Follow(several.Element(i), depth + 1, false))
                .FirstOrDefault(found => found != null);
        }
        foreach (string name in s_links)
        {
            if (link.FieldOrNull(name) is { } next)
            {
                return Follow(next, depth + 1, own && name is not ("m_continuationObject" or "_continuationState"));
            }
        }
        return null;
    }

    /// <summary>Each await stores its own number in the machine's state just before it yields.</summary>
    private static int WaitingAt(MethodDef moveNext, Value machine)
    {
        int? state = machine.FieldOrNull("<>1__state")?.Scalar as int?;
        return moveNext.Symbols.Awaits.Find(point =>
            moveNext.Code.FindLast(step => step.Offset < point.Yield && step.Code == ILOpCode.Ldc_i4)?.Operand == state)
            ?.Yield ?? 0;
    }
}
