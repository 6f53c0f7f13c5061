namespace Flightdeck.Adapter.Compilation;

/// <summary>How an expression's result gets back to the adapter.</summary>
internal enum ResultForm
{
    /// <summary>The result is the only item of an array, which preserves its declared type.</summary>
    Typed,

    /// <summary>The result is an object. This form is for an expression with no type of its own, such as null.</summary>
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

    /// <summary>
    /// Whether type parameters stand for this call's type arguments, so that all the members of those types can be
    /// used.
    /// </summary>
    public bool IsClosed { get; init; }

    /// <summary>
    /// Whether the expression gets the latest language, every assembly beside the program, and the usings that people
    /// expect.
    /// </summary>
    public bool IsLenient { get; init; }

    public bool IgnoresAccessibility { get; init; }

    /// <summary>
    /// The inaccessible types and members that may be used. Each line has an assembly, a tab and a name.
    /// </summary>
    public string Opened { get; init; } = "";

    public Reading Open(string assembly, string name) =>
        OpenedIn(assembly).Contains(name) ? this : this with { Opened = $"{Opened}{assembly}\t{name}\n" };

    public HashSet<string> OpenedIn(string assembly) =>
        Opened.Split('\n').Select(line => line.Split('\t')).Where(parts => parts[0] == assembly)
            .Select(parts => parts[1]).ToHashSet();
}
