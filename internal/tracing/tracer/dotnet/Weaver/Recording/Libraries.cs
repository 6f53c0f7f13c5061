namespace Flightdeck.Tracer.Weaving.Recording;

/// <summary>What a call can change without a probe seeing it.</summary>
internal enum Reach
{
    /// <summary>The callee has probes of its own.</summary>
    Own,

    /// <summary>It changes only what it gets by reference.</summary>
    References,

    /// <summary>It also changes the objects that it is given, but keeps none to change later.</summary>
    Arguments,
    Anything,
}

/// <summary>Knows the parts of the base library that change little. All other library code may change anything.</summary>
internal static class Libraries
{
    private static readonly HashSet<string> s_immutable =
    [
        .. "Boolean Char SByte Byte Int16 UInt16 Int32 UInt32 Int64 UInt64 Single Double Decimal Nullable`1 DateTime DateTimeOffset DateOnly TimeOnly TimeSpan Guid Index Range"
            .Split(' ').Select(name => "System." + name),
    ];

    private static readonly HashSet<string> s_reading =
    [
        .. "Object Math MathF Console Type Diagnostics.Debug Diagnostics.Trace Threading.Interlocked Threading.Volatile Text.StringBuilder"
            .Split(' ').Select(name => "System." + name),
    ];

    /// <summary>Reports whether a method leaves the struct that it is called on as it was.</summary>
    public static bool KeepsInstance(Use callee) => callee.Name != ".ctor" && (s_immutable.Contains(callee.Owner.Key) || IsSpanRead(callee));

    public static Reach ReachOf(Use callee)
    {
        string type = callee.Owner.Key, name = callee.Name;
        bool Under(string space) => type.StartsWith(space, StringComparison.Ordinal);

        if (callee.Types.Skip(1).Any(parameter => parameter.Key == "System.Span`1") && !IsSpanRead(callee))
        {
            return Reach.Anything;
        }
        bool makesDelegate = name == ".ctor" && callee.Types is [_, { Key: "System.Object" }, { Key: "System.IntPtr" }];
        if (makesDelegate || name is "GetAwaiter" or "ConfigureAwait" || s_immutable.Contains(type) || IsSpanRead(callee)
            || (s_reading.Contains(type) && name != "CopyTo") || (Under("System.Runtime.CompilerServices.") && !type.EndsWith("RuntimeHelpers", StringComparison.Ordinal)
                && !type.EndsWith("Unsafe", StringComparison.Ordinal) && !Under("System.Runtime.CompilerServices.CallSite")))
        {
            return Reach.References;
        }
        // Behind any other interface there may be a wrapper, which changes a collection that the call was not given.
        bool isCollection = Under("System.Collections.Generic.") && !Under("System.Collections.Generic.I");
        if (type == "" || isCollection || Under("System.Collections.Generic.IEnumera") || Under("System.Collections.Generic.IReadOnly") || Under("System.Collections.IEnumera"))
        {
            bool reads = name.StartsWith("get_", StringComparison.Ordinal) || name.StartsWith("Contains", StringComparison.Ordinal)
                || name is "Get" or "TryGetValue" or "GetValueOrDefault" or "IndexOf" or "Peek" or "MoveNext" or "Dispose";
            return reads ? Reach.References : Reach.Arguments;
        }
        return type is "System.String" or "System.Array" or "System.Exception" or "System.Linq.Enumerable" || Under("System.ValueTuple`") || name == "InitializeArray"
            ? Reach.Arguments : Reach.Anything;
    }

    private static bool IsSpanRead(Use callee) => callee.Owner.Key is "System.Span`1" or "System.ReadOnlySpan`1"
        && (callee.Name.StartsWith("get_", StringComparison.Ordinal) || callee.Name is "Slice" or "op_Implicit" or "ToArray" or "ToString");
}
