using System.Runtime.CompilerServices;

namespace Flightdeck.Reload;

/// <summary>What one edit changes in one module. The attribute makes scanners for dependency injection pass over it.</summary>
[CompilerGenerated]
internal sealed class Delta(BinaryReader reader)
{
    public Guid ModuleId { get; } = Guid.Parse(reader.ReadChars(36));

    /// <summary>The size of the metadata that the delta was made for.</summary>
    public int OriginalSize { get; } = reader.ReadInt32();

    public byte[] Metadata { get; } = reader.ReadBytes(reader.ReadInt32());

    public byte[] Code { get; } = reader.ReadBytes(reader.ReadInt32());

    public byte[] Pdb { get; } = reader.ReadBytes(reader.ReadInt32());

    /// <summary>The tokens of the types that it changes.</summary>
    public int[] Types { get; } = Array.ConvertAll(new int[reader.ReadInt32()], _ => reader.ReadInt32());
}
