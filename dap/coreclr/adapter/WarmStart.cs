using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Runtime;
using System.Runtime.CompilerServices;

namespace Flightdeck.Adapter;

/// <summary>
/// The adapter is compiled on the user's machine without a native image, so compiling its own methods is most of
/// its start-up. The runtime can record which methods a run needed, and compile them on another core the next time.
/// </summary>
internal static class WarmStart
{
    /// <summary>Starts a spare adapter, which compiles itself and then sends the event flightdeck/ready.</summary>
    public const string SpareFlag = "--spare";

    public static void Begin()
    {
        ProfileOptimization.SetProfileRoot(AppContext.BaseDirectory);
        ProfileOptimization.StartProfile("startup.jit");
    }

    /// <summary>Saves the record now, because a client may kill the adapter as soon as it has said goodbye.</summary>
    public static void End() => ProfileOptimization.StartProfile(null);

    /// <summary>
    /// Compiles every method that a session may need, except those that would load the C# compiler. It must not load a
    /// debugging library, because a process can hold only one runtime's, and the program's runtime is not known yet.
    /// </summary>
    public static void CompileAll()
    {
        const BindingFlags Declared = BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.NonPublic
            | BindingFlags.Instance | BindingFlags.Static;
        var adapter = typeof(WarmStart).Assembly;
        // The recorded methods, which include the generic ones, are compiled only once their assemblies have loaded.
        foreach (var reference in adapter.GetReferencedAssemblies())
        {
            if (!reference.Name!.StartsWith("Microsoft.CodeAnalysis", StringComparison.Ordinal))
            {
                Assembly.Load(reference);
            }
        }
        using var image = new PEReader(File.OpenRead(adapter.Location));
        var reader = image.GetMetadataReader();
        foreach (var handle in reader.TypeDefinitions.Skip(1))
        {
            var outermost = reader.GetTypeDefinition(handle);
            while (outermost.IsNested)
            {
                outermost = reader.GetTypeDefinition(outermost.GetDeclaringType());
            }
            if (reader.GetString(outermost.Namespace).Split('.')[^1] is "Compilation" or "Windows" or "Mac")
            {
                continue;
            }
            var type = adapter.ManifestModule.ResolveType(MetadataTokens.GetToken(handle));
            foreach (var method in type.GetMembers(Declared).OfType<MethodBase>())
            {
                if (!method.ContainsGenericParameters && method.GetMethodBody() != null && !type.ContainsGenericParameters)
                {
                    RuntimeHelpers.PrepareMethod(method.MethodHandle);
                }
            }
        }
    }
}
