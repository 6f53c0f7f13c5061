using Flightdeck.Roslyn.Loading;

namespace Flightdeck.Roslyn.Live;

/// <summary>Collects the paths that change under some folders. A folder stands for everything in it.</summary>
internal sealed class DiskWatcher(Action changed)
{
    // Only for when the system has no watches left.
    private static readonly TimeSpan PollInterval = TimeSpan.FromSeconds(2);

    private readonly List<IDisposable> sources = [];
    private readonly HashSet<string> paths = new(Paths.Comparer);

    public void Watch(string folder)
    {
        var polling = new Lazy<Task>(() => Task.Run(() => Poll(folder)));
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

    public string[] Take()
    {
        lock (paths)
        {
            string[] taken = [.. paths];
            paths.Clear();
            return taken;
        }
    }

    private void Note(IReadOnlyCollection<string> changes)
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

    private async Task Poll(string folder)
    {
        HashSet<(string File, DateTime)> Look() =>
            [.. FileListing.Scan(folder).Select(file => (file, File.GetLastWriteTimeUtc(file)))];
        for (var before = Look(); ;)
        {
            await Task.Delay(PollInterval);
            var now = Look();
            before.SymmetricExceptWith(now);
            Note([.. before.Select(entry => entry.File)]);
            before = now;
        }
    }
}
