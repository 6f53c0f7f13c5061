using System.Collections.Concurrent;
using Flightdeck.Roslyn.Protocol;

namespace Flightdeck.Roslyn.Testing;

/// <summary>
/// The tests of a project, as it is compiled for one framework. Classes is left out if the client has this Version.
/// </summary>
internal sealed record TestProject(
    string File, string Framework, List<string> Frameworks, bool IsMain, bool IsTest, string Version,
    List<TestClass>? Classes);

/// <param name="Projects">The project files that the client takes for test projects.</param>
/// <param name="Known">The versions that the client has.</param>
/// <param name="Settled">Whether to wait for the loads that the latest changes call for.</param>
internal sealed record TestRequest(string[]? Projects, string[]? Known, bool Settled);

/// <summary>Lists the tests of the solution. A project is looked at again only after a change that can alter its list.</summary>
internal sealed class TestListing
{
    private static readonly string[] FrameworkFiles =
    [
        "xunit.core.dll", "xunit.v3.core.dll", "nunit.framework.dll", "TUnit.Core.dll", "MSTest.TestFramework.dll",
        "Microsoft.VisualStudio.TestPlatform.TestFramework.dll",
    ];

    private readonly ConcurrentDictionary<ProjectId, Listed> listed = new();

    private sealed record Listed((VersionStamp, VersionStamp) Stamp, bool LookedOutside, string Version, List<TestClass> Classes);

    public async Task<List<TestProject>> Of(Snapshot snapshot, TestRequest request, CancellationToken cancel)
    {
        foreach (var gone in listed.Keys.Where(id => !snapshot.Solution.ContainsProject(id)))
        {
            listed.TryRemove(gone, out _);
        }
        List<TestProject> projects = [];
        foreach (var project in snapshot.Solution.Projects)
        {
            if (snapshot.Plans.GetValueOrDefault(project.Id)?.Description is not { IsFileBased: false } description)
            {
                continue;
            }
            if (description.Kind == "test" || request.Projects?.Contains(description.File, Paths.Comparer) == true
                || project.MetadataReferences.Any(reference => FrameworkFiles.Contains(Path.GetFileName(reference.Display))))
            {
                var found = await Of(snapshot, project, cancel);
                projects.Add(new(
                    description.File, description.One("framework"), [.. description.Frameworks],
                    description.OtherFramework == "", description.Is("test"), found.Version,
                    request.Known?.Contains(found.Version) == true ? null : found.Classes));
            }
        }
        return projects;
    }

    private async Task<Listed> Of(Snapshot snapshot, Project project, CancellationToken cancel)
    {
        if (listed.TryGetValue(project.Id, out var old) && old.Stamp == await StampOf(project, old.LookedOutside, cancel))
        {
            return old;
        }
        var finder = new TestClasses(snapshot, (await project.GetCompilationAsync(cancel))!, cancel);
        var classes = finder.Find();
        return listed[project.Id] = new(
            await StampOf(project, finder.LookedOutside, cancel), finder.LookedOutside, Digest.Of([Json.Write(classes)]), classes);
    }

    /// <summary>An edit inside a method of another project matters only if it can move the lines of a test.</summary>
    private static async Task<(VersionStamp, VersionStamp)> StampOf(Project project, bool outside, CancellationToken cancel) =>
    (
        await project.GetDependentSemanticVersionAsync(cancel),
        outside
            ? await project.GetDependentVersionAsync(cancel)
            : project.Version.GetNewerVersion(await project.GetLatestDocumentVersionAsync(cancel))
    );
}
