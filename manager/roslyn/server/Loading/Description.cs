namespace Flightdeck.Roslyn.Loading;

/// <summary>
/// Names a project as it is compiled for one framework. Framework is empty for the main framework, which the editor uses.
/// </summary>
internal sealed record ProjectKey(string File, string Framework = "");

/// <summary>An output of another project, with the framework that NuGet picked if that project has several.</summary>
internal sealed record ProjectUse(string Project, string Framework, string Output);

/// <summary>What a design-time build reported about one project, as the key=value lines that Describe.targets writes.</summary>
internal sealed class Description(IReadOnlyList<string> lines)
{
    private readonly ILookup<string, string> values = lines
        .Select(line => line.Split('=', 2))
        .Where(pair => pair is [_, { Length: > 0 }])
        .ToLookup(pair => pair[0], pair => pair[1]);

    public IReadOnlyList<string> Lines => lines;

    public string File => One("project");

    public string Folder => Path.GetDirectoryName(File)!;

    public string Name => Path.GetFileNameWithoutExtension(File);

    /// <summary>The target framework, if this description is not for the main framework, which the editor and the maps use.</summary>
    public string OtherFramework => One("otherFramework");

    public ProjectKey Key => new(File, OtherFramework);

    /// <summary>Whether the project is one C# file, for which the SDK makes a project file in memory.</summary>
    public bool IsFileBased => Source.Paths.IsCSharp(File);

    public bool IsCSharp => IsFileBased || File.EndsWith(".csproj", StringComparison.OrdinalIgnoreCase);

    /// <summary>Whether MSBuild could read the project file.</summary>
    public bool IsEvaluated => values.Contains("assembly");

    /// <summary>The frameworks of a project that has a list of them.</summary>
    public IEnumerable<string> Frameworks => List("frameworks").Distinct();

    /// <summary>The files of other projects that the compiler is given, as references or as analyzers.</summary>
    public IEnumerable<ProjectUse> Uses =>
        from line in All("uses")
        let parts = line.Split('|', 3)
        where parts[0].EndsWith("proj", StringComparison.OrdinalIgnoreCase)
        select new ProjectUse(Resolve(parts[0]), parts[1].Split('=')[^1].Trim(), Resolve(parts[2]));

    /// <summary>The projects that a build of this one builds first.</summary>
    public IEnumerable<string> Prerequisites => References.Concat(Uses.Select(use => use.Project)).Distinct();

    public IEnumerable<BuildError> Errors => All("error").Select(BuildError.FromLine);

    /// <summary>Whether the build got as far as the compiler's arguments.</summary>
    public bool HasArguments => values.Contains("argument");

    public string Assets =>
        values.Contains("assets") ? Resolve(One("assets")) : Path.Combine(Folder, "obj", "project.assets.json");

    public IEnumerable<string> References => Paths("reference");

    /// <summary>The projects that it refers to, with those that an app host only starts and does not compile against.</summary>
    public IEnumerable<string> Dependencies => References.Union(Paths("starts"));

    /// <summary>The kind of project, as the solution map shows it.</summary>
    public string Kind =>
        Is("test") || All("package").Any(IsTestPackage) ? "test"
        : Is("web") ? "web"
        : One("outputType").EndsWith("exe", StringComparison.OrdinalIgnoreCase) ? "console"
        : "library";

    public string One(string key) => values[key].FirstOrDefault() ?? "";

    public IEnumerable<string> All(string key) => values[key];

    public IEnumerable<string> Paths(string key) => values[key].Select(Resolve);

    /// <summary>The items of a value that is separated by semicolons.</summary>
    public string[] List(string key) =>
        One(key).Split(';', StringSplitOptions.TrimEntries | StringSplitOptions.RemoveEmptyEntries);

    public bool Is(string key) => One(key).Equals("true", StringComparison.OrdinalIgnoreCase);

    public string Resolve(string path) => Path.GetFullPath(path.Replace('\\', Path.DirectorySeparatorChar), Folder);

    public Description With(params string[] more) => new([.. lines, .. more]);

    private static bool IsTestPackage(string name) =>
        name.ToLowerInvariant() is "microsoft.net.test.sdk" or "xunit" or "xunit.v3" or "nunit" or "mstest"
            or "mstest.testframework" or "tunit";
}
