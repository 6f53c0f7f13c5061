using System.Collections.Concurrent;
using System.Text;
using Flightdeck.Roslyn.Loading;

namespace Flightdeck.Roslyn.Live;

/// <summary>
/// The editor's text of a file. To send only a change, the editor says how many characters to keep from the start and the
/// end of the previous text. A null Text means that the file was closed.
/// </summary>
internal sealed record OpenBuffer(string File, string? Text, int KeepStart, int KeepEnd);

/// <summary>The current text of any file: its open buffer, or else the file on disk as the build reads it.</summary>
internal sealed class FileTexts
{
    // The compiler itself gives up far below this; a larger "source file" is something else.
    private const long MaxSize = 64 << 20;

    private readonly ConcurrentDictionary<string, string> buffers = new(Paths.Comparer);
    private Dictionary<string, Encoding> codePages = [];

    public IEnumerable<string> Open => buffers.Keys;

    /// <summary>Notes the files of the projects that set CodePage, which the compiler reads in that encoding.</summary>
    public void UseCodePages(IEnumerable<ProjectPlan> projects) => codePages =
        (from project in projects
         where project.Arguments.Encoding is not null
         from file in project.Sources.Concat(project.AdditionalFiles)
         select KeyValuePair.Create(file, project.Arguments.Encoding!))
        .DistinctBy(pair => pair.Key, Paths.Comparer)
        .ToDictionary(Paths.Comparer);

    public void Set(string file, OpenBuffer buffer)
    {
        if (buffer.Text is null)
        {
            buffers.TryRemove(file, out _);
            return;
        }
        var last = BufferOf(file).AsSpan();
        buffers[file] = string.Concat(last[..buffer.KeepStart], buffer.Text, last[^buffer.KeepEnd..]);
    }

    public string? BufferOf(string file) => buffers.GetValueOrDefault(file);

    /// <summary>Gives null if the file is neither open nor readable.</summary>
    public SourceText? Read(string file) => Source(BufferOf(file) ?? OnDisk(file));

    public static SourceText? Source(string? text) => text is null ? null : SourceText.From(text, Encoding.UTF8);

    public string? OnDisk(string file)
    {
        try
        {
            // A pipe or a device has a length of 0, so this check also keeps it from being opened.
            return new FileInfo(file).Length is 0 or > MaxSize
                ? ""
                : new CompilerReader(file, codePages.GetValueOrDefault(file)).Read();
        }
        catch (Exception e) when (e is IOException or UnauthorizedAccessException)
        {
            return null;
        }
    }

    /// <summary>Reaches the compiler's own decoding, which Roslyn offers only to a subclass of its loader.</summary>
    private sealed class CompilerReader(string file, Encoding? codePage) : FileTextLoader(file, codePage)
    {
        public string Read()
        {
            using var stream = new FileStream(Path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete);
#pragma warning disable CS0618 // The method that replaces it is not accessible.
            return CreateText(stream, workspace: null).ToString();
#pragma warning restore CS0618
        }
    }
}
