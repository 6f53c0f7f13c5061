using System.Runtime.InteropServices;
using System.Text;
using Flightdeck.Roslyn.Loading;

namespace Flightdeck.Roslyn.Live;

/// <summary>
/// Watches a tree on Linux, where each folder takes one of the user's limited watches. FileSystemWatcher can leave no
/// folder out, so this class asks inotify itself, and spends nothing on the folders that git ignores.
/// </summary>
internal sealed class FolderWatches
{
    private const int BufferSize = 64 << 10;

    private readonly string root;
    private readonly Action<IReadOnlyCollection<string>> note;
    private readonly Action starved;
    private readonly int queue = Inotify.Open(Inotify.CloseOnExec);
    private readonly Dictionary<int, string> folders = [];
    private volatile HashSet<string> ignored = [];

    /// <summary>Returns once the watches are in place. It calls starved if the system has too few of them.</summary>
    public FolderWatches(string root, Action<IReadOnlyCollection<string>> note, Action starved)
    {
        (this.root, this.note, this.starved) = (root, note, starved);
        if (queue < 0)
        {
            starved();
            return;
        }
        Add([root]);
        new Thread(Read) { IsBackground = true, Name = "folder watches" }.Start();
    }

    /// <summary>The folders that are not watched, although the compiler may be given files from them.</summary>
    public IEnumerable<string> Unwatched => ignored.Where(folder =>
        !Path.GetRelativePath(root, folder).Split('/').Any(name => FileListing.IsIgnored(name)));

    private void Add(List<string> tops)
    {
        tops.RemoveAll(IsLeftOut);
        if (tops.Count == 0)
        {
            return;
        }
        ignored = IgnoredFolders();
        var options = new EnumerationOptions { AttributesToSkip = FileAttributes.ReparsePoint };
        for (Stack<string> waiting = new(tops); waiting.TryPop(out var folder);)
        {
            if (IsLeftOut(folder))
            {
                continue;
            }
            var watch = Inotify.Add(queue, folder, Inotify.Changes | Inotify.OnlyFolder);
            if (watch < 0 && Marshal.GetLastPInvokeError() == Inotify.NoSpace)
            {
                starved();
                return;
            }
            if (watch >= 0)
            {
                folders[watch] = folder;
                Subfolders(folder, options).ForEach(waiting.Push);
            }
        }
    }

    private bool IsLeftOut(string folder) =>
        folder != root && (Path.GetFileName(folder) is ".git" or "node_modules" || ignored.Contains(folder));

    private static List<string> Subfolders(string folder, EnumerationOptions options)
    {
        try
        {
            return [.. Directory.EnumerateDirectories(folder, "*", options)];
        }
        catch (IOException)
        {
            return []; // It has gone again.
        }
    }

    private HashSet<string> IgnoredFolders()
    {
        string[] arguments =
            ["-c", "core.fsmonitor=false", "--no-optional-locks", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        try
        {
            using var git = new Command(new("git", arguments) { WorkingDirectory = root, StandardOutputEncoding = Encoding.UTF8 });
            var (succeeded, output) = git.Finish(CancellationToken.None).GetAwaiter().GetResult();
            return succeeded
                ? [.. output.Split('\0').Where(name => name.EndsWith('/') && name != "./").Select(name => Path.Join(root, name[..^1]))]
                : [];
        }
        catch (System.ComponentModel.Win32Exception)
        {
            return []; // Git is not installed.
        }
    }

    private void Read()
    {
        var buffer = new byte[BufferSize];
        while (true)
        {
            var length = (int)Inotify.Read(queue, buffer, buffer.Length);
            if (length < 0 && Marshal.GetLastPInvokeError() != Inotify.Interrupted)
            {
                starved();
                return;
            }
            List<string> changed = [], added = [];
            for (var at = 0; at < length;)
            {
                var header = MemoryMarshal.Read<Inotify.Event>(buffer.AsSpan(at));
                var name = Encoding.UTF8.GetString(buffer, at + Inotify.Event.Size, header.NameLength).TrimEnd('\0');
                Take(header, name, changed, added);
                at += Inotify.Event.Size + header.NameLength;
            }
            // A new folder is reported after it is watched, so that a file written in between is found in it.
            Add(added);
            note(changed);
        }
    }

    private void Take(Inotify.Event happened, string name, List<string> changed, List<string> added)
    {
        if (happened.Has(Inotify.Overflow))
        {
            changed.Add(root);
            added.Add(root);
        }
        else if (happened.Has(Inotify.Removed))
        {
            folders.Remove(happened.Watch);
        }
        else if (name != "" && folders.TryGetValue(happened.Watch, out var folder))
        {
            var (path, isFolder) = (Path.Join(folder, name), happened.Has(Inotify.IsFolder));
            if (isFolder && happened.Has(Inotify.MovedFrom))
            {
                foreach (var (watch, _) in folders.Where(each => each.Value == path || Paths.IsUnder(path, each.Value)).ToList())
                {
                    folders.Remove(watch);
                    _ = Inotify.Remove(queue, watch);
                }
            }
            if (isFolder && happened.Has(Inotify.Created | Inotify.MovedTo))
            {
                added.Add(path);
            }
            if (!isFolder || !happened.Has(Inotify.Attributes))
            {
                changed.Add(path);
            }
        }
    }
}
