using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;

namespace Flightdeck.BuildHost;

/// <summary>
/// What MSBuild reads from a referenced assembly to decide which files to copy with it: its name, its version and the
/// assemblies that it refers to.
/// </summary>
internal static class AssemblyShape
{
    /// <summary>Returns "" for a file that is no assembly.</summary>
    public static string Of(string file)
    {
        if (!File.Exists(file))
        {
            return "";
        }
        try
        {
            using var image = new PEReader(File.OpenRead(file));
            var metadata = image.GetMetadataReader();
            var names = new List<string> { metadata.GetAssemblyDefinition().GetAssemblyName().FullName };
            foreach (var reference in metadata.AssemblyReferences)
            {
                names.Add(metadata.GetAssemblyReference(reference).GetAssemblyName().FullName);
            }
            names.Sort(StringComparer.Ordinal);
            return string.Join(';', names);
        }
        catch (Exception error) when (error is IOException or BadImageFormatException or InvalidOperationException)
        {
            return "";
        }
    }
}
