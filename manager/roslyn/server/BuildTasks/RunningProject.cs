using System.Reflection;
using System.Text.RegularExpressions;
using Microsoft.Build.Execution;
using Microsoft.Build.Framework;

namespace Flightdeck.Roslyn.BuildTasks;

/// <summary>
/// The project that MSBuild is building, as one of its tasks sees it. The code of this folder runs inside MSBuild's
/// process, where Roslyn's assemblies cannot be loaded.
/// </summary>
internal sealed class RunningProject
{
    private readonly BuildResult? results;
    private readonly string installation;

    // Uses reflection, because MSBuild has no public way to get from a task to its project.
    public RunningProject(IBuildEngine engine)
    {
        Instance = (ProjectInstance)Member(engine, "_requestEntry", "RequestConfiguration", "Project")!;
        results = Member(engine, "_targetBuilderCallback", "_buildResult") as BuildResult;
        installation = Path.GetFullPath(Path.Combine(Instance.GetPropertyValue("MSBuildExtensionsPath"), "..", ".."));
    }

    public ProjectInstance Instance { get; }

    /// <summary>The targets that the solution or its packages define.</summary>
    public IEnumerable<ProjectTargetInstance> CustomTargets =>
        Instance.Targets.Values.Where(target => IsCustom(target.FullPath));

    public bool IsCustom(string file) => !Paths.IsUnder(installation, file) && Path.GetFileName(file) != "Describe.targets";

    public bool WasReached(ProjectTargetInstance target) => results?.HasResultsForTarget(target.Name) ?? true;

    /// <summary>Everything in a target that can name a file.</summary>
    public static IEnumerable<string> Expressions(ProjectTargetInstance target) => target.Children
        .SelectMany(child => child switch
        {
            ProjectTaskInstance task => task.Parameters.Values,
            ProjectItemGroupTaskInstance group => group.Items.Select(item => item.Include),
            ProjectPropertyGroupTaskInstance group => group.Properties.Select(property => property.Value),
            _ => [],
        })
        .Append(target.Inputs)
        .Append(target.Condition);

    /// <summary>
    /// Replaces the properties in an expression that is written in the given file. Unlike MSBuild's own expansion, this
    /// calls no function, so it cannot fail or repeat a side effect.
    /// </summary>
    public string Expand(string expression, string file) => Regex.Replace(expression, @"\$\(([\w-]+)\)", match =>
        match.Groups[1].Value.Equals("MSBuildThisFileDirectory", StringComparison.OrdinalIgnoreCase)
            ? Path.GetDirectoryName(file) + "/"
            : Instance.GetPropertyValue(match.Groups[1].Value));

    public string Resolve(string path) =>
        Path.TrimEndingDirectorySeparator(Path.GetFullPath(path.Replace('\\', '/'), Instance.Directory));

    public static string[] Split(string list) =>
        list.Split(';', StringSplitOptions.TrimEntries | StringSplitOptions.RemoveEmptyEntries);

    private static object? Member(object? owner, params string[] path)
    {
        const BindingFlags Any = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
        foreach (var name in path)
        {
            var type = owner?.GetType();
            owner = type?.GetField(name, Any)?.GetValue(owner) ?? type?.GetProperty(name, Any)?.GetValue(owner);
        }
        return owner;
    }
}
