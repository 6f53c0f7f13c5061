namespace Flightdeck.Adapter.Values;

internal sealed record Variable(string Name, Value Value);

/// <summary>What the names in an expression can mean.</summary>
internal sealed class Scope(DebugThread thread)
{
    private Access? _access;

    public DebugThread Thread { get; } = thread;

    /// <summary>Arguments, locals and captured variables, under their source names.</summary>
    public List<Variable> Variables { get; } = [];

    /// <summary>Whether this is the scope of the frame at the top of its stack.</summary>
    public bool IsInnermost { get; init; }

    public Value? This { get; set; }

    /// <summary>The type that the code is written in.</summary>
    public RuntimeType? Type { get; set; }

    public Frame? Frame { get; init; }

    /// <summary>The objects in which the compiler keeps the captured variables.</summary>
    public List<Value> Closures { get; } = [];

    public LexicalScope? Lexical { get; set; }

    public Dictionary<string, RuntimeType> TypeParameters { get; set; } = [];

    /// <summary>
    /// The type parameters of the frame's method. This is null unless the method has some, and this call's arguments
    /// are known.
    /// </summary>
    public Generics? Generics { get; set; }

    /// <summary>What the parameters of <see cref="Generics"/> stand for, in their order.</summary>
    public RuntimeType[] TypeArguments { get; set; } = [];

    public Access Access => _access ??= new(Type?.Definition, Frame?.Statement?.Document?.Path);

    public List<Import> Imports => Lexical?.Imports ?? [];

    public string Namespace => Type?.Definition?.Namespace ?? "";

    /// <summary>The scope of a DebuggerDisplay expression: the members of one object.</summary>
    public static Scope Of(Value value) =>
        new(value.Thread) { This = value.As(value.Actual), Type = value.Actual.Declared };

    public Value? Find(string name) => Variables.Find(variable => variable.Name == name)?.Value;

    /// <summary>Adds a variable, in place of any that it shadows.</summary>
    public void Declare(string name, Value value)
    {
        int shadowed = Variables.FindIndex(variable => variable.Name == name);
        if (shadowed >= 0)
        {
            Variables[shadowed] = new(name, value);
        }
        else
        {
            Variables.Add(new(name, value));
        }
    }

    /// <summary>
    /// The type that the code is in, then the types around it. Open ones are over the frame's type parameters.
    /// </summary>
    public IEnumerable<RuntimeType> EnclosingTypes(bool open = false)
    {
        var arguments = (open ? Generics?.Owner : null)?.Arguments ?? Type?.Arguments ?? [];
        for (var type = Type?.Definition; type != null; type = type.Outer)
        {
            yield return type.Instantiate(arguments[..Math.Min(type.TypeParameters.Length, arguments.Length)]);
        }
    }

    /// <summary>Returns the type that an open type stands for in this call.</summary>
    public RuntimeType Close(RuntimeType type) => Generics?.Close(type, TypeArguments) ?? type;

    public List<RuntimeType> ConstraintsOf(RuntimeType type) => type.IsParameter ? Generics!.ConstraintsOf(type) : [];
}
