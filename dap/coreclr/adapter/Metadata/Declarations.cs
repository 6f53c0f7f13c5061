using System.Reflection;
using System.Reflection.Metadata;
using System.Runtime.CompilerServices;

namespace Flightdeck.Adapter.Metadata;

/// <summary>Searches a whole module. Each search is made only once.</summary>
internal sealed class Declarations(Module module)
{
    private static readonly ConditionalWeakTable<object, Declarations> s_all = [];

    private readonly Dictionary<string, List<MethodDef>> _virtualMethods = [];
    private readonly Dictionary<string, List<AttributeValue>> _assemblyAttributes = [];
    private List<TypeDef>? _fileLocalTypes;
    private HashSet<string>? _extensionMembers;

    public List<TypeDef> FileLocalTypes => _fileLocalTypes ??= TopLevelTypes(name => name.StartsWith('<'))
        .Where(type => type.IsFileLocal).ToList();

    /// <summary>The names of the methods, with accessors and operators, in the module's classes of extensions.</summary>
    public HashSet<string> ExtensionMembers => _extensionMembers ??= ReadExtensionMembers();

    public static Declarations Of(Module module) => s_all.GetValue(module.Edition, _ => new(module));

    public List<AttributeValue> AssemblyAttributes(string name) => _assemblyAttributes.GetValueOrDefault(name)
        ?? (_assemblyAttributes[name] = Attributes.All(module, EntityHandle.AssemblyDefinition, name));

    /// <summary>The virtual methods that have a name, and the explicit implementations of that name.</summary>
    public List<MethodDef> VirtualMethods(string name)
    {
        if (_virtualMethods.TryGetValue(name, out var methods))
        {
            return methods;
        }
        var reader = module.Reader;
        _virtualMethods[name] = methods = [];
        foreach (var handle in reader.MethodDefinitions)
        {
            var row = reader.GetMethodDefinition(handle);
            if ((row.Attributes & MethodAttributes.Virtual) == 0)
            {
                continue;
            }
            bool isExplicit = (row.Attributes & MethodAttributes.MemberAccessMask) == MethodAttributes.Private;
            if (isExplicit ? reader.GetString(row.Name).EndsWith("." + name, StringComparison.Ordinal)
                : reader.StringComparer.Equals(row.Name, name))
            {
                methods.Add(module.Method(handle));
            }
        }
        return methods;
    }

    /// <summary>The top-level types whose full names, without their namespaces, pass a test.</summary>
    private IEnumerable<TypeDef> TopLevelTypes(Predicate<string> wanted)
    {
        foreach (var (fullName, entry) in module.TypesByName)
        {
            if (entry is int row && wanted(fullName[(fullName.LastIndexOf('.') + 1)..]))
            {
                yield return module.Type(row);
            }
        }
    }

    private HashSet<string> ReadExtensionMembers()
    {
        const TypeAttributes StaticClass = TypeAttributes.Abstract | TypeAttributes.Sealed;
        var names = new HashSet<string>();
        if (module.Image == null)
        {
            return names;
        }
        foreach (var handle in module.Reader.TypeDefinitions)
        {
            bool isStatic = (module.Reader.GetTypeDefinition(handle).Attributes & StaticClass) == StaticClass;
            if (isStatic && Attributes.Has(module, handle, "ExtensionAttribute"))
            {
                names.UnionWith(module.Type(handle).Methods.Select(method => method.Name));
            }
        }
        return names;
    }
}
