using System.Collections;
using System.Collections.Immutable;
using System.Reflection;

namespace Flightdeck.Roslyn.Reloading;

/// <summary>An object of one of Roslyn's internal types, whose members are reached by name.</summary>
internal readonly record struct Reflected(object Value)
{
    public Reflected this[string property] => new(Value.GetType().GetProperty(property)?.GetValue(Value)
        ?? throw new MissingMemberException(Value.GetType().Name, property));

    public int Number => Convert.ToInt32(Value);

    public IEnumerable<Reflected> Items => ((IEnumerable)Value).Cast<object>().Select(item => new Reflected(item));

    public byte[] Bytes => [.. (ImmutableArray<byte>)Value];

    public static Type TypeNamed(string name) =>
        Assembly.Load("Microsoft.CodeAnalysis.Features").GetType("Microsoft.CodeAnalysis." + name, throwOnError: true)!;

    /// <summary>Makes an ImmutableArray of the given type of item.</summary>
    public static object ArrayOf(Type item, IEnumerable<object> items)
    {
        var list = items.ToList();
        var array = Array.CreateInstance(item, list.Count);
        ((ICollection)list).CopyTo(array, 0);
        return typeof(System.Runtime.InteropServices.ImmutableCollectionsMarshal).GetMethod("AsImmutableArray")!
            .MakeGenericMethod(item).Invoke(null, [array])!;
    }

    /// <summary>Makes a completed ValueTask of the given type.</summary>
    public static object Completed(Type task, object? result) =>
        task.GetConstructor(task.GenericTypeArguments)!.Invoke([result]);

    /// <summary>
    /// Calls the first of the methods that the object has, and awaits its result if that is a task. The SDKs differ in
    /// these methods' names and parameters, so each argument is asked for by its parameter.
    /// </summary>
    public async Task<Reflected> Call(Type face, string[] names, Func<ParameterInfo, object?> argument)
    {
        var method = names.Select(face.GetMethod).FirstOrDefault(found => found is not null)
            ?? throw new MissingMethodException(face.Name, names[0]);
        var result = method.Invoke(
            Value, BindingFlags.DoNotWrapExceptions, null, [.. method.GetParameters().Select(argument)], null);
        if ((result as Task ?? result?.GetType().GetMethod("AsTask")?.Invoke(result, null)) is not Task task)
        {
            return new(result!);
        }
        await task;
        return new Reflected(task)["Result"];
    }
}
