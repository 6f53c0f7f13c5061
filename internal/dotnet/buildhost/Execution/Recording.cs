using System.Collections;
using Microsoft.Build.Framework;

namespace Flightdeck.BuildHost;

/// <summary>A project file with the global properties under which MSBuild evaluated it.</summary>
internal sealed record Instance(string File, IDictionary<string, string> Properties);

/// <summary>Follows the events of one build, and notes for each project which files its targets and tasks used.</summary>
internal sealed class Recording(Sdk sdk)
{
    private readonly Dictionary<string, ProjectRecord> _projects = [];
    private readonly Dictionary<string, Instance> _instances = [];
    private readonly Dictionary<(int Node, int Context), Request> _requests = [];
    private readonly TargetTexts _texts = new();
    private int _finished;

    /// <summary>Each project comes after the projects that it refers to.</summary>
    public IEnumerable<ProjectRecord> Projects => _projects.Values.OrderBy(project => project.Order);

    public IEnumerable<Instance> Instances => _instances.Values;

    /// <summary>Whether a task was loaded from an assembly that the next build may replace.</summary>
    public bool LoadedUserCode { get; private set; }

    /// <summary>One call of a project's targets, by the command line or by another project.</summary>
    private sealed class Request(ProjectRecord project, bool isBuild)
    {
        public ProjectRecord Project { get; } = project;

        public bool IsBuild { get; } = isBuild;

        public bool ReferencesBuilt { get; set; }

        /// <summary>The targets that have started and not finished. One target can call another.</summary>
        public Stack<Target> Targets { get; } = [];
    }

    /// <param name="Text">What the target's XML says, or null for a target of the SDK.</param>
    private sealed record Target(string Name, string File, TargetText? Text)
    {
        public TaskCall? Task { get; set; }
    }

    public void Add(BuildEventArgs happened)
    {
        if (happened.BuildEventContext is not { } context)
        {
            return;
        }
        var key = (context.NodeId, context.ProjectContextId);
        if (happened is ProjectStartedEventArgs started)
        {
            _requests[key] = Start(started);
        }
        else if (_requests.TryGetValue(key, out var request))
        {
            try
            {
                Add(request, happened);
            }
            catch (Exception error) // An exception in a logger would fail the user's build.
            {
                request.Project.Doubt ??= "the build could not be recorded: " + error.Message;
                request.Project.Entangled = true;
            }
        }
    }

    private Request Start(ProjectStartedEventArgs started)
    {
        var file = started.ProjectFile!;
        if (!_projects.TryGetValue(file, out var project))
        {
            _projects[file] = project = new ProjectRecord(file, sdk);
        }
        var properties = new SortedDictionary<string, string>(started.GlobalProperties ?? new Dictionary<string, string>());
        var instance = file + string.Concat(properties);
        _instances.TryAdd(instance, new Instance(file, properties));
        var isBuild = started.TargetNames is null or "" or "Build" or "Rebuild";
        if (isBuild)
        {
            project.Builds[instance] = properties;
        }
        return new Request(project, isBuild);
    }

    private void Add(Request request, BuildEventArgs happened)
    {
        request.Targets.TryPeek(out var target);
        switch (happened)
        {
            case ProjectFinishedEventArgs when request.IsBuild && request.Project.Order == int.MaxValue:
                request.Project.Order = _finished++;
                break;
            case TargetStartedEventArgs started:
                var text = sdk.Owns(started.TargetFile) ? null : _texts.Find(started.TargetFile, started.TargetName);
                request.Targets.Push(new Target(started.TargetName, started.TargetFile, text));
                if (text is { LooksAround: true })
                {
                    Doubt(request, $"the target {started.TargetName} looks for files or at the clock as it runs");
                }
                break;
            case TargetSkippedEventArgs { SkipReason: TargetSkipReason.ConditionWasFalse } skipped:
                if (!sdk.Owns(skipped.TargetFile) && _texts.Find(skipped.TargetFile, skipped.TargetName).ConditionLooksAround)
                {
                    Doubt(request, $"the condition of the target {skipped.TargetName} looks for files or at the clock");
                }
                break;
            case TargetFinishedEventArgs when target is not null:
                request.ReferencesBuilt |= target.Name == "ResolveProjectReferences";
                request.Targets.Pop();
                break;
            case TaskStartedEventArgs started when target is not null:
                target.Task = new TaskCall(started.TaskName);
                break;
            case TaskParameterEventArgs parameter when target is not null:
                AddItems(request, target, parameter);
                break;
            case BuildMessageEventArgs message when target?.Task is { } task && TaskCall.Scalar(message) is var (name, value):
                AddInput(request.Project, target, task, name, [value], message.Timestamp);
                break;
            case TaskFinishedEventArgs when target?.Task is { } task:
                Finish(request, target, task);
                target.Task = null;
                break;
        }
    }

    private void AddItems(Request request, Target target, TaskParameterEventArgs parameter)
    {
        var (project, values, custom) = (request.Project, Specs(parameter.Items), target.Text is not null);
        switch (parameter.Kind)
        {
            case TaskParameterMessageKind.TaskInput when target.Task is { } task:
                AddInput(project, target, task, parameter.ItemType, values, parameter.Timestamp);
                break;
            case TaskParameterMessageKind.SkippedTargetInputs:
                project.Use(values, custom || !KnownSteps.IgnoresContent(target.Name) ? parameter.Timestamp : default, custom);
                if (custom && values.Any(value => Directory.Exists(Paths.Resolve(project.Folder, value))))
                {
                    Doubt(request, $"the target {target.Name} has a folder among its inputs");
                }
                break;
            case TaskParameterMessageKind.SkippedTargetOutputs:
            case TaskParameterMessageKind.AddItem when parameter.ItemType == "FileWrites":
                project.Write(values);
                break;
            case TaskParameterMessageKind.AddItem when parameter.ItemType == "TargetPathWithTargetPlatformMoniker":
                project.Assembly = Paths.Resolve(project.Folder, values.FirstOrDefault()) ?? "";
                break;
            case TaskParameterMessageKind.AddItem or TaskParameterMessageKind.TaskOutput:
                project.Use(values, custom ? parameter.Timestamp : default, custom);
                break;
        }
    }

    private static void AddInput(ProjectRecord project, Target target, TaskCall task, string name, List<string> values, DateTime when)
    {
        var custom = target.Text is not null;
        task.Inputs[name] = values;
        project.SawTaskInput = true;
        project.Use(values, custom || !KnownSteps.IgnoresContent(task.Name) ? when : default, custom);
    }

    private void Finish(Request request, Target target, TaskCall task)
    {
        var project = request.Project;
        if (task.Name == "Copy")
        {
            project.Copy(task);
        }
        else if (task.Name == "WriteLinesToFile")
        {
            project.Write(task.Input("File"));
        }
        if (KnownSteps.UsesOnlyItsParameters(task, inSdk: target.Text is null))
        {
            return;
        }

        LoadedUserCode |= !KnownSteps.IsBuiltIn(task.Name) && !IsInPackage(target.File);
        if (target.Text is { Incremental: true })
        {
            // MSBuild lists a target's inputs only when it skips the target.
            project.Unlisted = target.Name;
        }
        else
        {
            Doubt(request, $"the target {target.Name} runs {task.Name}, and does not say what that reads");
        }
        project.Entangled |= !request.IsBuild || !request.ReferencesBuilt || task.Name == "MSBuild";
    }

    private static void Doubt(Request request, string reason)
    {
        request.Project.Doubt ??= reason;
        request.Project.Entangled |= !request.IsBuild;
    }

    private static bool IsInPackage(string file) =>
        Path.GetDirectoryName(file) is { } folder && (File.Exists(Path.Combine(folder, ".nupkg.metadata")) || IsInPackage(folder));

    private static List<string> Specs(IList? items)
    {
        var specs = new List<string>(items?.Count ?? 0);
        foreach (var item in items ?? Array.Empty<object>())
        {
            specs.Add((item is ITaskItem taskItem ? taskItem.ItemSpec : item?.ToString()) ?? "");
        }
        return specs;
    }
}
