using System.Collections.Concurrent;
using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;

namespace Flightdeck.Tracer.Weaving.Coverage;

/// <summary>Looks up the types that an assembly refers to, among the assemblies in its folder.</summary>
internal sealed class Neighbours(string folder, MetadataReader metadata, Describer describer)
{
    // The readers stay open until the weaver exits, because metadata is read in place.
    private static readonly ConcurrentDictionary<string, PEReader> s_files = [];

    private readonly Dictionary<string, Neighbours?> _opened = [];
    private Dictionary<string, EntityHandle>? _types;

    /// <summary>Gives the names of a type and of its base classes, as far as the folder has them.</summary>
    public List<string> Lineage(EntityHandle type)
    {
        type = describer.WithoutArguments(type);
        string name = describer.NameOf(type);
        if (type.Kind == HandleKind.TypeDefinition)
        {
            return type.IsNil ? [] : [name, .. Lineage(metadata.GetTypeDefinition((TypeDefinitionHandle)type).BaseType)];
        }
        return Open(AssemblyOf(type))?.Lineage(name) ?? [name];
    }

    /// <summary>Reports whether a type was built here. Only such an assembly has its symbols beside it.</summary>
    public bool IsOwn(EntityHandle type)
    {
        type = describer.WithoutArguments(type);
        return type.Kind == HandleKind.TypeDefinition || (AssemblyOf(type) is { } name && Path.Exists(Path.Combine(folder, name + ".pdb")));
    }

    private List<string>? Lineage(string name)
    {
        _types ??= metadata.TypeDefinitions.Select(handle => (EntityHandle)handle).DistinctBy(describer.NameOf).ToDictionary(describer.NameOf);
        return _types.TryGetValue(name, out var type) ? Lineage(type) : null;
    }

    private string? AssemblyOf(EntityHandle scope) => scope.Kind switch
    {
        HandleKind.TypeReference => AssemblyOf(metadata.GetTypeReference((TypeReferenceHandle)scope).ResolutionScope),
        HandleKind.AssemblyReference => metadata.GetString(metadata.GetAssemblyReference((AssemblyReferenceHandle)scope).Name),
        _ => null,
    };

    private Neighbours? Open(string? assembly)
    {
        if (assembly != null && !_opened.ContainsKey(assembly))
        {
            string path = Path.Combine(folder, assembly + ".dll");
            var file = Path.Exists(path) ? s_files.GetOrAdd(path, _ => new PEReader(File.OpenRead(path))) : null;
            var reader = file is { HasMetadata: true } ? file.GetMetadataReader() : null;
            _opened[assembly] = reader == null ? null : new Neighbours(folder, reader, new Describer(reader));
        }
        return assembly == null ? null : _opened[assembly];
    }
}
