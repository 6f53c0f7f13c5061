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

    // By then a session has launched, shown values and stepped. Compiling ahead of that would seldom repay its CPU time.
    private const int RecordedStops = 3;

    // Compiling one method takes far less time than this.
    private const int SettleMilliseconds = 10;

    private static int s_stops;

    /// <summary>A spare has a record of its own, because it compiles far more methods, and in another order.</summary>
    public static void Begin(bool isSpare)
    {
        ProfileOptimization.SetProfileRoot(AppContext.BaseDirectory);
        ProfileOptimization.StartProfile(isSpare ? "spare.jit" : "startup.jit");
    }

    public static void NoteStop()
    {
        s_stops++;
        if (s_stops == RecordedStops)
        {
            End();
        }
    }

    /// <summary>Saves the record, and stops compiling ahead. Later calls do nothing.</summary>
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
        // The generic methods come last in the record, so the runtime's own thread is still compiling them.
        for (long count = -1; count != JitInfo.GetCompiledMethodCount(); Thread.Sleep(SettleMilliseconds))
        {
            count = JitInfo.GetCompiledMethodCount();
        }
    }
}
