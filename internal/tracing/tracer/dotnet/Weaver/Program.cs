using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using Flightdeck.Tracer.Hook;
using Flightdeck.Tracer.Weaving;
using Flightdeck.Tracer.Weaving.Coverage;
using Flightdeck.Tracer.Weaving.Recording;

switch (args)
{
    case ["unversion", .. var assemblies]:
        foreach (string assembly in assemblies)
        {
            File.WriteAllBytes(assembly + ".unversioned", WithoutReferenceVersions(File.ReadAllBytes(assembly)));
        }
        return 0;
    case ["weave", var roots, .. var pairs] when pairs.Length % 2 == 0:
        ForEach(pairs, (path, target) => AssemblyCopy.Make(path, target, copy => ExecutionWeaver.Weave(copy, roots.Split('\n'))));
        return 0;
    case ["cover", var roots, .. var pairs] when pairs.Length % 2 == 0:
        ForEach(pairs, (path, target) => CoverageWeaver.Cover(path, target, roots.Split('\n')));
        return 0;
    case [("record" or "record-server") and var verb, var roots, .. var pairs] when pairs.Length % 2 == 0:
        ForEach(pairs, (path, target) => RecordingWeaver.Weave(path, target, roots.Split('\n'), followsRequests: verb == "record-server"));
        return 0;
    case ["check", "record"] when !Shape.FitsRuntime():
        Console.Error.WriteLine($"on .NET {Environment.Version}, the recorder cannot find the fields of an object");
        return 1;
    case ["check", ..]:
        // Flightdeck runs this on a program's own runtime before it gives that program any woven copy.
        if (AssemblyLocation.TrySet(typeof(Probe).Assembly, Path.Combine(AppContext.BaseDirectory, "Elsewhere.dll")))
        {
            return 0;
        }
        Console.Error.WriteLine($"on .NET {Environment.Version}, a copy of an assembly cannot take the original's Assembly.Location");
        return 1;
    default:
        Console.Error.WriteLine("usage: unversion ASSEMBLY... | weave|cover|record|record-server SOURCE-ROOTS [ASSEMBLY COPY]... | check [record]");
        return 2;
}

static void ForEach(string[] pairs, Action<string, string> copy) =>
    Parallel.For(0, pairs.Length / 2, pair => copy(pairs[2 * pair], pairs[(2 * pair) + 1]));

// Any version of an assembly satisfies a reference to version 0.
static byte[] WithoutReferenceVersions(byte[] image)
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
