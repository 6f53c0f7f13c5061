namespace Flightdeck.Adapter.Metadata;

/// <summary>The modules of one process, and the bridge from the runtime's types to ours.</summary>
internal sealed class ModuleSet
{
    public const string ExpressionPrefix = "Flightdeck.Expression";

    private readonly RuntimeType?[] _primitives = new RuntimeType?[(int)ElementKind.Object + 1];
    private readonly Dictionary<long, RuntimeType> _byPointer = [];
    private int _lastId;

    public bool JustMyCode { get; init; }

    public List<Module> All { get; } = [];

    /// <summary>System.Private.CoreLib, which always loads first.</summary>
    public Module Core { get; private set; } = null!;

    /// <summary>The first module that is not the framework's.</summary>
    public Module? Program => All.Find(module => !IsFramework(module.Path));

    public RuntimeType this[ElementKind primitive] => _primitives[(int)primitive] ??= CoreType("System." + primitive.ToString());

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

    public MethodDef? MethodOf(CorFunction function) => Of(function.Module) is { Image: not null } module ? module.Method(function.Token) : null;

    /// <summary>Whether a file belongs to a shared framework, which ships without symbols and is never rebuilt.</summary>
    public bool IsFramework(string path) => path.Contains("/shared/Microsoft.", StringComparison.Ordinal) || path == Core.Path;

    /// <summary>Finds an assembly by name. Among namesakes in several load contexts, the neighbour's folder wins.</summary>
    public Module? Named(string assembly, Module neighbour)
    {
        var found = All.FindAll(module => module.Name.Equals(assembly + ".dll", StringComparison.OrdinalIgnoreCase));
        return found.Count < 2 ? found.FirstOrDefault() : found.Find(module => Path.GetDirectoryName(module.Path) == Path.GetDirectoryName(neighbour.Path)) ?? found[0];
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
                // A generated proxy has no metadata on disk; what the user cares about is in its base class.
                return cor.Base is { } inherited ? TypeOf(inherited) : this[ElementKind.Object];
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
