namespace Flightdeck.Roslyn.Loading;

/// <summary>
/// How one project is to be compiled here. It is the project's description, with installed assemblies in place of missing ones.
/// </summary>
internal sealed class ProjectPlan
{
    // The lines of a description that decide how its sources are compiled.
    private static readonly HashSet<string> SetupKeys =
        ["assembly", "argument", "resolved", "using", "define", "nullable", "langVersion", "outputType", "web"];

    /// <summary>Makes a plan. Locate gives the file to read for an assembly that the solution itself may build.</summary>
    public ProjectPlan(
        Description description, ProjectSet projects, bool isRestored, Func<string, string> locate, ReferencePacks packs)
    {
        Description = description;
        // The server runs without culture data, so an option that sets the language of the compiler's messages would be an error.
        var arguments =
            description.All("argument").Where(each => !each.StartsWith("/preferreduilang:", StringComparison.Ordinal));
        Arguments = CSharpCommandLineParser.Default.Parse(
            description.HasArguments ? arguments : Improvise(description), description.Folder, sdkDirectory: null);

        var producers = description.Uses.DistinctBy(use => use.Output, Paths.Comparer)
            .ToDictionary(use => use.Output, use => projects.Find(projects.KeyOf(use)), Paths.Comparer);
        List<CommandLineReference> wanted = [];
        foreach (var reference in Arguments.MetadataReferences)
        {
            var file = description.Resolve(reference.Reference);
            if (producers.GetValueOrDefault(file) is { IsCSharp: true } producer && IsOutputOf(producer, file))
            {
                Link(producer.Key, reference.Properties);
            }
            else
            {
                wanted.Add(new(locate(file), reference.Properties));
            }
        }
        var declared = projects.Closure(description, project => project.References);
        // MSBuild learns of indirect references from the restore, and cannot name the output of a project that does
        // not load.
        var isResolved = isRestored && description.HasArguments;
        var unresolved = declared.Where(project => project.IsCSharp && !(isResolved && project.HasArguments));
        foreach (var project in unresolved.ExceptBy([.. Links.Keys.Select(key => key.File)], project => project.File))
        {
            Link(project.Key, default);
        }

        var analyzers =
            Arguments.AnalyzerReferences.Select(reference => locate(description.Resolve(reference.FilePath))).ToList();
        Assemblies = [.. wanted.Where(reference => File.Exists(reference.Reference))];
        Generators = [.. analyzers.Where(Loading.Generators.MayGenerate).Where(File.Exists)];
        SdkAnalyzers = [.. analyzers.Where(file => !Loading.Generators.MayGenerate(file)).Where(File.Exists)];
        var generated = Sources.Except(description.Paths("compile"), Paths.Comparer);
        Missing =
        [
            .. wanted.Except(Assemblies).Select(reference => reference.Reference),
            .. analyzers.Except(Generators).Except(SdkAnalyzers), .. generated.Where(file => !File.Exists(file)),
        ];
        LocalAssemblies = [.. Assemblies.Select(reference => reference.Reference).Concat(Generators).Where(packs.IsLocal)];
        StandsIn = AddStandIns(packs, declared);
    }

    public Description Description { get; }

    /// <summary>
    /// The C# projects that the compiler sees, each for the framework that NuGet picked, and under which aliases.
    /// </summary>
    public Dictionary<ProjectKey, MetadataReferenceProperties> Links { get; } = [];

    public CSharpCommandLineArguments Arguments { get; }

    public List<CommandLineReference> Assemblies { get; }

    /// <summary>The assemblies that may hold generators. They may hold analyzers too.</summary>
    public List<string> Generators { get; }

    /// <summary>The SDK's own large analyzers, which are loaded only where they can fail the build.</summary>
    public List<string> SdkAnalyzers { get; }

    /// <summary>
    /// The assemblies and generators that come neither with the SDK nor with a package, and so may change.
    /// </summary>
    public List<string> LocalAssemblies { get; }

    /// <summary>The assemblies, generators and generated sources that the description names but that do not exist.</summary>
    public List<string> Missing { get; }

    /// <summary>Whether an installed reference pack takes the place of the project's own.</summary>
    public bool StandsIn { get; }

    public IEnumerable<string> Sources =>
        Arguments.SourceFiles.Select(file => Description.Resolve(file.Path)).Distinct(Paths.Comparer);

    public IEnumerable<string> AdditionalFiles =>
        Arguments.AdditionalFiles.Select(file => Description.Resolve(file.Path)).Distinct(Paths.Comparer);

    public IEnumerable<string> ConfigFiles =>
        Arguments.AnalyzerConfigPaths.Select(Description.Resolve).Distinct(Paths.Comparer);

    /// <summary>The global usings that the build did not get to write.</summary>
    public string ImprovisedUsings => Description.HasArguments ? "" : string.Concat(
        from line in Description.All("using")
        let parts = line.Split('|', 3)
        let isStatic = parts[0].Equals("true", StringComparison.OrdinalIgnoreCase)
        let prefix = isStatic ? "static " : parts[1] == "" ? "" : parts[1] + " = "
        select $"global using {prefix}global::{parts[2]};\n");

    /// <summary>
    /// A digest of everything except the list of sources. That list can change without the project being compiled from scratch.
    /// </summary>
    public string Setup => Digest.Of(
    [
        .. Description.Lines.Where(line => !Paths.IsCSharp(line) && SetupKeys.Contains(line.Split('=')[0])),
        .. Assemblies.Select(reference => reference.Reference)
            .Concat(Generators)
            .Select(file => $"{file} {File.GetLastWriteTimeUtc(file).Ticks}"),
    ]);

    public static string AssemblyOf(Description project) =>
        project.One("assembly") is { Length: > 0 } name ? name : project.Name;

    // A project can also pass on files other than its own assembly, such as the packages that its generator needs.
    private static bool IsOutputOf(Description producer, string file) =>
        Path.GetFileNameWithoutExtension(file).Equals(AssemblyOf(producer), StringComparison.OrdinalIgnoreCase);

    /// <summary>Adds a link. The command line names an assembly once for each of its aliases.</summary>
    private void Link(ProjectKey project, MetadataReferenceProperties properties)
    {
        static IEnumerable<string> AliasesOf(MetadataReferenceProperties each) => each.Aliases.DefaultIfEmpty("global");
        Links[project] = Links.TryGetValue(project, out var earlier)
            ? properties.WithAliases(AliasesOf(earlier).Union(AliasesOf(properties)))
            : properties;
    }

    private bool AddStandIns(ReferencePacks packs, List<Description> referenced)
    {
        var names = Assemblies.Select(reference => Path.GetFileNameWithoutExtension(reference.Reference)).ToHashSet();
        List<string> frameworks = names.Overlaps(["System.Runtime", "netstandard", "mscorlib"]) ? [] : [ReferencePacks.Core];
        if (!names.Contains("Microsoft.AspNetCore")
            && referenced.Append(Description).Any(p => p.All("frameworkReference").Contains("Microsoft.AspNetCore.App")))
        {
            frameworks.Add("Microsoft.AspNetCore.App");
        }
        Assemblies.AddRange(
            frameworks.SelectMany(packs.Assemblies).Where(file => names.Add(Path.GetFileNameWithoutExtension(file)))
            .Select(file => new CommandLineReference(file, default)));
        Generators.AddRange(
            frameworks.SelectMany(packs.Generators).ExceptBy([.. Generators.Select(Path.GetFileName)], Path.GetFileName));
        return frameworks.Count > 0;
    }

    private static IEnumerable<string> Improvise(Description project) =>
    [
        "/unsafe", $"/target:{(project.Kind is "web" or "console" ? "exe" : "library")}",
        $"/define:{project.One("define")};NET;NETCOREAPP", $"/nullable:{project.One("nullable")}",
        $"/langversion:{project.One("langVersion")}",
        .. project.IsFileBased ? ["/features:FileBasedProgram"] : Array.Empty<string>(),
        .. project.Paths("compile").Select(file => $"\"{file}\""),
        .. from line in project.All("resolved")
           let parts = line.Split('|', 2)
           from alias in parts[0].Split(',', StringSplitOptions.TrimEntries)
           select $"/reference:{(alias is "" or "global" ? "" : alias + "=")}\"{parts[1]}\"",
    ];
}
