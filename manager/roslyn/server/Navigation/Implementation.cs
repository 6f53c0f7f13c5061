using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using System.Runtime.InteropServices;

namespace Flightdeck.Roslyn.Navigation;

/// <summary>Finds the assembly that holds a type's code. A compilation often sees only a reference assembly.</summary>
internal static class Implementation
{
    // A type moves through two or three facades at most, so more is a cycle.
    private const int MaxForwards = 8;

    /// <summary>The folder "shared" of the installation that runs this server, which also runs the user's programs.</summary>
    private static readonly string SharedFrameworks = Path.GetFullPath(Path.Join(RuntimeEnvironment.GetRuntimeDirectory(), "..", ".."));

    /// <summary>The file that defines a top-level type, or null if this machine has only its reference assembly.</summary>
    public static string? Of(string reference, INamedTypeSymbol type)
    {
        var isReferenceOnly = type.ContainingAssembly.GetAttributes().Any(attribute => attribute.AttributeClass?.Name == "ReferenceAssemblyAttribute")
            || Paths.Ancestors(Path.GetDirectoryName(reference)).Take(2).Any(folder => Path.GetFileName(folder) == "ref");
        var major = type.ContainingAssembly.Identity.Version.Major;
        var file = isReferenceOnly ? Beside(reference) ?? InFramework(Path.GetFileName(reference), major) : reference;
        for (var forwards = 0; file is not null && forwards < MaxForwards; forwards++)
        {
            if (ForwardedTo(file, type) is not { } name)
            {
                return file;
            }
            var neighbour = Path.Join(Path.GetDirectoryName(file), name + ".dll");
            file = File.Exists(neighbour) ? neighbour : InFramework(name + ".dll", major);
        }
        return null;
    }

    /// <summary>A package has ref/FRAMEWORK beside lib/FRAMEWORK, and a project's build has ref inside its output.</summary>
    private static string? Beside(string reference)
    {
        var (name, folder) = (Path.GetFileName(reference), Path.GetDirectoryName(reference)!);
        var lib = Path.GetFullPath(Path.Join(folder, "..", "..", "lib"));
        string[] others = Directory.Exists(lib) ? [.. Directory.GetDirectories(lib).OrderDescending()] : [];
        string[] folders = [Path.Join(lib, Path.GetFileName(folder)), Path.GetDirectoryName(folder)!, .. others];
        return folders.Select(each => Path.Join(each, name)).FirstOrDefault(File.Exists);
    }

    /// <summary>The newest runtime of the same major version, or else the newest of all.</summary>
    private static string? InFramework(string name, int major) =>
        Directory.GetDirectories(SharedFrameworks)
            .SelectMany(Directory.GetDirectories)
            .Where(folder => File.Exists(Path.Join(folder, name)))
            .Select(folder => (File: Path.Join(folder, name), Version: VersionOf(folder)))
            .OrderBy(found => (found.Version.Major == major, found.Version))
            .Select(found => found.File)
            .LastOrDefault();

    private static Version VersionOf(string folder) =>
        Version.TryParse(Path.GetFileName(folder).Split('-')[0], out var version) ? version : new();

    private static string? ForwardedTo(string file, INamedTypeSymbol type)
    {
        using var image = new PEReader(File.OpenRead(file));
        var reader = image.GetMetadataReader();
        var space = type.ContainingNamespace.IsGlobalNamespace ? "" : type.ContainingNamespace.ToDisplayString();
        return reader.ExportedTypes.Select(reader.GetExportedType)
            .Where(exported => exported.Implementation.Kind == HandleKind.AssemblyReference
                && reader.StringComparer.Equals(exported.Name, type.MetadataName)
                && reader.StringComparer.Equals(exported.Namespace, space))
            .Select(exported => reader.GetString(reader.GetAssemblyReference((AssemblyReferenceHandle)exported.Implementation).Name))
            .FirstOrDefault();
    }
}
