namespace Flightdeck.Roslyn.Loading;

/// <summary>
/// How one project is to be compiled here: its description, with what is installed standing in for what is missing.
/// </summary>
internal sealed class ProjectPlan
{
    public ProjectPlan(Description description, IReadOnlyList<Description> referenced, ReferencePacks packs)
    {
        Description = description;
        Referenced = referenced;
        Arguments = CSharpCommandLineParser.Default.Parse(
            description.HasArguments
                ? description.All("argument")
                : Improvise(description), description.Folder, sdkDirectory: null);

        var ownOutputs = referenced.Where(project => project.IsCSharp)
            .Select(AssemblyOf)
            .ToHashSet(StringComparer.OrdinalIgnoreCase);
        var wanted = Arguments.MetadataReferences
            .Select(reference => new CommandLineReference(description.Resolve(reference.Reference), reference.Properties))
            .Where(reference => !ownOutputs.Contains(Path.GetFileNameWithoutExtension(reference.Reference))).ToList();
        var generators = Arguments.AnalyzerReferences
            .Select(reference => description.Resolve(reference.FilePath))
            .Where(Loading.Generators.MayGenerate)
            .ToList();
        Assemblies = [.. wanted.Where(reference => File.Exists(reference.Reference))];
        Generators = [.. generators.Where(File.Exists)];
        Missing = [.. wanted.Except(Assemblies).Select(reference => reference.Reference), .. generators.Except(Generators)];
        StandsIn = AddStandIns(packs);
    }

    public Description Description { get; }

    /// <summary>The projects that it references, directly or not.</summary>
    public IReadOnlyList<Description> Referenced { get; }

    public CSharpCommandLineArguments Arguments { get; }

    public List<CommandLineReference> Assemblies { get; }

    public List<string> Generators { get; }

    /// <summary>
    /// Assemblies and generators that it names and that do not exist, as a rule because they have not been built.
    /// </summary>
    public List<string> Missing { get; }

    /// <summary>Whether an installed reference pack takes the place of its own.</summary>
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
    /// A digest of everything but the list of sources, which can change without compiling the project afresh.
    /// </summary>
    public string Setup => Digest.Of(
    [
        .. Description.Lines.Where(line => !Paths.IsCSharp(line) && line.Split('=')[0] is not ("inputs" or "outputs")),
        .. Assemblies.Select(reference => reference.Reference)
            .Concat(Generators)
            .Select(file => $"{file} {File.GetLastWriteTimeUtc(file).Ticks}"),
    ]);

    public static string AssemblyOf(Description project) =>
        project.One("assembly") is { Length: > 0 } name ? name : project.Name;

    private bool AddStandIns(ReferencePacks packs)
    {
        var names = Assemblies.Select(reference => Path.GetFileNameWithoutExtension(reference.Reference)).ToHashSet();
        List<string> frameworks = names.Overlaps(["System.Runtime", "netstandard", "mscorlib"]) ? [] : [ReferencePacks.Core];
        if (!names.Contains("Microsoft.AspNetCore")
            && Referenced.Append(Description).Any(p => p.All("frameworkReference").Contains("Microsoft.AspNetCore.App")))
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
        .. project.Paths("compile").Select(file => $"\"{file}\""),
    ];
}
