using System.Reflection;
using System.Runtime.InteropServices;

namespace Flightdeck.Tracer.Hook;

/// <summary>
/// Changes the path that the runtime remembers for a loaded assembly. The runtime derives Location, CodeBase, the
/// module's file name, and the folders in which it looks for satellite assemblies and native libraries from that one
/// string, and it never opens the file again.
///
/// No API sets the path. It is held by the runtime's image object, two pointers away from the native assembly. The
/// offsets differ between versions, so this class searches for a string that has exactly the present path, reads only
/// through <see cref="SafeMemory"/>, and keeps a change only if Location then gives the new path.
/// </summary>
internal static unsafe class AssemblyLocation
{
    /// <summary>How many pointer-sized words are searched at the start of each native object.</summary>
    private const int SearchedWords = 12;

    public static bool TrySet(Assembly assembly, string path)
    {
        var field = assembly.GetType().GetField("m_assembly", BindingFlags.Instance | BindingFlags.NonPublic);
        if (field?.GetValue(assembly) is not nint nativeAssembly)
        {
            return false;
        }
        string present = assembly.Location;
        using var memory = new SafeMemory();
        for (int first = 0; first < SearchedWords; first++)
        {
            nint file = memory.Pointer(nativeAssembly + (first * sizeof(nint)));
            for (int second = 0; second < SearchedWords && file != 0; second++)
            {
                nint image = memory.Pointer(file + (second * sizeof(nint)));
                for (int third = 0; third < SearchedWords && image != 0; third++)
                {
                    var candidate = (NativeString*)(image + (third * sizeof(nint)));
                    if (Holds(memory, candidate, present) && TryReplace(candidate, assembly, path))
                    {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    private static bool Holds(SafeMemory memory, NativeString* candidate, string text)
    {
        NativeString found;
        if (!memory.TryRead((nint)candidate, &found, sizeof(NativeString)) || found.Bytes != BytesOf(text))
        {
            return false;
        }
        char[] characters = new char[text.Length + 1];
        fixed (char* target = characters)
        {
            return memory.TryRead(found.Characters, target, found.Bytes) && new string(characters, 0, text.Length) == text;
        }
    }

    // Neither buffer is ever freed: other threads may be reading the old one, and the assembly is never unloaded.
    private static bool TryReplace(NativeString* native, Assembly assembly, string path)
    {
        var old = *native;
        nint characters = (nint)NativeMemory.AllocZeroed((nuint)Math.Max(old.Capacity, BytesOf(path)));
        path.CopyTo(new Span<char>((void*)characters, path.Length));
        native->Characters = characters;
        native->Capacity = Math.Max(old.Capacity, BytesOf(path));
        native->Bytes = BytesOf(path);
        if (assembly.Location == path)
        {
            return true;
        }
        *native = old;
        return false;
    }

    private static int BytesOf(string text) => (text.Length + 1) * sizeof(char);

    /// <summary>The runtime's string class, holding UTF-16 text that ends with a zero.</summary>
    [StructLayout(LayoutKind.Sequential)]
    private struct NativeString
    {
        public int Bytes;
        public int Capacity;
        public int Flags;
        public nint Characters;
    }
}
