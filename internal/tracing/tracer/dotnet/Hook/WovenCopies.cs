using System.Reflection;

namespace Flightdeck.Tracer.Hook;

/// <summary>
/// Makes the woven copies, which the host loads from Flightdeck's cache, look like the files that the build wrote.
/// </summary>
internal static class WovenCopies
{
    private const string PlatformAssemblies = "TRUSTED_PLATFORM_ASSEMBLIES", DepsFiles = "APP_CONTEXT_DEPS_FILES";

    private static string s_folder = "", s_programFolder = "";
    private static string[] s_copies = [];

    /// <summary>The manifest is the deps.json that lists the copies, which all lie under the manifest's folder.</summary>
    public static void Hide(string manifest)
    {
        s_folder = Path.GetDirectoryName(manifest) + Path.DirectorySeparatorChar;
        s_programFolder = AppContext.BaseDirectory;
        AppDomain.CurrentDomain.AssemblyLoad += (_, load) => Relocate(load.LoadedAssembly);
        Array.ForEach(AppDomain.CurrentDomain.GetAssemblies(), Relocate);

        // DependencyContext reads the first of these lists, and programs that compile code at run time read the second.
        if (AppContext.GetData(DepsFiles) is string files)
        {
            AppContext.SetData(DepsFiles, Launch.Without(files, ';', Path.GetFileName(manifest)));
        }
        if (AppContext.GetData(PlatformAssemblies) is string assemblies)
        {
            string[] paths = Launch.Without(assemblies, Path.PathSeparator, Launch.HookFile)!.Split(Path.PathSeparator);
            s_copies = Array.FindAll(paths, path => OriginalOf(path) != null);
            AppContext.SetData(PlatformAssemblies, string.Join(Path.PathSeparator, Array.ConvertAll(paths, path => OriginalOf(path) ?? path)));
        }
    }

    /// <summary>Gives the copy of the assembly at a path, or that path if the assembly has no copy.</summary>
    public static string CopyOf(string path) =>
        Array.Find(s_copies, copy => OriginalOf(copy) == path) is { } found ? Path.GetFullPath(found) : path;

    private static void Relocate(Assembly assembly)
    {
        if (assembly.IsDynamic)
        {
            return;
        }
        if (OriginalOf(assembly.Location) is { } original)
        {
            AssemblyLocation.TrySet(assembly, original);
        }
        else if (Launch.CoverageFolder != "" && LacksItsProbes(assembly))
        {
            HitLog.MarkIncomplete();
        }
    }

    /// <summary>Reports an original that has loaded in spite of its copy, and a plug-in that was built in another folder.</summary>
    private static bool LacksItsProbes(Assembly assembly)
    {
        string file = Path.DirectorySeparatorChar + assembly.ManifestModule.ScopeName, path = assembly.Location;
        return Array.Exists(s_copies, copy => Path.GetFullPath(copy).EndsWith(file, StringComparison.Ordinal) && HasProbes(copy))
            || (path != "" && !path.StartsWith(s_programFolder, StringComparison.Ordinal) && File.Exists(Path.ChangeExtension(path, ".pdb")));
    }

    private static bool HasProbes(string copy) => File.Exists(Path.Combine(Path.GetDirectoryName(copy)!, HitLog.MapFile));

    private static string? OriginalOf(string path) =>
        path != "" && Path.GetFullPath(path).StartsWith(s_folder, StringComparison.OrdinalIgnoreCase)
            ? Path.Combine(s_programFolder, Path.GetFileName(path))
            : null;
}
