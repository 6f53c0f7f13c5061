namespace Flightdeck.Roslyn.Loading;

/// <summary>What a design-time build said of one project: the key=value lines of Describe.targets.</summary>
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

    public bool IsCSharp => File.EndsWith(".csproj", StringComparison.OrdinalIgnoreCase);

    /// <summary>Whether the build got as far as the compiler's arguments.</summary>
    public bool HasArguments => values.Contains("argument");

    public string Assets =>
        values.Contains("assets") ? Resolve(One("assets")) : Path.Combine(Folder, "obj", "project.assets.json");

    public IEnumerable<string> References => Paths("reference");

    /// <summary>The kind of project, as the solution map shows it.</summary>
    public string Kind =>
        Is("test") || All("package").Any(IsTestPackage) ? "test"
        : Is("web") ? "web"
        : One("outputType").EndsWith("exe", StringComparison.OrdinalIgnoreCase) ? "console"
        : "library";

    public string One(string key) => values[key].FirstOrDefault() ?? "";

    public IEnumerable<string> All(string key) => values[key];

    public IEnumerable<string> Paths(string key) => values[key].Select(Resolve);

    public bool Is(string key) => One(key).Equals("true", StringComparison.OrdinalIgnoreCase);

    public string Resolve(string path) => Path.GetFullPath(path.Replace('\\', Path.DirectorySeparatorChar), Folder);

    public Description With(params string[] more) => new([.. lines, .. more]);

    private static bool IsTestPackage(string name) =>
        name.ToLowerInvariant() is "microsoft.net.test.sdk" or "xunit" or "xunit.v3" or "nunit" or "mstest"
            or "mstest.testframework" or "tunit";
}
