namespace Flightdeck.Adapter.Metadata;

/// <summary>A constructed type. Equal types are the same object.</summary>
internal sealed class RuntimeType
{
    private readonly string? _unresolvedName;
    private List<RuntimeType>? _derived;
    private List<RuntimeType>? _interfaces;
    private List<RuntimeType>? _lineage;
    private CorType? _cor;
    private string? _name;

    public RuntimeType(TypeDef definition, RuntimeType[] arguments)
    {
        Modules = definition.Module.Set;
        Definition = definition;
        Arguments = arguments;
        Kind = definition.Module == Modules.Core ? PrimitiveKind(definition.FullName) : ElementKind.Unknown;
        if (Kind == ElementKind.Unknown)
        {
            Kind = definition.IsValueType ? ElementKind.Struct : ElementKind.Class;
        }
    }

    /// <summary>A type known only by name: an open type parameter, or one whose assembly is not loaded.</summary>
    public RuntimeType(ModuleSet modules, string name)
    {
        Modules = modules;
        _unresolvedName = name;
    }

    /// <summary>
    /// A class that the program emitted at run time. It is described by the declared class that it derives from.
    /// </summary>
    public RuntimeType(RuntimeType inherited, CorType cor, string name)
    {
        Modules = inherited.Modules;
        Definition = inherited.Definition;
        Arguments = inherited.Arguments;
        Kind = ElementKind.Class;
        IsEmitted = true;
        _lineage = inherited.Lineage;
        _cor = cor;
        _name = name;
    }

    private RuntimeType(RuntimeType element, ElementKind kind, int rank)
    {
        Modules = element.Modules;
        Element = element;
        Kind = kind;
        Rank = rank;
    }

    public ModuleSet Modules { get; }

    public ElementKind Kind { get; }

    public TypeDef? Definition { get; }

    public RuntimeType[] Arguments { get; } = [];

    /// <summary>What an array holds, or what a pointer or reference points to.</summary>
    public RuntimeType? Element { get; }

    public int Rank { get; }

    /// <summary>Whether this is one of the type parameters of a <see cref="Generics"/>.</summary>
    public bool IsParameter { get; init; }

    /// <summary>
    /// Whether the program made this class with Reflection.Emit, as proxies and mocks are made. The adapter cannot
    /// read which methods it overrides or which interfaces it adds, so those questions go to the program.
    /// </summary>
    public bool IsEmitted { get; }

    /// <summary>The type itself, or for an emitted class, the declared class that it derives from.</summary>
    public RuntimeType Declared => IsEmitted ? Lineage[0] : this;

    /// <summary>The interfaces that the type's own declaration lists.</summary>
    public IEnumerable<RuntimeType> OwnInterfaces => Definition!.InterfaceHandles().Select(Signatures.Type);

    /// <summary>The name as C# spells it, with its namespace.</summary>
    public string Name => _name ??= _unresolvedName ?? TypeNames.Display(this);

    /// <summary>The definition's reflection name, for recognising well-known types.</summary>
    public string Key => Definition?.FullName ?? "";

    public bool IsPrimitive =>
        Kind is (>= ElementKind.Boolean and <= ElementKind.Double) or ElementKind.IntPtr or ElementKind.UIntPtr;

    public bool IsDecimal => Key == "System.Decimal";

    public bool IsEnum => Definition is { IsEnum: true };

    public bool IsArray => Kind is ElementKind.Array or ElementKind.Vector;

    public bool IsValueType => Definition is { IsValueType: true };

    public bool IsNullable => Key == "System.Nullable`1";

    public bool IsTuple => Key.StartsWith("System.ValueTuple`", StringComparison.Ordinal);

    /// <summary>Whether values live on the stack only, as spans do, and so cannot be boxed.</summary>
    public bool IsRefStruct => Kind == ElementKind.Struct && Definition!.Attribute("IsByRefLikeAttribute") != null;

    /// <summary>An enum's integer type, or else the type itself.</summary>
    public RuntimeType Underlying => IsEnum ? Definition!.Fields.Find(member => !member.IsStatic)!.TypeIn(this) : this;

    public RuntimeType WithoutRef => Kind == ElementKind.ByRef ? Element! : this;

    public CorType Cor => _cor ??= ComObject.Keep(
        Element != null ? Modules.Core.Cor.ArrayOrPointerOf(Element.Cor, Kind, Rank)
        : Definition != null
            ? Definition.Cor.Instantiate(IsValueType, Array.ConvertAll(Arguments, argument => argument.Cor))
        : throw new DebugException($"The type {Name} is not loaded."));

    /// <summary>The type and its base classes, most derived first. Each has a definition.</summary>
    public List<RuntimeType> Lineage => _lineage ??= IsArray ? Modules.CoreType("System.Array").Lineage
        : Definition == null ? []
        : Definition.BaseHandle.IsNil ? [this]
        : [this, .. Signatures.Type(Definition.BaseHandle).Lineage];

    public List<RuntimeType> Interfaces => _interfaces ??= Lineage
        .SelectMany(type => type.OwnInterfaces)
        .SelectMany(type => type.Interfaces.Prepend(type))
        .Distinct()
        .ToList();

    private Signatures Signatures => new(Definition!.Module, Arguments, []);

    public static bool Same(RuntimeType[] left, RuntimeType[] right)
    {
        bool same = left.Length == right.Length;
        for (int i = 0; same && i < left.Length; i++)
        {
            same = left[i] == right[i];
        }
        return same;
    }

    /// <summary>An array of, pointer to or reference to this type.</summary>
    public RuntimeType Derive(ElementKind kind, int rank = 1)
    {
        _derived ??= [];
        var derived = _derived.Find(type => type.Kind == kind && type.Rank == rank);
        if (derived == null)
        {
            _derived.Add(derived = new RuntimeType(this, kind, rank));
        }
        return derived;
    }

    /// <summary>
    /// Whether the type is assignable to another by inheritance alone. Variance and the interfaces of arrays are left
    /// to the compiler.
    /// </summary>
    public bool Is(RuntimeType other) =>
        this == other || other.Kind == ElementKind.Object
            || (other.Definition is { IsInterface: true } ? Interfaces : Lineage).Contains(other);

    /// <summary>The base class, or the type itself, that has the given reflection name.</summary>
    public RuntimeType? Ancestor(string key) => Lineage.Find(type => type.Key == key);

    private static ElementKind PrimitiveKind(string fullName) => fullName switch
    {
        "System.Void" => ElementKind.Void,
        "System.Boolean" => ElementKind.Boolean,
        "System.Char" => ElementKind.Char,
        "System.SByte" => ElementKind.SByte,
        "System.Byte" => ElementKind.Byte,
        "System.Int16" => ElementKind.Int16,
        "System.UInt16" => ElementKind.UInt16,
        "System.Int32" => ElementKind.Int32,
        "System.UInt32" => ElementKind.UInt32,
        "System.Int64" => ElementKind.Int64,
        "System.UInt64" => ElementKind.UInt64,
        "System.Single" => ElementKind.Single,
        "System.Double" => ElementKind.Double,
        "System.String" => ElementKind.String,
        "System.IntPtr" => ElementKind.IntPtr,
        "System.UIntPtr" => ElementKind.UIntPtr,
        "System.Object" => ElementKind.Object,
        _ => ElementKind.Unknown,
    };
}
