using System.Collections.Concurrent;

namespace Flightdeck.Roslyn.Loading;

/// <summary>Reference assemblies, each read once however many projects use it.</summary>
internal sealed class ReferencePacks(Sdk sdk)
{
    public const string Core = "Microsoft.NETCore.App";

    private readonly ConcurrentDictionary<(string, DateTime), PortableExecutableReference> loaded = new();

    /// <summary>Whether an assembly comes neither with the SDK nor with a package.</summary>
    public bool IsLocal(string file) => !sdk.Holds(file) && Packages.Of(file) is null;

    public MetadataReference Load(string file, MetadataReferenceProperties properties = default) =>
        loaded.GetOrAdd((file, File.GetLastWriteTimeUtc(file)), _ =>
        {
            var documentation = Path.ChangeExtension(file, ".xml");
            return MetadataReference.CreateFromFile(
                file, documentation: File.Exists(documentation) ? new XmlDocumentation(documentation) : null);
        }).WithProperties(properties);

    /// <summary>
    /// The installed assemblies that stand in for a framework, such as Microsoft.AspNetCore.App, of another version.
    /// </summary>
    public IEnumerable<string> Assemblies(string framework) => Files(framework, "ref");

    public IEnumerable<string> Generators(string framework) => Files(framework, Path.Combine("analyzers", "dotnet", "cs"))
        .Where(file => !file.EndsWith(".resources.dll", StringComparison.Ordinal));

    private string[] Files(string framework, string part)
    {
        var pack = Path.Combine(sdk.Packs, framework + ".Ref");
        var newest = Directory.Exists(pack) ? Directory.GetDirectories(pack).MaxBy(VersionOf) : null;
        var folder = Path.Combine(newest ?? pack, part);
        return Directory.Exists(folder) ? Directory.GetFiles(folder, "*.dll", SearchOption.AllDirectories) : [];
    }

    private static Version VersionOf(string folder) =>
        Version.TryParse(Path.GetFileName(folder).Split('-')[0], out var version) ? version : new();
}
