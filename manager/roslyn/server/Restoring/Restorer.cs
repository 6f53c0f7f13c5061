using Flightdeck.Roslyn.Loading;

namespace Flightdeck.Roslyn.Restoring;

/// <summary>
/// The state of a project's packages. If a restore has not ended, Unfinished says why. The state has to be checked again
/// when one of the watched paths changes.
/// </summary>
internal sealed record RestoreState(List<RestoreMessage> Messages, bool IsSound, string Unfinished, List<string> Watched);

/// <summary>
/// Restores the projects that need it, and tries again when a failure's cause may be gone. Only the loader calls it, one
/// call at a time. It asks for another load when a restore ends late, or when it is time for another try.
/// </summary>
internal sealed class Restorer(Sdk sdk, string root, string cacheFolder, Action loadAgain)
{
    // A server that failed is asked again after a wait, which doubles each time up to a limit.
    private static readonly TimeSpan FirstWait = TimeSpan.FromSeconds(5);
    private static readonly TimeSpan LongestWait = TimeSpan.FromMinutes(5);

    private readonly Dictionary<string, Attempt> attempts = new(Paths.Comparer);
    private readonly Timer retry = new(_ => loadAgain());
    private (RestoreRun Run, List<Need> Needs)? running;
    private TimeSpan wait = FirstWait;

    // How long a silent feed is waited for. It doubles each time, so that a feed that is only slow gets through.
    private TimeSpan patience = TimeSpan.FromSeconds(30);

    private sealed record Need(Description Project, string Inputs);

    /// <summary>A restore that has ended. Errors is null if it was given up, and Feeds is null if it succeeded.</summary>
    private sealed record Attempt(string Inputs, string Outcome, List<BuildError>? Errors, Feeds? Feeds, string FeedStamp)
    {
        public long RetryAt { get; init; } = long.MaxValue;
    }

    /// <summary>
    /// Restores the projects that need it, and returns when the restore has ended or is overdue. If hurry is set and each
    /// of those projects still has a current description and its package files, it puts the restore off and returns true.
    /// </summary>
    public async Task<bool> Restore(ProjectSet projects, DescriptionCache cache, bool hurry, Action<string> report)
    {
        Collect();
        var due = projects.Main.Select(project => NeedOf(project, projects, cache)).OfType<Need>().ToList();
        if (due.Count == 0
            || (running is { Needs: var covered } && due.All(need => covered.Exists(other => Same(need, other)))))
        {
            return false;
        }
        if (hurry && due.All(need => cache.IsCurrent(need.Project) && new RestoreRecord(need.Project).LostFiles == 0))
        {
            return true;
        }
        if (running is { Run: var outdated })
        {
            outdated.Stop();
            await outdated.Errors;
        }
        report($"Restoring {Loader.Count([.. due.Select(need => need.Project)])}");
        var run = new RestoreRun(new(sdk, root, cacheFolder), due.ConvertAll(need => need.Project), patience);
        running = (run, due);
        if (await Task.WhenAny(run.Errors, run.Overdue) == run.Overdue)
        {
            _ = run.Errors.ContinueWith(_ => loadAgain(), TaskScheduler.Default);
        }
        Collect();
        return false;
    }

    public RestoreState StateOf(Description project)
    {
        var record = new RestoreRecord(project);
        var attempt = attempts.GetValueOrDefault(project.File) is { } last && last.Outcome == record.Stamp ? last : null;
        List<string> watched = [record.Path, .. record.PackageFiles, .. attempt?.Feeds?.LocalPaths ?? []];
        var run = running?.Needs.Exists(need => need.Project.File == project.File) == true ? running?.Run : null;
        if (run is not null || attempt is { Errors: null })
        {
            var servers = string.Join(" or ", Feeds.Of(project).Servers);
            var unfinished = servers == "" ? "The restore did not finish"
                : run is { IsWaitingForFeed: false } ? $"The restore from {servers} is taking long"
                : $"The restore has had no answer from {servers}";
            return new([], record.IsSound, unfinished, watched);
        }
        // NuGet does not record an error that stopped it before it had a graph of packages, such as a bad nuget.config.
        var unrecorded = (attempt?.Errors ?? []).Where(error => !record.Messages.Exists(message => message.IsError))
            .Select(error => new RestoreMessage(error.Code, true, error.Message, ""));
        return new([.. record.Messages, .. unrecorded], record.IsSound, "", watched);
    }

    private static bool Same(Need one, Need other) => one.Project.File == other.Project.File && one.Inputs == other.Inputs;

    private Need? NeedOf(Description project, ProjectSet projects, DescriptionCache cache)
    {
        // A project's packages also come from the projects that it refers to.
        var family = projects.Closure(project, each => each.Prerequisites).Append(project).ToList();
        var imports = family.SelectMany(each => each.All("import")).Except(cache.SharedFiles).Order().ToList();
        var files = family.Select(each => each.File).Order().ToList();
        var inputs = Digest.Of([cache.SharedStamp, .. imports.Select(Stamps.Of), .. files.Select(Stamps.OfProject)]);
        var record = new RestoreRecord(project);
        if (attempts.TryGetValue(project.File, out var last) && last.Inputs == inputs && last.Outcome == record.Stamp)
        {
            var mayPass = Environment.TickCount64 >= last.RetryAt || (last.Feeds?.Stamp() ?? "") != last.FeedStamp;
            return mayPass ? new(project, inputs) : null;
        }
        // A restore that finds nothing to do writes nothing, so a note of our own says that the inputs were checked.
        var restored = File.GetLastWriteTimeUtc(record.Path);
        var isCurrent = record.IsSound && (File.Exists(NoteOf(project, inputs))
            || files.Concat(imports).Concat(cache.SharedFiles).All(file => File.GetLastWriteTimeUtc(file) < restored));
        return isCurrent && last?.Feeds is null ? null : new(project, inputs);
    }

    /// <summary>Takes note of the running restore, if it has ended.</summary>
    private void Collect()
    {
        if (running is not ({ Errors.IsCompleted: true } run, var needs))
        {
            return;
        }
        running = null;
        var errors = run.Errors.Result;
        needs.ForEach(need => attempts[need.Project.File] = Conclude(need, errors));
        patience = errors is null ? patience * 2 : patience;
        if (attempts.Values.Any(attempt => attempt.RetryAt != long.MaxValue))
        {
            retry.Change(wait, Timeout.InfiniteTimeSpan);
            wait = wait * 2 < LongestWait ? wait * 2 : LongestWait;
        }
        else
        {
            wait = FirstWait;
        }
    }

    private Attempt Conclude(Need need, List<BuildError>? all)
    {
        var errors = all is null ? null : BuildError.Of(need.Project.File, all);
        var outcome = new RestoreRecord(need.Project).Stamp;
        if (errors is [])
        {
            var note = NoteOf(need.Project, need.Inputs);
            var folder = Directory.CreateDirectory(Path.GetDirectoryName(note)!);
            Array.ForEach(folder.GetFiles(), old => old.Delete());
            File.WriteAllText(note, "");
            return new(need.Inputs, outcome, errors, null, "");
        }
        var feeds = Feeds.Of(need.Project);
        var attempt = new Attempt(need.Inputs, outcome, errors, feeds, feeds.Stamp());
        var mayPass = errors is null || (feeds.Servers.Count > 0 && errors.Exists(RestoreFaults.DependsOnFeed));
        return mayPass ? attempt with { RetryAt = Environment.TickCount64 + (long)wait.TotalMilliseconds } : attempt;
    }

    private string NoteOf(Description project, string inputs) =>
        Path.Combine(cacheFolder, "restored", Digest.Of([project.File]), inputs);
}
