using System.Reflection;
using System.Reflection.Metadata;

namespace Flightdeck.Reload;

/// <summary>Applies deltas in a program that has no debugger, including to the assemblies that load later.</summary>
internal static class Modules
{
    private static readonly List<Delta> Deltas = [];

    /// <summary>How many of the deltas each assembly has been offered. The table lets an assembly unload.</summary>
    private static readonly System.Runtime.CompilerServices.ConditionalWeakTable<Assembly, object> Offered = [];

    /// <summary>Says why an edit cannot be applied, or gives null.</summary>
    public static string? Refusal(Delta[] deltas)
    {
        if (!MetadataUpdater.IsSupported)
        {
            return "The program was started without DOTNET_MODIFIABLE_ASSEMBLIES=debug.";
        }
        foreach (var delta in deltas)
        {
            if (Array.Find(Loaded(delta), assembly => !Fits(delta, assembly)) is { } misfit)
            {
                return $"{misfit.GetName().Name} was loaded in a way that does not allow edits.";
            }
        }
        return null;
    }

    public static void Apply(Delta[] deltas)
    {
        if (deltas.Length == 0)
        {
            return;
        }
        lock (Deltas)
        {
            if (Deltas.Count == 0)
            {
                AppDomain.CurrentDomain.AssemblyLoad += (_, load) => CatchUp(load.LoadedAssembly);
            }
            Deltas.AddRange(deltas);
        }
        Array.ForEach(deltas, delta => Array.ForEach(Loaded(delta), CatchUp));
    }

    public static Type[] ChangedTypes(Delta[] deltas)
    {
        var types = new List<Type>();
        foreach (var delta in deltas)
        {
            foreach (var assembly in Loaded(delta))
            {
                foreach (int token in delta.Types)
                {
                    try
                    {
                        types.Add(assembly.ManifestModule.ResolveType(token));
                    }
                    catch (SystemException)
                    {
                        // A type that cannot be loaded is in nobody's cache.
                    }
                }
            }
        }
        return [.. types];
    }

    private static Assembly[] Loaded(Delta delta) =>
        Array.FindAll(AppDomain.CurrentDomain.GetAssemblies(), assembly => IsFor(delta, assembly));

    private static bool IsFor(Delta delta, Assembly assembly) =>
        !assembly.IsDynamic && assembly.ManifestModule.ModuleVersionId == delta.ModuleId;

    /// <summary>An assembly and the tracer's copy of it have the same id, but a delta fits only one of them.</summary>
    private static unsafe bool Fits(Delta delta, Assembly assembly) =>
        assembly.TryGetRawMetadata(out _, out int size) && size == delta.OriginalSize;

    private static void CatchUp(Assembly assembly)
    {
        lock (Deltas)
        {
            int offered = Offered.TryGetValue(assembly, out object? count) ? (int)count : 0;
            Offered.AddOrUpdate(assembly, Deltas.Count);
            foreach (var delta in Deltas.GetRange(offered, Deltas.Count - offered))
            {
                if (IsFor(delta, assembly) && Fits(delta, assembly))
                {
                    MetadataUpdater.ApplyUpdate(assembly, delta.Metadata, delta.Code, delta.Pdb);
                }
            }
        }
    }
}
