using System.Runtime.CompilerServices;
using Microsoft.CodeAnalysis;

namespace Flightdeck.Adapter.Compilation;

/// <summary>Holds unchanged metadata for all compilations, so that the compiler reads each assembly only once.</summary>
internal sealed class MetadataCache
{
    private readonly Dictionary<string, AssemblyMetadata?> _files = [];
    private readonly ConditionalWeakTable<System.Reflection.Metadata.MetadataReader, AssemblyMetadata> _loaded = [];

    public unsafe AssemblyMetadata Of(Module module) => _loaded.GetValue(module.Reader, reader => AssemblyMetadata.Create(
        ModuleMetadata.CreateFromMetadata(
            (nint)reader.MetadataPointer, reader.MetadataLength, () => GC.KeepAlive((module, reader)))));

    /// <summary>
    /// Returns null if the file is not an assembly. A file that the bundle holds is read from the bundle.
    /// </summary>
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
