using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Runtime.InteropServices;
using System.Text;
using Flightdeck.Adapter.Expressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Flightdeck.Adapter.Compilation;

/// <summary>
/// The assemblies that an expression is compiled against: those that are loaded, and those that they refer to.
/// Each loaded one also has an extern alias, by which a variable's type is named beyond doubt.
/// </summary>
internal sealed class ReferenceSet(ModuleSet modules)
{
    private static readonly string[] s_expected = ["System.Runtime", "System.Linq", "System.Collections", "System.Memory"];

    private readonly Dictionary<string, MetadataReference> _files = [];
    private readonly Dictionary<Module, MetadataReference> _loaded = [];
    private readonly HashSet<string> _renamed = [];
    private List<Module> _current = [];

    public static string Alias(Module module) => "FlightdeckAssembly" + new string(module.AssemblyName.Select(c => Identifiers.IsPart(c) ? c : '_').ToArray());

    /// <summary>
    /// C# cannot spell the names of anonymous and file-local types, closures and local functions. The compiler is shown metadata
    /// in which they are changed to these, of the same length, and <see cref="RestoreNames"/> changes them back in what it emits.
    /// </summary>
    public static string Speakable(string name) => name.Replace('<', '_').Replace('>', '_').Replace('|', '_').Replace('$', '_').Replace('.', '_');

    public List<MetadataReference> For(Module? home, bool everything)
    {
        _current = modules.All.Where(module => !module.IsExpression && module.Image != null && module.Reader.IsAssembly)
            .OrderBy(module => module != home).DistinctBy(module => module.AssemblyName).ToList();
        var names = _current.Select(module => module.AssemblyName).ToHashSet();
        string?[] folders = [Path.GetDirectoryName(home?.Path), .. _current.Select(module => Path.GetDirectoryName(module.Path))];
        var searched = folders.OfType<string>().Distinct().Where(Directory.Exists).ToList();
        var wanted = everything ? searched.SelectMany(folder => Directory.GetFiles(folder, "*.dll")).Select(path => Path.GetFileNameWithoutExtension(path)) : s_expected.Concat(Dependencies(home));
        var unloaded = wanted.Where(names.Add).Select(name => searched.Select(folder => Path.Combine(folder, name + ".dll")).FirstOrDefault(File.Exists));
        return [.. _current.Select(Reference), .. unloaded.OfType<string>().Select(FromFile).OfType<MetadataReference>()];
    }

    public string Preamble() => string.Concat(_current.Select(module => $"extern alias {Alias(module)};\n"));

    /// <summary>The runtime lets an assembly with these attributes use the private members of the assemblies that they name.</summary>
    public SyntaxTree AccessGrants() => CSharpSyntaxTree.ParseText(
        string.Concat(_current.Select(module => $"[assembly: System.Runtime.CompilerServices.IgnoresAccessChecksTo({Scalars.Quote(module.AssemblyName)})]\n"))
        + """
        namespace System.Runtime.CompilerServices
        {
            [AttributeUsage(AttributeTargets.Assembly, AllowMultiple = true)]
            sealed class IgnoresAccessChecksToAttribute : Attribute { public IgnoresAccessChecksToAttribute(string name) { } }
        }
        """,
        new CSharpParseOptions(LanguageVersion.Latest));

    public byte[] RestoreNames(byte[] image)
    {
        foreach (string name in _renamed)
        {
            if (image.AsSpan().IndexOf(Encoding.UTF8.GetBytes(Speakable(name) + "\0")) is >= 0 and var at)
            {
                Encoding.UTF8.GetBytes(name).CopyTo(image, at);
            }
        }
        return image;
    }

    private static IEnumerable<string> Dependencies(Module? module) =>
        module?.Reader.AssemblyReferences.Select(handle => module.Reader.GetString(module.Reader.GetAssemblyReference(handle).Name)) ?? [];

    private MetadataReference? FromFile(string path)
    {
        try
        {
            if (!_files.TryGetValue(path, out var reference))
            {
                var metadata = AssemblyMetadata.Create(ModuleMetadata.CreateFromFile(path));
                // A native library beside the program fails here, rather than as an error in the user's expression.
                _ = metadata.GetModules()[0].Name;
                _files[path] = reference = metadata.GetReference();
            }
            return reference;
        }
        catch (Exception failure) when (failure is BadImageFormatException or IOException or InvalidOperationException)
        {
            return null;
        }
    }

    private unsafe MetadataReference Reference(Module module)
    {
        if (!_loaded.TryGetValue(module, out var reference))
        {
            var block = module.Image!.GetMetadata();
            byte* start = block.Pointer;
            if (module.Symbols != null)
            {
                start = (byte*)NativeMemory.Alloc((nuint)block.Length);
                NativeMemory.Copy(block.Pointer, start, (nuint)block.Length);
                Rename(module.Reader, new Span<byte>(start, block.Length));
            }
            _loaded[module] = reference = AssemblyMetadata.Create(ModuleMetadata.CreateFromMetadata((nint)start, block.Length)).GetReference(aliases: ["global", Alias(module)]);
        }
        return reference;
    }

    private void Rename(MetadataReader reader, Span<byte> metadata)
    {
        var types = reader.TypeDefinitions.Select(reader.GetTypeDefinition)
            .Where(type => reader.GetString(type.Name) is ['<', ..] name && name.Contains(type.IsNested ? "c__DisplayClass" : "__"));
        var functions = reader.MethodDefinitions.Select(reader.GetMethodDefinition)
            .Where(method => reader.StringComparer.StartsWith(method.Name, "<") && reader.GetString(method.Name).Contains(LocalFunction.Mark));
        foreach (var handle in types.Select(type => type.Name).Concat(functions.Select(method => method.Name)))
        {
            string name = reader.GetString(handle);
            _renamed.Add(name);
            Encoding.UTF8.GetBytes(Speakable(name), metadata[(reader.GetHeapMetadataOffset(HeapIndex.String) + MetadataTokens.GetHeapOffset(handle))..]);
        }
    }
}
