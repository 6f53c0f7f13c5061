using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using Flightdeck.Tracer.Weaving;

// This assembly is the startup hook in a service, and the program that prepares a service's assemblies for it.
switch (args)
{
    case ["loosen", var target]:
        File.WriteAllBytes(target, WithoutVersions(File.ReadAllBytes(typeof(StartupHook).Assembly.Location)));
        return 0;
    case ["weave", var roots, var folder, .. var assemblies]:
        Parallel.ForEach(assemblies, assembly => Weaver.Weave(assembly, roots.Split('\n'), folder));
        return 0;
    default:
        Console.Error.WriteLine("usage: loosen TARGET | weave SOURCE-ROOTS TARGET-FOLDER ASSEMBLY...");
        return 2;
}

// A reference to version 0 is met by any.
static byte[] WithoutVersions(byte[] image)
{
    using var file = new PEReader(new MemoryStream(image));
    var metadata = file.GetMetadataReader();
    int table = file.PEHeaders.MetadataStartOffset + metadata.GetTableMetadataOffset(TableIndex.AssemblyRef);
    for (int row = 0; row < metadata.AssemblyReferences.Count; row++)
    {
        Array.Clear(image, table + (row * metadata.GetTableRowSize(TableIndex.AssemblyRef)), 4 * sizeof(ushort));
    }
    return image;
}
