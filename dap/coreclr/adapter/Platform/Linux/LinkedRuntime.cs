using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Platform.Linux;

/// <summary>
/// Finds the debugging library for a self-contained single-file program, which ships without one. Only the library
/// from the same build of the runtime will do, and the executable names that library by its ELF build id.
/// </summary>
internal static class LinkedRuntime
{
    private const int BuildIdSize = 20;

    /// <summary>
    /// The start of an ELF note that holds a build id: the sizes of its name and content, its type, and its name.
    /// </summary>
    private static ReadOnlySpan<byte> BuildIdNote => "\u0004\0\0\0\u0014\0\0\0\u0003\0\0\0GNU\0"u8;

    /// <summary>
    /// The folder that has the program's debugging library, or null if no runtime is linked into the program.
    /// </summary>
    public static string? FolderFor(string program)
    {
        var executable = Launcher.Read(program);
        if (executable.IndexOf("\0DotNetRuntimeInfo\0"u8) < 0 || !Launcher.IsDotnet(program))
        {
            return null;
        }
        string runtimes = Path.GetFullPath(RuntimeEnvironment.GetRuntimeDirectory() + "..");
        foreach (string folder in Directory.GetDirectories(runtimes).Prepend(Path.GetDirectoryName(program)!))
        {
            var library = Launcher.Read(folder + "/libmscordbi.so");
            int note = library.IndexOf(BuildIdNote);
            if (note >= 0 && executable.IndexOf(library.Slice(note + BuildIdNote.Length, BuildIdSize)) >= 0)
            {
                return folder;
            }
        }
        throw new DebugException(
            $"{Path.GetFileName(program)} is a self-contained single-file program, and its version of .NET "
            + $"is not among those in {runtimes}. Install that version, put its libmscordbi.so and "
            + "libmscordaccore.so beside the program, or publish without PublishSingleFile.");
    }
}
