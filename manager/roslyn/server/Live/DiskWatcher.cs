using System.Diagnostics;
using Flightdeck.Roslyn.Loading;

namespace Flightdeck.Roslyn.Live;

/// <summary>
/// Collects the paths that change under some watched folders, and among some polled paths that may lie anywhere. A
/// changed folder stands for everything in it.
/// </summary>
internal sealed class DiskWatcher(Action changed)
{
    private static readonly TimeSpan PollInterval = TimeSpan.FromSeconds(2);

    // A large folder is polled less often, so that polling takes about a fiftieth of a core.
    private const int RestPerPoll = 50;
    private static readonly TimeSpan LongestPause = TimeSpan.FromSeconds(20);

    // A file's time comes from a coarser clock than ours.
    private static readonly TimeSpan ClockTick = TimeSpan.FromMilliseconds(20);

    private readonly List<IDisposable> sources = [];
    private readonly List<string> folders = [];
    private readonly HashSet<string> paths = new(Paths.Comparer);
    private readonly Dictionary<string, string> followed = new(Paths.Comparer);
    private DateTime looked = DateTime.UtcNow;
    private Task? following;

    /// <summary>Whether a path is, or lies in, a watched folder.</summary>
    public bool Covers(string path) => folders.Exists(folder => folder == path || Paths.IsUnder(folder, path));

    public void Watch(string folder)
    {
        folders.Add(folder);
        // A whole folder is polled only when the system has no watches left.
        var polling = new Lazy<Task>(() => Task.Run(() => Poll(() => [folder])));
        if (OperatingSystem.IsLinux())
        {
            var watches = new FolderWatches(folder, Note, () => _ = polling.Value);
            _ = Task.Run(() => Poll(() => watches.Unwatched));
            return;
        }
        try
        {
            var watcher = new FileSystemWatcher(folder) { IncludeSubdirectories = true };
            sources.Add(watcher);
            watcher.Changed += (_, e) => Note(Directory.Exists(e.FullPath) ? [] : [e.FullPath]);
            watcher.Created += (_, e) => Note([e.FullPath]);
            watcher.Deleted += (_, e) => Note([e.FullPath]);
            watcher.Renamed += (_, e) => Note([e.OldFullPath, e.FullPath]);
            watcher.Error += (_, e) =>
            {
                Note([folder]);
                if (e.GetException() is IOException)
                {
                    _ = polling.Value;
                }
            };
            watcher.EnableRaisingEvents = true;
        }
        catch (Exception e) when (e is IOException or ArgumentException)
        {
            _ = polling.Value;
        }
    }

    /// <summary>
    /// Sets the files, folders and wildcards that are polled. They include what no watcher sees: the package cache,
    /// folder feeds, and the files in a folder that was moved or deleted as a whole.
    /// </summary>
    public void Follow(IEnumerable<string> wanted)
    {
        lock (followed)
        {
            // A path that was followed already keeps its stamp, so that a change during a load is not lost.
            var stamps = wanted.Distinct(Paths.Comparer)
                .ToDictionary(path => path, path => followed.GetValueOrDefault(path) ?? Stamps.Of(path));
            followed.Clear();
            foreach (var (path, stamp) in stamps)
            {
                followed[path] = stamp;
            }
        }
        following ??= Task.Run(async () =>
        {
            while (true)
            {
                await Task.Delay(PollInterval);
                // Listing a folder costs too much to repeat where a watcher reports new files anyway.
                LookAtFollowed(path => !Wildcard.Is(path) || !Covers(path));
            }
        });
    }

    /// <summary>
    /// Finds the changes that have not been reported yet. The argument lists the files that the folders are known to have held.
    /// </summary>
    public void Look(IEnumerable<string> listed)
    {
        var since = looked - ClockTick;
        looked = DateTime.UtcNow;
        var present = folders.SelectMany(FileListing.Scan).ToHashSet(Paths.Comparer);
        var written = present.Where(FileListing.IsSource)
            .Where(file => File.GetLastWriteTimeUtc(file) is var time && time > since && time <= looked)
            .ToList();
        present.SymmetricExceptWith(listed);
        Note([.. written, .. present]);
        LookAtFollowed(_ => true);
    }

    public string[] Take()
    {
        string[] taken;
        lock (paths)
        {
            taken = [.. paths];
            paths.Clear();
        }
        // The stamps are updated so that polling does not report the same change again. The lock is taken inside the
        // loop, so that a request with no changes to take does not wait for a poll.
        foreach (var path in taken)
        {
            lock (followed)
            {
                if (followed.ContainsKey(path))
                {
                    followed[path] = Stamps.Of(path);
                }
            }
        }
        return taken;
    }

    private void LookAtFollowed(Func<string, bool> chosen)
    {
        lock (followed)
        {
            var moved = followed.Keys.Where(chosen).Select(path => (Path: path, Stamp: Stamps.Of(path)))
                .Where(now => now.Stamp != followed[now.Path])
                .ToList();
            moved.ForEach(now => followed[now.Path] = now.Stamp);
            Note(moved.ConvertAll(now => now.Path));
        }
    }

    public void Note(IReadOnlyCollection<string> changes)
    {
        lock (paths)
        {
            paths.UnionWith(changes);
        }
        if (changes.Count > 0)
        {
            changed();
        }
    }

    private async Task Poll(Func<IEnumerable<string>> tops)
    {
        HashSet<(string File, DateTime)> List() =>
            [.. tops().SelectMany(FileListing.Scan).Select(file => (file, File.GetLastWriteTimeUtc(file)))];
        var pause = PollInterval;
        for (var before = List(); ;)
        {
            await Task.Delay(pause);
            var began = Stopwatch.GetTimestamp();
            var now = List();
            pause = TimeSpan.FromTicks(Math.Clamp(Stopwatch.GetElapsedTime(began).Ticks * RestPerPoll, PollInterval.Ticks, LongestPause.Ticks));
            before.SymmetricExceptWith(now);
            Note([.. before.Select(entry => entry.File)]);
            before = now;
        }
    }
}
