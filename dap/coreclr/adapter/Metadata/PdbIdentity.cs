using System.Reflection.PortableExecutable;

namespace Flightdeck.Adapter.Metadata;

/// <summary>
/// What a module says about its portable PDB: where the build wrote it, its id, and its checksum if it has one.
/// </summary>
internal sealed record PdbIdentity(string Path, Guid Id, string? Checksum)
{
    /// <summary>Returns null for a module that was built without a portable PDB.</summary>
    public static PdbIdentity? Of(PEReader image)
    {
        PdbIdentity? identity = null;
        string? checksum = null;
        try
        {
            foreach (var entry in image.ReadDebugDirectory())
            {
                if (entry.IsPortableCodeView)
                {
                    var codeView = image.ReadCodeViewDebugDirectoryData(entry);
                    identity = new(codeView.Path, codeView.Guid, null);
                }
                else if (entry.Type == DebugDirectoryEntryType.PdbChecksum)
                {
                    var data = image.ReadPdbChecksumDebugDirectoryData(entry);
                    checksum = data.AlgorithmName + ":" + Convert.ToHexString(data.Checksum.AsSpan()).ToLowerInvariant();
                }
            }
        }
        catch (BadImageFormatException)
        {
            return null;
        }
        return identity == null ? null : identity with { Checksum = checksum };
    }
}
