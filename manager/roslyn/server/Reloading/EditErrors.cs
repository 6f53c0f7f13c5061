namespace Flightdeck.Roslyn.Reloading;

/// <summary>
/// Finds the errors of an edit that Roslyn would miss. Roslyn compiles only the members that have changed, but a changed
/// declaration can break any code that uses it.
/// </summary>
internal sealed class EditErrors(Solution applied, Solution edited, Func<ProjectId, bool> isInProgram)
{
    private readonly List<Diagnostic> found = [];

    /// <summary>The projects that see a changed declaration.</summary>
    private readonly HashSet<ProjectId> suspects = [];

    /// <summary>The files whose declarations have changed.</summary>
    private readonly HashSet<SyntaxTree> trees = [];

    /// <summary>The names of the new declarations. It is null once a declaration has changed in any other way.</summary>
    private List<string>? added = [];

    /// <summary>It also lists the changed members in the edit. With syntaxOnly, it leaves the rest to the editor's own checks.</summary>
    public async Task<List<Obstacle>> Find(Edit edit, bool syntaxOnly, CancellationToken cancel)
    {
        // A project that only uses a changed one is left out, because its generators would run again.
        foreach (var change in edited.GetChanges(applied).GetProjectChanges().Where(HasOwnChanges))
        {
            var (before, after) = (await Trees(change.OldProject, cancel), await Trees(change.NewProject, cancel));
            foreach (var file in before.Keys.Union(after.Keys))
            {
                Compare(change.ProjectId, before.GetValueOrDefault(file), after.GetValueOrDefault(file), edit, cancel);
            }
        }
        found.RemoveAll(diagnostic => diagnostic.Severity != DiagnosticSeverity.Error);
        foreach (var id in found.Count > 0 || syntaxOnly ? [] : suspects.Where(isInProgram))
        {
            var diagnostics = await Check(edited.GetProject(id)!, cancel);
            found.AddRange(diagnostics.Where(diagnostic => diagnostic.DefaultSeverity == DiagnosticSeverity.Error));
        }
        return found.ConvertAll(diagnostic => Obstacle.Of(diagnostic, edit.Files.FirstOrDefault()?.File ?? ""));
    }

    private static bool HasOwnChanges(ProjectChanges change) =>
        change.GetChangedDocuments().Concat(change.GetAddedDocuments()).Concat(change.GetRemovedDocuments())
            .Concat(change.GetChangedAdditionalDocuments()).Concat(change.GetAddedAdditionalDocuments())
            .Concat(change.GetRemovedAdditionalDocuments()).Concat(change.GetChangedAnalyzerConfigDocuments()).Any();

    private static async Task<Dictionary<string, SyntaxTree>> Trees(Project project, CancellationToken cancel) =>
        (await project.GetCompilationAsync(cancel))!.SyntaxTrees.DistinctBy(tree => tree.FilePath).ToDictionary(tree => tree.FilePath);

    private void Compare(ProjectId project, SyntaxTree? old, SyntaxTree? now, Edit edit, CancellationToken cancel)
    {
        if (old == now || (old is not null && now is not null && old.GetText(cancel).ContentEquals(now.GetText(cancel))))
        {
            return;
        }
        found.AddRange(now?.GetDiagnostics(cancel) ?? []);
        edit.Members.AddRange(ChangedMembers.Between(old?.GetRoot(cancel), now?.GetRoot(cancel)));
        if (old is null || now is null || !old.IsEquivalentTo(now, topLevel: true))
        {
            suspects.UnionWith([project, .. edited.GetProjectDependencyGraph().GetProjectsThatTransitivelyDependOnThisProject(project)]);
            trees.UnionWith(now is null ? [] : [now]);
            var names = now is null ? null : ChangedMembers.OnlyAdded(old?.GetRoot(cancel), now.GetRoot(cancel));
            added = added is null || names is null ? null : [.. added, .. names];
        }
    }

    /// <summary>A new declaration can break only the files that have its name.</summary>
    private async Task<IEnumerable<Diagnostic>> Check(Project project, CancellationToken cancel)
    {
        bool Mentions(SourceText text) => added!.Exists(text.ToString().Contains);
        if (added is not null && !project.Documents.Any(document =>
            trees.Any(tree => tree.FilePath == document.FilePath) || Mentions(Live.DocumentEdits.TextOf(document)))
            && !project.AdditionalDocuments.Any())
        {
            return [];
        }
        var compilation = (await project.GetCompilationAsync(cancel))!;
        return added is null
            ? compilation.GetDiagnostics(cancel)
            : compilation.SyntaxTrees.Where(tree => trees.Contains(tree) || Mentions(tree.GetText(cancel)))
                .SelectMany(tree => compilation.GetSemanticModel(tree).GetDiagnostics(cancellationToken: cancel));
    }
}
