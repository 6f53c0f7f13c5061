using System.Reflection.Metadata;

namespace Flightdeck.Adapter.Metadata;

/// <summary>
/// A type that source code wrote as dynamic is object in metadata. The marks say, for each object in a type from
/// left to right, whether it was dynamic.
/// </summary>
internal static class DynamicMarks
{
    /// <summary>Returns the marks of a field, property or parameter, or null if its type has nothing dynamic.</summary>
    public static bool[]? Of(Module module, EntityHandle owner, RuntimeType type) =>
        Count(type) > 0 && Attributes.Find(module, owner, "DynamicAttribute") is { } attribute
            ? From(attribute.Flags(), type)
            : null;

    /// <summary>
    /// The compiler has a flag for every part of a type. This keeps only the flags of the parts that are objects.
    /// </summary>
    public static bool[] From(bool[] flags, RuntimeType type)
    {
        var marks = new List<bool>();
        int position = 0;
        void Visit(RuntimeType part)
        {
            if (part.Kind == ElementKind.Object)
            {
                marks.Add(flags.Length == 0 || (position < flags.Length && flags[position]));
            }
            position++;
            Array.ForEach(part.Element == null ? part.Arguments : [part.Element], Visit);
        }

        Visit(type);
        return [.. marks];
    }

    /// <summary>Marks every object in a type as dynamic.</summary>
    public static bool[] All(RuntimeType type) => From([], type);

    /// <summary>How many times object occurs in a type.</summary>
    public static int Count(RuntimeType type)
    {
        int count = type.Kind == ElementKind.Object ? 1 : type.Element == null ? 0 : Count(type.Element);
        foreach (var argument in type.Arguments)
        {
            count += Count(argument);
        }
        return count;
    }
}
