using System.Text.RegularExpressions;
using Microsoft.Build.Execution;
using Microsoft.Build.Framework;

namespace Flightdeck.Roslyn.BuildTasks;

/// <summary>
/// An MSBuild task that finds the targets which generate C# before a build reaches Compile, because a design-time build
/// would not run them. Other early targets, such as one that installs npm packages, are still not run.
/// </summary>
public sealed class FindEarlyGenerators : ITask
{
    private static readonly string[] EarlySteps = ["BeforeBuild", "PreBuildEvent", "PrepareResources"];

    public IBuildEngine BuildEngine { get; set; } = null!;

    public ITaskHost? HostObject { get; set; }

    [Output]
    public string[] Targets { get; private set; } = [];

    public bool Execute()
    {
        var project = new RunningProject(BuildEngine);
        var leading = RunningProject.Split(project.Instance.GetPropertyValue("BuildDependsOn"))
            .TakeWhile(step => step != "CoreBuild")
            .ToList();
        var early = project.CustomTargets.Where(target => leading.Contains(target.Name) || IsHookedEarly(target));
        Targets = [.. early.Where(target => WritesCSharp(project, target, [])).Select(target => target.Name)];
        if (project.Instance.GetItems("EmbeddedResource").Any(HasTypedClass))
        {
            Targets = [.. Targets, "PrepareResources"];
        }
        return true;
    }

    internal static bool HasTypedClass(ProjectItemInstance resource) =>
        resource.GetMetadataValue("StronglyTypedFileName") + resource.GetMetadataValue("StronglyTypedLanguage") != "";

    private static bool IsHookedEarly(ProjectTargetInstance target) =>
        RunningProject.Split(target.BeforeTargets)
            .Intersect([.. EarlySteps, "CoreBuild"], StringComparer.OrdinalIgnoreCase).Any()
        || RunningProject.Split(target.AfterTargets).Intersect(EarlySteps, StringComparer.OrdinalIgnoreCase).Any();

    private static bool WritesCSharp(RunningProject project, ProjectTargetInstance target, string[] above)
    {
        var items = target.Children.OfType<ProjectItemGroupTaskInstance>().SelectMany(group => group.Items);
        var outputs = target.Tasks.SelectMany(task => task.Outputs).OfType<ProjectTaskOutputItemInstance>();
        var texts = RunningProject.Expressions(target).Append(target.Outputs);
        var steps = RunningProject.Split(project.Expand(target.DependsOnTargets, target.FullPath));
        return items.Any(item => item.ItemType == "Compile" && item.Include != "")
            || outputs.Any(output => output.ItemType == "Compile")
            || texts.Any(text => Regex.IsMatch(project.Expand(text, target.FullPath), @"\.cs\b"))
            || project.CustomTargets.Where(step => steps.Contains(step.Name) && !above.Contains(step.Name))
                .Any(step => WritesCSharp(project, step, [.. above, step.Name]));
    }
}
