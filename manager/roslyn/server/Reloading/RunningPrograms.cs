using System.Collections.Concurrent;
using Flightdeck.Roslyn.Live;
using Flightdeck.Roslyn.Loading;
using Flightdeck.Roslyn.Protocol;

namespace Flightdeck.Roslyn.Reloading;

/// <summary>The programs that take edits. The client sends one request at a time for each program.</summary>
internal sealed class RunningPrograms(Sdk sdk)
{
    private readonly ConcurrentDictionary<string, RunningProgram> programs = new();

    /// <summary>Does ahead of time what would slow the first edit.</summary>
    public Task<Edit> Prepare(Session session, EditRequest request, CancellationToken cancel) =>
        With(session, request, cancel, async (program, _) =>
        {
            foreach (var edits in program.Sessions)
            {
                var live = await session.Ask(snapshot => Task.FromResult(session.Live.Saved(snapshot)), cancel);
                await edits.Rehearse((Snapshot)live, request, work => session.RightOfWay.GiveWay(work, cancel));
            }
        });

    public Task<Edit> Compile(Session session, EditRequest request, CancellationToken cancel) =>
        With(session, request, cancel, async (program, edit) =>
        {
            await session.Ask(async snapshot =>
            {
                foreach (var edits in program.Sessions)
                {
                    await edits.Compile(request.Trial ? snapshot : session.Live.Saved(snapshot), request, edit, cancel);
                }
                return edit;
            }, cancel);
            if (request.Trial || edit.Blocked.Count > 0)
            {
                edit.Updates.Clear();
            }
        });

    /// <summary>Notes that the program has taken the edit that was compiled last.</summary>
    public async Task Commit(string program)
    {
        foreach (var edits in programs.GetValueOrDefault(program)?.Sessions ?? [])
        {
            await edits.Commit();
        }
    }

    public async Task End(string program)
    {
        foreach (var edits in programs.TryRemove(program, out var ended) ? ended.Sessions : [])
        {
            await edits.End();
        }
    }

    private async Task<Edit> With(
        Session session, EditRequest request, CancellationToken cancel, Func<RunningProgram, Edit, Task> work)
    {
        if (request.Edited && !programs.ContainsKey(request.Program))
        {
            throw new RefusalException("the analysis has restarted since the last edit, and no longer knows the program's code");
        }
        if (session.Variant.Configuration is not ("" or "Debug") and var shown)
        {
            throw new RefusalException($"hot reload is unavailable while the editor shows the configuration {shown}");
        }
        var program = programs.GetOrAdd(request.Program, _ => new());
        // A cancelled request may still be running.
        await program.Turn.WaitAsync(cancel);
        try
        {
            session.Live.NoteWritten(request.Written);
            await session.Loaded(cancel);
            var edit = new Edit();
            // A module that the program has loaded by itself, as a plug-in, gets a session when it is first heard of.
            var unseen = request.Assemblies.Where(file => !program.Assemblies.Contains(file)).ToList();
            if (unseen.Count > 0)
            {
                var saved = session.Live.Saved(await session.Live.Current(cancel));
                var modules = unseen.Select(BuiltModule.Open).OfType<BuiltModule>().DistinctBy(module => module.Id)
                    .Where(module => !program.Modules.Contains(module.Id)).ToList();
                var source = new ProgramSource(saved, request, modules);
                // The files may have been written since the client looked, and then its next request brings their originals.
                edit.Blocked.AddRange(source.Unknown.Select(file => Obstacle.In(file, "The program was built from other text than this file has.")));
                if (edit.Blocked.Count > 0)
                {
                    return edit;
                }
                program.Sessions.Add(await EditSession.Start(source, request.Capabilities));
                program.Assemblies.UnionWith(unseen);
                program.Modules.UnionWith(modules.Select(module => module.Id));
            }
            await work(program, edit);
            return edit;
        }
        catch (Exception e) when (DeltaCompiler.IsUnknownSdk(e))
        {
            programs.TryRemove(request.Program, out _);
            throw new RefusalException($"hot reload is unavailable with .NET SDK {sdk.Version}, which Flightdeck does not know ({e.Message})");
        }
        finally
        {
            program.Turn.Release();
        }
    }

    private sealed class RunningProgram
    {
        public SemaphoreSlim Turn { get; } = new(1);

        public HashSet<string> Assemblies { get; } = [];

        public HashSet<Guid> Modules { get; } = [];

        public List<EditSession> Sessions { get; } = [];
    }
}
