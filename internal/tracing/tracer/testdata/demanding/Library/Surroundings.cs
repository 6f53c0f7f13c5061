using System.Collections;
using System.Globalization;
using System.Reflection;
using System.Resources;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Security.Cryptography;

namespace Demanding;

/// <summary>Describes what a program can learn about its own files, assemblies and environment.</summary>
public static class Surroundings
{
    private static string s_locationAtLoad = "";

    private static Assembly Library => typeof(Surroundings).Assembly;

    public static string Digest(ReadOnlySpan<byte> bytes) => $"{bytes.Length}:{Convert.ToHexString(SHA256.HashData(bytes))[..12]}";

    public static IEnumerable<string> Describe() => Files().Concat(Scans()).Concat(Settings()).Append(Failure());

    [ModuleInitializer]
    internal static void Initialize() => s_locationAtLoad = Library.Location;

    private static IEnumerable<string> Files()
    {
        // Both programs are in one folder, and neither depends on the other.
        yield return $"by name: {Type.GetType("Program, Demanding.Web") != null} {Type.GetType("Program, Demanding.Worker") != null}";
        yield return $"location at load: {s_locationAtLoad}";
        foreach (var assembly in new[] { Assembly.GetEntryAssembly()!, Library })
        {
            yield return $"location: {assembly.Location} {Digest(File.ReadAllBytes(assembly.Location))}";
            yield return $"module: {assembly.ManifestModule.FullyQualifiedName} {assembly.ManifestModule.ModuleVersionId}";
            yield return $"loaded from its file: {Assembly.LoadFrom(assembly.Location) == assembly}";
            yield return $"loaded again: {new AssemblyLoadContext("again").LoadFromAssemblyPath(assembly.Location).Location}";
        }
        string folder = Path.GetDirectoryName(Library.Location)!;
        var files = Directory.GetFileSystemEntries(folder, "*", SearchOption.AllDirectories).Order();
        yield return "files: " + string.Join(' ', files.Select(file => Path.GetRelativePath(folder, file)));
        yield return "satellite: " + new ResourceManager("Demanding.Library.Words", Library).GetString("Hello", new CultureInfo("fr"));
        yield return "native: " + NativeLibrary.TryLoad("own", Library, DllImportSearchPath.AssemblyDirectory, out _);
    }

    /// <summary>Scans as AutoMapper, MediatR and Scrutor do. The assemblies that were loaded again are among them.</summary>
    private static IEnumerable<string> Scans()
    {
        var assemblies = AppDomain.CurrentDomain.GetAssemblies();
        var types = assemblies.SelectMany(assembly => assembly.GetTypes()).ToList();
        var services = types.Where(type => type is { IsClass: true, IsAbstract: false } && !type.IsSubclassOf(typeof(Attribute))
            && !type.IsDefined(typeof(CompilerGeneratedAttribute)) && !IsFramework(type.Assembly.Location));
        yield return "services: " + string.Join(' ', services.Select(type => type.FullName!).Where(name => !name.Contains('<')).Order());
        yield return $"dynamic assemblies with types: {assemblies.Count(assembly => assembly.IsDynamic && assembly.GetTypes().Length > 0)}";
    }

    private static IEnumerable<string> Settings()
    {
        // DependencyContext reads the files that the first of these names.
        foreach (string name in new[] { "APP_CONTEXT_DEPS_FILES", "STARTUP_HOOKS", "NATIVE_DLL_SEARCH_DIRECTORIES", "PLATFORM_RESOURCE_ROOTS" })
        {
            yield return $"{name}: {AppContext.GetData(name)}";
        }
        string trusted = (string)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES")!;
        yield return "trusted: " + string.Join(' ', trusted.Split(Path.PathSeparator).Where(path => !IsFramework(path)).Order());
        yield return "command line: " + Environment.CommandLine;
        yield return "variables: " + string.Join(' ', Environment.GetEnvironmentVariables().Cast<DictionaryEntry>().Select(entry => entry.Key).Order());
        yield return $"variables of native code: {getenv("FLIGHTDECK_HOPS_TOKEN")} {getenv("DOTNET_STARTUP_HOOKS")} {getenv("DOTNET_ADDITIONAL_DEPS")}";
    }

    private static bool IsFramework(string path) => path == "" || path.Contains("/shared/Microsoft.", StringComparison.Ordinal);

    private static string Failure()
    {
        try
        {
            return Refuse(3).ToString(CultureInfo.InvariantCulture);
        }
        catch (InvalidOperationException failure)
        {
            return "stack: " + failure.StackTrace!.ReplaceLineEndings(" ");
        }
    }

    private static int Refuse(int depth)
    {
        int next = depth - 1;
        if (next == 0)
        {
            throw new InvalidOperationException(); // the line in the stack trace
        }
        return Refuse(next);
    }

    [DllImport("libc")]
    private static extern nint getenv(string name);
}
