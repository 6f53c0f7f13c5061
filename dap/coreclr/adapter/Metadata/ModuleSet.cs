namespace Flightdeck.Adapter.Metadata;

/// <summary>The modules of one process, and the bridge from the runtime's types to ours.</summary>
internal sealed class ModuleSet
{
    public const string ExpressionPrefix = "Flightdeck.Expression";

    private readonly RuntimeType?[] _primitives = new RuntimeType?[(int)ElementKind.Object + 1];
    private readonly Dictionary<long, RuntimeType> _byPointer = [];
    private int _lastId;
    private List<Module> _ofProgram = [];
    private (int LastId, int Count) _listedAt;

    public bool JustMyCode { get; init; }

    /// <summary>Counts the times that an edit has changed a module.</summary>
    public int EditCount { get; set; }

    public List<Module> All { get; } = [];

    /// <summary>The modules without those of compiled expressions, of which a long session gathers thousands.</summary>
    public List<Module> OfProgram
    {
        get
        {
            if (_listedAt != (_lastId, All.Count))
            {
                _listedAt = (_lastId, All.Count);
                _ofProgram = All.FindAll(module => !module.IsExpression);
            }
            return _ofProgram;
        }
    }

    /// <summary>System.Private.CoreLib, which always loads first.</summary>
    public Module Core { get; private set; } = null!;

    /// <summary>The first module that is not the framework's.</summary>
    public Module? Program => All.Find(module => !IsFramework(module.Path));

    public RuntimeType this[ElementKind primitive] =>
        _primitives[(int)primitive] ??= CoreType("System." + primitive.ToString());

    public Module Add(CorModule cor)
    {
        var module = new Module(this, cor, ++_lastId);
        All.Add(module);
        Core ??= module;
        return module;
    }

    public Module? Of(CorModule cor)
    {
        foreach (var module in All)
        {
            if (module.Cor.Pointer == cor.Pointer)
            {
                return module;
            }
        }
        return null;
    }

    public MethodDef? MethodOf(CorFunction function)
    {
        const int Row = 0xFF_FFFF; // a method that was made at run time, such as a compiled expression, has none
        var method = Of(function.Module) is { Image: not null } module && (function.Token & Row) != 0
            ? module.Method(function.Token)
            : null;
        while (method?.Previous != null && method.Version > function.Version)
        {
            method = method.Previous;
        }
        return method;
    }

    /// <summary>Whether a file belongs to a shared framework, which ships without symbols and is never rebuilt.</summary>
    public bool IsFramework(string path) =>
        path.Contains(OperatingSystem.IsWindows() ? @"\shared\Microsoft." : "/shared/Microsoft.", StringComparison.Ordinal)
        || path == Core.Path;

    /// <summary>
    /// Finds an assembly by name. If several load contexts have one, the assembly in the neighbour's folder wins.
    /// </summary>
    public Module? Named(string assembly, Module neighbour)
    {
        string file = assembly + ".dll";
        var found = OfProgram.FindAll(module => module.Name.Equals(file, StringComparison.OrdinalIgnoreCase));
        if (found.Count < 2 || found.Contains(neighbour))
        {
            return found.Count < 2 ? found.FirstOrDefault() : neighbour;
        }
        var beside = found.FindAll(module => Path.GetDirectoryName(module.Path) == Path.GetDirectoryName(neighbour.Path));
        // When one folder is loaded several times, each copy of an assembly loads its own copy of what it needs.
        int copy = All.FindAll(module => module.Path == neighbour.Path).IndexOf(neighbour);
        return beside.ElementAtOrDefault(copy) ?? beside.FirstOrDefault() ?? found[0];
    }

    public RuntimeType CoreType(string fullName, params RuntimeType[] arguments) =>
        (Core.Find(fullName) ?? throw new DebugException($"The runtime has no {fullName}.")).Instantiate(arguments);

    public RuntimeType TypeOf(CorType cor)
    {
        if (!_byPointer.TryGetValue(cor.Pointer, out var type))
        {
            // Keeping the reference stops another type from taking the same address.
            _byPointer[ComObject.Keep(cor).Pointer] = type = Convert(cor);
        }
        return type;
    }

    private RuntimeType Convert(CorType cor)
    {
        switch (cor.Kind)
        {
            case ElementKind.Class or ElementKind.Struct:
                var definition = cor.Class;
                if (Of(definition.Module) is { Image: not null } module)
                {
                    return module.Type(definition.Token).Instantiate(Array.ConvertAll(cor.Arguments, TypeOf));
                }
                var inherited = cor.Base is { } parent ? TypeOf(parent) : this[ElementKind.Object];
                return new RuntimeType(inherited, cor, definition.Module.TypeName(definition.Token) ?? inherited.Name);
            case ElementKind.Array:
                return TypeOf(cor.Element).Derive(ElementKind.Array, cor.Rank);
            case ElementKind.Vector or ElementKind.Pointer or ElementKind.ByRef:
                return TypeOf(cor.Element).Derive(cor.Kind);
            case ElementKind.FunctionPointer:
                return this[ElementKind.IntPtr];
            default:
                return this[cor.Kind];
        }
    }
}
