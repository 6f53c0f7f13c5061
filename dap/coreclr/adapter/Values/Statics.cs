using System.Runtime.CompilerServices;

namespace Flightdeck.Adapter.Values;

/// <summary>
/// Reads static fields as the program would see them, which may mean running the type's initialiser first.
/// </summary>
internal static class Statics
{
    private static readonly ConditionalWeakTable<RuntimeType, object> s_initialised = [];

    public static Value Read(Invoker invoker, BoundField field)
    {
        var definition = field.Definition;
        if (definition.IsLiteral)
        {
            return Value.Constant(invoker.Thread, field.Type, definition.Constant);
        }
        if (field.Type.IsDecimal
            && Attributes.Find(definition.Owner.Module, definition.Handle, "DecimalConstantAttribute") is { } constant)
        {
            return Value.Constant(invoker.Thread, field.Type, constant.Decimal());
        }
        if (Peek(invoker.Thread, field) is { } ready)
        {
            return ready;
        }
        Initialise(invoker, field.Owner);
        return Locate(invoker.Thread, field);
    }

    /// <summary>The field, or null if its type may not have been initialised.</summary>
    public static Value? Peek(DebugThread thread, BoundField field)
    {
        var value = Locate(thread, field);
        try
        {
            bool blank = value.IsNull || (!value.Slot.IsReference && Array.TrueForAll(value.Slot.Bytes, b => b == 0));
            bool pending = !s_initialised.TryGetValue(field.Owner, out _)
                && field.Owner.Definition!.Methods.Exists(method => method.Name == ".cctor");
            return blank && pending ? null : value;
        }
        catch (CorException)
        {
            return null;
        }
    }

    /// <summary>The field as it is, whether or not its type has been initialised.</summary>
    public static Value Locate(DebugThread thread, BoundField field) =>
        new(thread, field.Type, () => field.Owner.Cor.StaticField(field.Definition.Token, thread.CorFrameAt(0)));

    private static void Initialise(Invoker invoker, RuntimeType type)
    {
        var modules = invoker.Modules;
        var run = Members.Method(modules.CoreType("System.Runtime.CompilerServices.RuntimeHelpers"),
            "RunClassConstructor", "System.RuntimeTypeHandle");
        try
        {
            // The runtime cannot make the Type of a ref struct for the adapter.
            if (!type.IsRefStruct)
            {
                var handle = invoker.Execute(
                    Members.Method(modules.CoreType("System.Type"), "get_TypeHandle"), Reflected.TypeOf(invoker, type));
                invoker.Execute(run, handle);
            }
            s_initialised.AddOrUpdate(type, type);
        }
        catch (CorException)
        {
            // Nothing can run on this thread now, so the field is shown as it is.
        }
    }
}
