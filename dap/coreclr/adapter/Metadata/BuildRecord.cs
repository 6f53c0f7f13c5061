using System.Reflection.Metadata;
using System.Runtime.CompilerServices;

namespace Flightdeck.Adapter.Metadata;

/// <summary>The options and the references that a module was compiled with, as its PDB records them.</summary>
internal sealed class BuildRecord
{
    private static readonly Guid s_options = new("B5FEEC05-8CD0-4A83-96DA-466284BB4BD8");
    private static readonly Guid s_references = new("7E4D4708-096E-4C5C-AEDA-CB10BA6A740D");
    private static readonly ConditionalWeakTable<Symbols, BuildRecord> s_all = [];
    private static readonly BuildRecord s_unknown = new(null);
    private static readonly string[] s_global = ["global"];

    private readonly Dictionary<string, string> _options = [];

    private BuildRecord(Symbols? symbols)
    {
        // After its name and aliases, a reference has a byte of flags, a time stamp, a size and a module id.
        const int ReferenceTail = 1 + 4 + 4 + 16;
        var options = symbols?.Custom(EntityHandle.ModuleDefinition, s_options) ?? default;
        while (options.RemainingBytes > 0)
        {
            _options[ReadText(ref options)] = ReadText(ref options);
        }
        var references = symbols?.Custom(EntityHandle.ModuleDefinition, s_references) ?? default;
        while (references.RemainingBytes > 0)
        {
            string name = Path.GetFileNameWithoutExtension(ReadText(ref references)), aliases = ReadText(ref references);
            References[name] = aliases == "" ? s_global : aliases.Split(',');
            references.Offset += ReferenceTail;
        }
    }

    /// <summary>The aliases of each reference, by its assembly's name. Empty when nothing was recorded.</summary>
    public Dictionary<string, string[]> References { get; } = new(StringComparer.OrdinalIgnoreCase);

    /// <summary>Null unless the module is known to be C#.</summary>
    public string? LanguageVersion =>
        _options.GetValueOrDefault("language") == "C#" ? _options.GetValueOrDefault("language-version") : null;

    /// <summary>Whether arithmetic that overflows throws by default, as it does with CheckForOverflowUnderflow.</summary>
    public bool IsChecked => LanguageVersion != null && _options.GetValueOrDefault("checked") == "True";

    public static BuildRecord Of(Module? module) =>
        module?.Symbols is { } symbols ? s_all.GetValue(symbols, _ => new(symbols)) : s_unknown;

    /// <summary>Whether the module's code could name an assembly's types with no extern alias.</summary>
    public bool IsGlobal(string assembly, bool isFramework) => References.TryGetValue(assembly, out string[]? aliases)
        ? Array.IndexOf(aliases, "global") >= 0
        : isFramework || References.Count == 0;

    private static string ReadText(ref BlobReader blob)
    {
        string text = blob.ReadUTF8(blob.IndexOf(0));
        blob.ReadByte();
        return text;
    }
}
