namespace Flightdeck.BuildHost;

/// <summary>A file that a project's build named.</summary>
internal sealed class FileUse(string path)
{
    public string Path { get; } = path;

    /// <summary>Whether the file existed when the build first named it.</summary>
    public bool Existed { get; } = File.Exists(path);

    public bool Written { get; set; }

    public bool Linked { get; set; }

    /// <summary>Whether the file counts as an input even while it does not exist.</summary>
    public bool Awaited { get; set; }

    /// <summary>When the file was last given to a step that may depend on its content. Copying does not count.</summary>
    public DateTime LastRead { get; set; }
}

internal sealed record FileCopy(string From, string To);

/// <summary>What one project's targets and tasks used in a build.</summary>
internal sealed class ProjectRecord(string file, Sdk sdk)
{
    private readonly Dictionary<string, FileUse?> _byText = [];
    private readonly Dictionary<string, FileUse> _byPath = [];

    public string File { get; } = file;

    public string Folder { get; } = Path.GetDirectoryName(file)!;

    public int Order { get; set; } = int.MaxValue;

    /// <summary>The sets of global properties with which the project was built.</summary>
    public Dictionary<string, IDictionary<string, string>> Builds { get; } = [];

    public string Assembly { get; set; } = "";

    public string? Doubt { get; set; }

    public bool SawTaskInput { get; set; }

    /// <summary>The reason for doubt if this MSBuild does not report the parameters of its tasks, or else null.</summary>
    public string? MissingEvents => Builds.Count > 0 && !SawTaskInput ? "MSBuild does not say what its tasks are given" : null;

    public string? Unlisted { get; set; }

    public bool Entangled { get; set; }

    public HashSet<FileCopy> Copies { get; } = [];

    /// <summary>
    /// The files that the build used. Any text that a step was given may be a path, so the texts that name no file are
    /// left out, unless they are awaited.
    /// </summary>
    public IEnumerable<FileUse> Uses =>
        _byPath.Values.Where(use => use.Existed || use.Awaited || System.IO.File.Exists(use.Path));

    public void Use(List<string> texts, DateTime read, bool awaited)
    {
        foreach (var text in texts)
        {
            if (Find(text) is { } use)
            {
                use.Awaited |= awaited;
                use.LastRead = read > use.LastRead ? read : use.LastRead;
            }
        }
    }

    public void Write(List<string> texts)
    {
        foreach (var use in texts.Select(Find).OfType<FileUse>())
        {
            use.Written = true;
        }
    }

    public void Copy(TaskCall task)
    {
        var (sources, destinations) = (task.Input("SourceFiles"), task.Input("DestinationFiles"));
        if (task.Input("DestinationFolder") is [var folder])
        {
            destinations = sources.ConvertAll(source => Path.Combine(folder, Path.GetFileName(source.Replace('\\', '/'))));
        }
        Write(destinations);
        for (var i = 0; i < Math.Min(sources.Count, destinations.Count); i++)
        {
            if (Find(sources[i]) is { } from && Find(destinations[i]) is { } to)
            {
                Copies.Add(new FileCopy(from.Path, to.Path));
            }
        }
    }

    private FileUse? Find(string text)
    {
        if (_byText.TryGetValue(text, out var use))
        {
            return use;
        }
        if (!sdk.Owns(text) && Paths.Resolve(Folder, text) is { } path && !sdk.Owns(path) && !_byPath.TryGetValue(path, out use))
        {
            _byPath[path] = use = new FileUse(path);
            if (path.EndsWith(".resx", StringComparison.OrdinalIgnoreCase))
            {
                foreach (var linked in ResourceLinks.Of(path).Select(Find).OfType<FileUse>())
                {
                    (linked.Linked, linked.LastRead) = (true, DateTime.Now);
                }
            }
        }
        return _byText[text] = use;
    }
}
