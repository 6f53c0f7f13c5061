using Flightdeck.Roslyn.Live;

namespace Flightdeck.Roslyn.Reloading;

/// <summary>Makes the chain of deltas for some of a program's modules.</summary>
internal sealed class EditSession
{
    private readonly ProgramSource source;
    private readonly DeltaCompiler compiler;
    private Solution applied;
    private Solution? pending;

    private EditSession(ProgramSource source, string[] capabilities)
    {
        (this.source, applied) = (source, source.Built);
        compiler = new(capabilities, file => source.Built.GetDocumentIdsWithFilePath(file)
            .Where(id => source.Modules.ContainsKey(id.ProjectId)).Select(source.Built.GetDocument).OfType<Document>()
            .Select(document => DocumentEdits.TextOf(document).ToString()).FirstOrDefault());
    }

    public static async Task<EditSession> Start(ProgramSource source, string[] capabilities)
    {
        var session = new EditSession(source, capabilities);
        await session.compiler.Start(source.Built);
        return session;
    }

    /// <summary>Adds to the edit what brings the modules up to date with a snapshot.</summary>
    public async Task Compile(Snapshot live, EditRequest request, Edit edit, CancellationToken cancel)
    {
        pending = null;
        var edited = source.Update(applied, live, edit);
        if (edited == applied || edit.Blocked.Count > 0)
        {
            return;
        }
        edit.Blocked.AddRange(await new EditErrors(applied, edited, source.Modules.ContainsKey).Find(edit, request.Trial, cancel));
        if (edit.Blocked.Count > 0)
        {
            return;
        }
        var (updates, diagnostics) = await compiler.Emit(edited, request.Statements, cancel);
        foreach (var diagnostic in diagnostics.Where(found => found.Severity >= DiagnosticSeverity.Warning))
        {
            // Roslyn's own faults, from ENC1001 on, are warnings that mean that it has passed over a file.
            var blocks = diagnostic.Severity == DiagnosticSeverity.Error || diagnostic.Id.StartsWith("ENC1", StringComparison.Ordinal);
            var list = blocks ? edit.Blocked : diagnostic.Id.StartsWith("ENC", StringComparison.Ordinal) ? edit.Warnings : [];
            list.Add(Obstacle.Of(diagnostic, edit.Files.FirstOrDefault()?.File ?? ""));
        }
        // A library's update comes before the updates of the projects that may call its new members.
        var order = edited.GetProjectDependencyGraph().GetTopologicallySortedProjects(cancel)
            .Select(source.Modules.GetValueOrDefault).OfType<BuiltModule>();
        edit.Updates.AddRange(
            from module in order
            from update in updates
            where module.Id.Equals(update["Module"].Value)
            select DeltaCompiler.Translate(update, module.Size));
        pending = edited;
    }

    public async Task Commit()
    {
        if (pending is not null)
        {
            (applied, pending) = (pending, null);
            await compiler.Commit();
        }
    }

    /// <summary>
    /// Compiles a made-up edit in each project and throws it away, so that the first real edit finds the projects compiled.
    /// A spare session then commits two such edits, which warms the rest of the way.
    /// </summary>
    public async Task Rehearse(Snapshot live, EditRequest request, Func<Func<CancellationToken, Task<bool>>, Task> giveWay)
    {
        var spare = await Start(source, request.Capabilities);
        var first = source.Modules.Keys.Take(1);
        try
        {
            foreach (var (session, id) in source.Modules.Keys.Select(id => (this, id)).Concat(first.Concat(first).Select(id => (spare, id))))
            {
                await giveWay(async cancel =>
                {
                    if (await WithEmptyStatement(session.applied.GetProject(id)!, cancel) is { } edited)
                    {
                        var edit = new Edit();
                        await session.Compile(live with { Solution = edited }, request, edit, cancel);
                        Protocol.Json.Write(edit);
                    }
                    return true;
                });
                await spare.Commit();
            }
        }
        finally
        {
            await spare.End();
        }
    }

    public Task End() => compiler.End();

    private static async Task<Solution?> WithEmptyStatement(Project project, CancellationToken cancel)
    {
        foreach (var document in project.Documents)
        {
            var statement = (await document.GetSyntaxRootAsync(cancel))!.DescendantNodes().OfType<StatementSyntax>()
                .FirstOrDefault(found => found.Parent is BlockSyntax or GlobalStatementSyntax);
            if (statement is not null)
            {
                var text = DocumentEdits.TextOf(document).Replace(statement.SpanStart, 0, ";");
                return project.Solution.WithDocumentText(document.Id, text);
            }
        }
        return null;
    }
}
