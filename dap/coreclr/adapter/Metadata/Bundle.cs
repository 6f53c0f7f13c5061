using System.ComponentModel;
using System.Diagnostics;
using System.IO.Compression;
using Flightdeck.Adapter.Platform;

namespace Flightdeck.Adapter.Metadata;

/// <summary>
/// The assemblies inside a single-file program. The runtime reports them by bare name, as if they had been loaded from
/// memory. The adapter treats each as a file in the program's folder, where publishing leaves the PDB files.
/// </summary>
internal sealed class Bundle
{
    private const int FirstVersionWithCompression = 6;

    // After its id, the manifest has the places of the two JSON files, and flags.
    private const int SkippedHeaderBytes = 5 * sizeof(long);

    // The process that was last looked at, and its bundle if it has one.
    private static int s_processId;
    private static Bundle? s_bundle;

    private readonly Dictionary<string, Entry> _entries = [];
    private readonly string _program;

    private Bundle(string program, long manifest)
    {
        _program = program;
        using var reader = new BinaryReader(File.OpenRead(program));
        reader.BaseStream.Position = manifest;
        int version = reader.ReadInt32();
        _ = reader.ReadInt32();
        int count = reader.ReadInt32();
        _ = reader.ReadString();
        reader.BaseStream.Position += SkippedHeaderBytes;
        for (int i = 0; i < count; i++)
        {
            long offset = reader.ReadInt64();
            long size = reader.ReadInt64();
            long compressedSize = version >= FirstVersionWithCompression ? reader.ReadInt64() : 0;
            var entry = new Entry(offset, size, compressedSize != 0);
            _ = reader.ReadByte();
            _entries[Path.Combine(Path.GetDirectoryName(program)!, reader.ReadString())] = entry;
        }
    }

    /// <summary>The bundle that a module was loaded from, or null.</summary>
    public static Bundle? Holding(CorModule module, string name)
    {
        if (name == "" || Path.IsPathRooted(name))
        {
            return null;
        }
        if (module.ProcessId != s_processId)
        {
            s_processId = module.ProcessId;
            s_bundle = Of(s_processId);
        }
        return s_bundle?.PathOf(name) == null ? null : s_bundle;
    }

    /// <summary>The path for a bundled assembly of this name, or null.</summary>
    public string? PathOf(string assembly) =>
        Path.Combine(Path.GetDirectoryName(_program)!, assembly + ".dll") is var path && Holds(path) ? path : null;

    public bool Holds(string path) => _entries.ContainsKey(path);

    public byte[] Read(string path)
    {
        var entry = _entries[path];
        using var file = File.OpenRead(_program);
        file.Position = entry.Offset;
        using Stream content = entry.IsCompressed ? new DeflateStream(file, CompressionMode.Decompress) : file;
        byte[] bytes = new byte[entry.Size];
        content.ReadExactly(bytes);
        return bytes;
    }

    private static Bundle? Of(int processId)
    {
        try
        {
            using var process = Process.GetProcessById(processId);
            string program = process.MainModule?.FileName ?? "";
            return Launcher.BundleManifest(program) is > 0 and var manifest ? new Bundle(program, manifest) : null;
        }
        catch (Exception failure) when (failure is IOException or ArgumentException or InvalidOperationException
            or Win32Exception)
        {
            return null;
        }
    }

    private sealed record Entry(long Offset, long Size, bool IsCompressed);
}
