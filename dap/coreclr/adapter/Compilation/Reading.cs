namespace Flightdeck.Adapter.Compilation;

/// <summary>How an expression's result gets back to the adapter.</summary>
internal enum ResultForm
{
    /// <summary>As the only item of an array, which keeps its declared type.</summary>
    Typed,

    /// <summary>As an object, for an expression with no type of its own, such as null.</summary>
    Boxed,
    Statement,

    /// <summary>A span cannot leave the stack, so its items are copied.</summary>
    Array,
    Text,
}

/// <summary>
/// One way to compile an expression. The default is how the compiler would have read it in the frame's own source.
/// Each property relaxes a rule, and is tried only when the stricter readings do not compile.
/// </summary>
internal sealed record Reading
{
    public ResultForm Form { get; init; }

    /// <summary>Type parameters stand for this call's type arguments, whose members are then all there.</summary>
    public bool IsClosed { get; init; }

    /// <summary>Has the latest language, every assembly beside the program, and the usings that people expect.</summary>
    public bool IsLenient { get; init; }

    public bool IgnoresAccessibility { get; init; }

    /// <summary>The inaccessible types and members that may be used, as lines of an assembly, a tab and a name.</summary>
    public string Opened { get; init; } = "";

    public Reading Open(string assembly, string name) =>
        OpenedIn(assembly).Contains(name) ? this : this with { Opened = $"{Opened}{assembly}\t{name}\n" };

    public HashSet<string> OpenedIn(string assembly) =>
        Opened.Split('\n').Select(line => line.Split('\t')).Where(parts => parts[0] == assembly).Select(parts => parts[1]).ToHashSet();
}
