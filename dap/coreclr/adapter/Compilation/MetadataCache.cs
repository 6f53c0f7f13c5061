using System.Runtime.CompilerServices;
using Microsoft.CodeAnalysis;

namespace Flightdeck.Adapter.Compilation;

/// <summary>Unchanged metadata, which all compilations share, so that the compiler shares what it has read from it.</summary>
internal sealed class MetadataCache
{
    private readonly Dictionary<string, AssemblyMetadata?> _files = [];
    private readonly ConditionalWeakTable<Module, AssemblyMetadata> _loaded = [];

    public unsafe AssemblyMetadata Of(Module module) => _loaded.GetValue(module, _ => AssemblyMetadata.Create(
        ModuleMetadata.CreateFromMetadata((nint)module.Reader.MetadataPointer, module.Reader.MetadataLength, () => GC.KeepAlive(module))));

    /// <summary>Null if the file is not an assembly. A file that the bundle holds is read from there.</summary>
    public AssemblyMetadata? Of(string path, Bundle? bundle)
    {
        if (_files.TryGetValue(path, out var known))
        {
            return known;
        }
        try
        {
            var metadata = bundle?.Holds(path) == true
                ? ModuleMetadata.CreateFromImage(bundle.Read(path))
                : ModuleMetadata.CreateFromFile(path);
            // A native library beside the program fails here, rather than as an error in the user's expression.
            _ = metadata.Name;
            return _files[path] = AssemblyMetadata.Create(metadata);
        }
        catch (Exception failure) when (failure is BadImageFormatException or IOException or InvalidOperationException)
        {
            return _files[path] = null;
        }
    }
}
