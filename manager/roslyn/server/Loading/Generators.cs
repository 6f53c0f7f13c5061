using System.Collections.Concurrent;
using System.Reflection;
using System.Runtime.Loader;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Flightdeck.Roslyn.Loading;

/// <summary>Loads the assemblies of source generators and analyzers, each version with its own dependencies.</summary>
internal sealed class Generators(Sdk sdk) : IAnalyzerAssemblyLoader
{
    // Every project gets these generators, few projects use any, and each generator searches all sources after every
    // edit. A generator acts only on an attribute that has one of the listed words in its name.
    private static readonly Dictionary<string, string[]> Triggers = new()
    {
        ["Microsoft.Extensions.Logging.Generators"] = ["LoggerMessage"],
        ["Microsoft.Extensions.Options.SourceGeneration"] = ["OptionsValidator"],
        ["Microsoft.Interop.ComInterfaceGenerator"] = ["GeneratedCom"],
        ["Microsoft.Interop.JavaScript.JSImportGenerator"] = ["JSImport", "JSExport"],
        ["Microsoft.Interop.LibraryImportGenerator"] = ["LibraryImport"],
        ["System.Text.Json.SourceGeneration"] = ["JsonSerializable"],
        ["System.Text.RegularExpressions.Generator"] = ["GeneratedRegex"],
    };

    private readonly ConcurrentDictionary<(string, DateTime), AnalyzerReference> references = new();
    private readonly ConcurrentDictionary<string, string> dependencies = new();

    /// <summary>The SDK's own analyzers are large and hold no generator.</summary>
    public static bool MayGenerate(string file) =>
        !file.EndsWith(".NetAnalyzers.dll", StringComparison.Ordinal)
            && !Path.GetFileName(file).Contains(".CodeStyle", StringComparison.Ordinal);

    /// <summary>
    /// Whether a generator has nothing to do for some sources. Only the framework's own are known well enough to say.
    /// </summary>
    public static bool IsIdle(string file, IEnumerable<SourceText> sources) =>
        Triggers.TryGetValue(Path.GetFileNameWithoutExtension(file), out var words)
        && !sources.Any(source => words.Any(source.ToString().Contains));

    public AnalyzerReference Load(string file) =>
        references.GetOrAdd((file, File.GetLastWriteTimeUtc(file)), _ => new AnalyzerFileReference(file, this));

    public bool IsTheSdks(string file) => sdk.Holds(file);

    public void AddDependencyLocation(string fullPath) =>
        dependencies[Path.GetFileNameWithoutExtension(fullPath)] = fullPath;

    public Assembly LoadFromPath(string fullPath) => new Context(this, Path.GetDirectoryName(fullPath)!).Read(fullPath);

    /// <summary>
    /// Whether an assembly is Roslyn's or the runtime's, whose types a generator must share with its host.
    /// </summary>
    private bool IsShared(string name) => name.StartsWith("Microsoft.CodeAnalysis", StringComparison.Ordinal)
        ? sdk.RoslynAssembly(name) is not null
        : File.Exists(Path.Combine(Path.GetDirectoryName(typeof(object).Assembly.Location)!, name + ".dll"));

    private sealed class Context(Generators owner, string folder) : AssemblyLoadContext
    {
        // The SDK's files are loaded by path, which keeps their precompiled code. The others are copied into memory,
        // because a build or a restore may replace them.
        public Assembly Read(string file) => owner.IsTheSdks(file)
            ? LoadFromAssemblyPath(file)
            : LoadFromStream(new MemoryStream(File.ReadAllBytes(file)));

        protected override Assembly? Load(AssemblyName assemblyName)
        {
            var name = assemblyName.Name!;
            if (owner.IsShared(name))
            {
                return null;
            }
            var beside = Path.Combine(folder, name + ".dll");
            return File.Exists(beside)
                ? Read(beside)
                : owner.dependencies.TryGetValue(name, out var file) ? Read(file) : null;
        }
    }
}
