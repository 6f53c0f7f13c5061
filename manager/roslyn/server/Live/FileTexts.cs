using System.Collections.Concurrent;
using System.Text;

namespace Flightdeck.Roslyn.Live;

/// <summary>
/// The editor's text of a file, which may keep some characters from each end of the last one. Without a text, the
/// file is closed.
/// </summary>
internal sealed record OpenBuffer(string File, string? Text, int KeepStart, int KeepEnd);

/// <summary>The current text of any file: its open buffer, or else what is on disk.</summary>
internal sealed class FileTexts
{
    // The compiler itself gives up far below this; a larger "source file" is something else.
    private const long MaxSize = 64 << 20;

    private static readonly Encoding StrictUtf8 = new UTF8Encoding(false, throwOnInvalidBytes: true);

    private readonly ConcurrentDictionary<string, string> buffers = new(Paths.Comparer);

    public IEnumerable<string> Open => buffers.Keys;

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

    /// <summary>Null if the file is neither open nor readable.</summary>
    public SourceText? Read(string file) => Source(BufferOf(file) ?? OnDisk(file));

    public static SourceText? Source(string? text) => text is null ? null : SourceText.From(text, Encoding.UTF8);

    public static string? OnDisk(string file)
    {
        try
        {
            // An empty length also keeps a pipe or a device from being opened.
            return new FileInfo(file).Length is 0 or > MaxSize ? "" : Decode(file);
        }
        catch (Exception e) when (e is IOException or UnauthorizedAccessException)
        {
            return null;
        }
    }

    private static string Decode(string file)
    {
        try
        {
            return File.ReadAllText(file, StrictUtf8);
        }
        catch (DecoderFallbackException)
        {
            return File.ReadAllText(file, Encoding.Latin1);
        }
    }
}
