using System.Text;

namespace Flightdeck.Adapter.Platform.Linux;

/// <summary>
/// A program's terminal: standard input and output. Standard error is a pipe, so that the client can tell it apart.
/// </summary>
internal sealed unsafe class PseudoTerminal
{
    private const int BufferSize = 16 << 10;
    private const int OutputFlags = 1, LocalFlags = 3;
    private const uint PostProcess = 0x1, Echo = 0x8;
    private const int SetWindowSize = 0x5414;
    private const int Rows = 40, Columns = 160;

    // This many reads empty the kernel's buffers. There is a limit because a child of the program may never stop writing.
    private const int MaxFlushReads = 64;

    // A program that is not reading takes no more input once the terminal's buffer is full.
    private const int TypeMilliseconds = 1000;

    private readonly Action<string, string> _output;
    private readonly byte[] _bytes = new byte[BufferSize];
    private readonly char[] _chars = new char[BufferSize + 2];
    private readonly Source[] _sources;
    private readonly int _master, _theirErrors;

    public PseudoTerminal(Action<string, string> output)
    {
        _output = output;
        _master = Libc.posix_openpt(Libc.ReadWrite | Libc.NoControllingTerminal | Libc.CloseOnExec);
        if (_master < 0 || Libc.unlockpt(_master) != 0)
        {
            throw Libc.Failure("open a pseudo-terminal", Libc.Errno);
        }
        Libc.Pipe(out int errors, out _theirErrors);
        _sources = [new(_master, "stdout"), new(errors, "stderr")];

        // .NET echoes what it reads by itself, and clients want \n rather than \r\n.
        uint* settings = stackalloc uint[32];
        Libc.tcgetattr(_master, settings);
        settings[OutputFlags] &= ~PostProcess;
        settings[LocalFlags] &= ~Echo;
        Libc.tcsetattr(_master, 0, settings);
        long size = Rows | (Columns << 16);
        Libc.ioctl(_master, SetWindowSize, &size);
    }

    public int Start(List<string> command, string folder, Dictionary<string, string> environment)
    {
        byte* name = stackalloc byte[64];
        Libc.ptsname_r(_master, name, 64);
        var spawn = new Spawn(folder);
        spawn.Open(0, new string((sbyte*)name));
        spawn.Pass(0, 1);
        spawn.Pass(_theirErrors, 2);
        spawn.Pass(_master, 6);
        spawn.Pass(_sources[1].File, 7);
        int process = spawn.Start(command, environment);
        Libc.close(_theirErrors);
        return process;
    }

    public void StartReading() => new Thread(() =>
    {
        while (!_sources[0].Ended || !_sources[1].Ended)
        {
            Poll(-1);
            Flush();
        }
    })
    { IsBackground = true }.Start();

    public void Flush()
    {
        lock (_sources)
        {
            for (int reads = 0; reads < MaxFlushReads && Poll(0) is { } ready; reads++)
            {
                Read(ready);
            }
        }
    }

    public void Type(string keys)
    {
        // Each write is one whole character, since .NET 8 decodes each read by itself.
        const int MaxBytes = 4;
        byte* bytes = stackalloc byte[MaxBytes];
        foreach (var key in keys.EnumerateRunes())
        {
            int count = key.EncodeToUtf8(new Span<byte>(bytes, MaxBytes));
            var room = new Libc.PollFile { File = _master, Wanted = Libc.Writable };
            if (Libc.poll(&room, 1, TypeMilliseconds) == 0 || Libc.write(_master, bytes, count) != count)
            {
                throw new DebugException("The program is not reading its input.");
            }
        }
    }

    private Source? Poll(int milliseconds)
    {
        var files = stackalloc Libc.PollFile[2];
        for (int i = 0; i < 2; i++)
        {
            files[i] = new() { File = _sources[i].Ended ? -1 : _sources[i].File, Wanted = Libc.Readable };
        }
        // Standard error goes first: it is the quieter of the two, and must not be starved.
        return Libc.poll(files, 2, milliseconds) <= 0 ? null : _sources[files[1].Ready != 0 ? 1 : 0];
    }

    private void Read(Source source)
    {
        fixed (byte* start = _bytes)
        {
            int count = (int)Libc.read(source.File, start, BufferSize);
            if (count > 0)
            {
                _output(source.Category, new string(_chars, 0, source.Decoder.GetChars(_bytes, 0, count, _chars, 0)));
            }
            else if (count == 0 || Libc.Errno != Libc.Interrupted)
            {
                source.Ended = true;
            }
        }
    }

    private sealed class Source(int file, string category)
    {
        public int File { get; } = file;

        public string Category { get; } = category;

        /// <summary>Holds a character that a read has cut in two.</summary>
        public Decoder Decoder { get; } = Encoding.UTF8.GetDecoder();

        public bool Ended { get; set; }
    }
}
