using System.Reflection;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Module = Flightdeck.Adapter.Metadata.Module;

namespace Flightdeck.Adapter.Compilation;

/// <summary>
/// An empty compilation with the references and options of a frame's assembly. Expressions are added to it one at a
/// time, so the compiler reads the references only once. Each reference also has an extern alias of ours, by which a
/// variable's type is named beyond doubt.
/// </summary>
internal sealed class FrameCompilation
{
    /// <summary>
    /// Every expression is compiled under this name, and gets a name of its own of the same length afterwards.
    /// </summary>
    public static readonly string AssemblyName = ModuleSet.ExpressionPrefix + Guid.Empty.ToString("N");

    private const string AliasPrefix = "FlightdeckAssembly";

    // Roslyn's BinderFlags.IgnoreAccessibility, which its own debugger support uses.
    private const uint IgnoreAccessibility = 1 << 22;

    private static readonly string[] s_expected =
        ["System.Runtime", "System.Linq", "System.Collections", "System.Memory"];

    private readonly ModuleSet _modules;
    private readonly MetadataCache _cache;
    private readonly Access _access;
    private readonly Reading _reading;
    private readonly BuildRecord _build;
    private readonly List<MetadataReference> _references = [];
    private readonly HashSet<string> _aliases = [];
    private readonly List<string> _trusting = [];
    private readonly CSharpCompilation _empty;

    public FrameCompilation(ModuleSet modules, MetadataCache cache, Access access, Reading reading)
    {
        _modules = modules;
        _cache = cache;
        _access = access;
        _reading = reading;
        _build = BuildRecord.Of(access.Home);
        var version = LanguageVersion.Latest;
        if (!reading.IsLenient && _build.LanguageVersion != null
            && LanguageVersionFacts.TryParse(_build.LanguageVersion, out var built))
        {
            version = built;
        }
        ParseOptions = new(version);
        var loaded = modules.OfProgram.Where(module => module.Image != null && module.Reader.IsAssembly)
            .GroupBy(module => module.AssemblyName).Select(ChooseCopy).ToList();
        loaded.ForEach(AddLoaded);
        AddUnloaded(loaded);
        _empty = CSharpCompilation.Create(AssemblyName, [AccessGrants()], _references, Options());
    }

    public CSharpParseOptions ParseOptions { get; }

    /// <summary>
    /// The original names of the types and methods that the compiler knows by <see cref="MetadataView.Speakable"/>
    /// names.
    /// </summary>
    public HashSet<string> Renamed { get; } = [];

    public static string Alias(string assembly) =>
        AliasPrefix + new string(assembly.Select(c => Identifiers.IsPart(c) ? c : '_').ToArray());

    /// <summary>Adds a file, after declaring the extern aliases that it mentions.</summary>
    public CSharpCompilation With(string source)
    {
        var mentioned = _aliases.Where(alias => source.Contains(alias, StringComparison.Ordinal));
        string preamble = string.Concat(mentioned.Select(alias => $"extern alias {alias};\n"));
        return _empty.AddSyntaxTrees(CSharpSyntaxTree.ParseText(preamble + source, ParseOptions));
    }

    /// <summary>A using directive for a namespace that no reference has would be an error in every expression.</summary>
    public bool Has(Import import)
    {
        if (import.Assembly != null)
        {
            return _aliases.Contains(Alias(import.Assembly));
        }
        var space = _empty.GlobalNamespace;
        foreach (string part in import.Namespace!.Split('.'))
        {
            space = space?.GetMembers(part).OfType<INamespaceSymbol>().FirstOrDefault();
        }
        return space != null && space.ConstituentNamespaces.Any(part => IsGlobal(part.ContainingAssembly));
    }

    private bool IsGlobal(IAssemblySymbol assembly) =>
        _empty.GetMetadataReference(assembly)?.Properties.Aliases.Contains("global") != false;

    /// <summary>When an assembly is loaded several times, this chooses the copy that the frame's code uses.</summary>
    private Module ChooseCopy(IGrouping<string, Module> copies) =>
        copies.FirstOrDefault(copy => copy == _access.Home)
        ?? (_access.Home != null && copies.Count() > 1 ? _modules.Named(copies.Key, _access.Home) : null)
        ?? copies.First();

    private void AddLoaded(Module module)
    {
        string name = module.AssemblyName;
        var opened = _reading.OpenedIn(name);
        bool hasView = opened.Count > 0 || MetadataView.IsNeeded(module, _access);
        var metadata = hasView
            ? AssemblyMetadata.Create(MetadataView.Create(module, _access, opened, Renamed))
            : _cache.Of(module);
        Add(name, metadata, module == _access.Home || IsGlobal(name, module.Path));
        if (hasView)
        {
            _trusting.Add(name);
        }
    }

    private void AddUnloaded(List<Module> loaded)
    {
        var home = _access.Home;
        var names = loaded.Select(module => module.AssemblyName).ToHashSet();
        var folders = loaded.OrderBy(module => module != home).Select(module => Path.GetDirectoryName(module.Path))
            .OfType<string>().Distinct().Where(Directory.Exists).ToList();
        var used = home?.Reader.AssemblyReferences.Select(handle =>
            home.Reader.GetString(home.Reader.GetAssemblyReference(handle).Name));
        var wanted = _reading.IsLenient
            ? folders.SelectMany(folder => Directory.GetFiles(folder, "*.dll"))
                .Select(path => Path.GetFileNameWithoutExtension(path))
            : s_expected.Concat(used ?? []);
        foreach (string name in wanted.Where(names.Add))
        {
            string? path = home?.Bundle?.PathOf(name)
                ?? folders.Select(folder => Path.Combine(folder, name + ".dll")).FirstOrDefault(File.Exists);
            if (path != null && _cache.Of(path, home?.Bundle) is { } metadata)
            {
                Add(name, metadata, IsGlobal(name, path));
            }
        }
    }

    /// <summary>A lenient reading also sees the assemblies that the frame's own did not refer to.</summary>
    private bool IsGlobal(string assembly, string path) =>
        _build.IsGlobal(assembly, _modules.IsFramework(path))
            || (_reading.IsLenient && !_build.References.ContainsKey(assembly));

    private void Add(string name, AssemblyMetadata metadata, bool isGlobal)
    {
        string[] aliases = [Alias(name),
            .. _build.References.GetValueOrDefault(name, []).Where(alias => alias != "global")];
        _aliases.UnionWith(aliases);
        _references.Add(metadata.GetReference(aliases: isGlobal ? ["global", .. aliases] : [.. aliases], display: name));
        if (_reading.IgnoresAccessibility)
        {
            _trusting.Add(name);
        }
    }

    private CSharpCompilationOptions Options()
    {
        var options = new CSharpCompilationOptions(
            OutputKind.DynamicallyLinkedLibrary, checkOverflow: _build.IsChecked, allowUnsafe: true, warningLevel: 0,
            concurrentBuild: false, metadataImportOptions: MetadataImportOptions.All);
        var withFlags = typeof(CSharpCompilationOptions)
            .GetMethod("WithTopLevelBinderFlags", BindingFlags.Instance | BindingFlags.NonPublic);
        if (!_reading.IgnoresAccessibility || withFlags == null)
        {
            return options;
        }
        object flags = Enum.ToObject(withFlags.GetParameters()[0].ParameterType, IgnoreAccessibility);
        return (CSharpCompilationOptions)withFlags.Invoke(options, [flags])!;
    }

    /// <summary>
    /// The runtime lets an assembly with these attributes use the private members of the assemblies that they name.
    /// </summary>
    private SyntaxTree AccessGrants()
    {
        const string Definition = """
            namespace System.Runtime.CompilerServices
            {
                [AttributeUsage(AttributeTargets.Assembly, AllowMultiple = true)]
                sealed class IgnoresAccessChecksToAttribute : Attribute
                {
                    public IgnoresAccessChecksToAttribute(string name) { }
                }
            }
            """;
        var grants = _trusting.Distinct().Select(name =>
            $"[assembly: System.Runtime.CompilerServices.IgnoresAccessChecksToAttribute({Scalars.Quote(name)})]\n");
        return CSharpSyntaxTree.ParseText(string.Concat(grants) + Definition, ParseOptions);
    }
}
