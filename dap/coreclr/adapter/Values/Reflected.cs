namespace Flightdeck.Adapter.Values;

/// <summary>Uses the program's own reflection, for what the adapter cannot read from metadata.</summary>
internal static class Reflected
{
    /// <summary>
    /// The System.Type of a type. It is taken from an empty array, since a name could mean several types.
    /// </summary>
    public static Value TypeOf(Invoker invoker, RuntimeType type)
    {
        var arrayType = TypeOf(invoker, invoker.NewArray(type, 0));
        return invoker.Patient.Execute(Members.Method(arrayType.Type, "GetElementType"), arrayType);
    }

    /// <summary>
    /// The rows of the public properties of an object whose class was emitted, except those already known.
    /// </summary>
    public static List<Row> Properties(Invoker invoker, Value instance, Predicate<string> isKnown)
    {
        var type = TypeOf(invoker, instance);
        var properties = invoker.Patient.Execute(Members.Method(type.Type, "GetProperties"), type);
        var info = properties.Type.Element!;
        var rows = new List<Row>();
        for (int i = 0; i < properties.Target.Count; i++)
        {
            var property = properties.Element(i);
            string name = (string)invoker.Patient.Call(Members.Method(info, "get_Name"), property).Scalar!;
            if (!isKnown(name)
                && invoker.Patient.Execute(Members.Method(info, "GetIndexParameters"), property).Target.Count == 0)
            {
                rows.Add(new(name, () => Read(invoker, property, instance, name), null)
                {
                    Kind = "property",
                    IsReadOnly = true,
                });
            }
        }
        return rows;
    }

    private static Value TypeOf(Invoker invoker, Value instance) =>
        invoker.Patient.Execute(Members.Method(invoker.Modules[ElementKind.Object], "GetType"), instance);

    private static Value Read(Invoker invoker, Value property, Value instance, string name)
    {
        try
        {
            return invoker.ExecuteAs(
                (instance.Actual, name), Members.Method(property.Type, "GetValue", "object"), property, instance);
        }
        catch (ThrownException thrown) when (thrown.Exception.Actual.Key == "System.Reflection.TargetInvocationException")
        {
            throw new ThrownException(thrown.Exception.Field("_innerException"));
        }
    }
}
