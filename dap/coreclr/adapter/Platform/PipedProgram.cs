using System.Text;

namespace Flightdeck.Adapter.Platform;

/// <summary>A program whose input and output are pipes, where the adapter has no terminal to give it.</summary>
internal abstract class PipedProgram(ProgramStart start) : LaunchedProgram
{
    private const int ExitMilliseconds = 2000;
    private const int BufferSize = 16 * 1024;

    private Stream _input = Stream.Null;
    private Thread? _watcher;

    public override void Type(string keys)
    {
        // A pipe, unlike a terminal, neither echoes nor turns Enter into a line's end.
        string text = keys.ReplaceLineEndings();
        try
        {
            _input.Write(Encoding.UTF8.GetBytes(text));
            _input.Flush();
        }
        catch (IOException)
        {
            throw new DebugException("The program is not reading its input.");
        }
        start.Output("stdout", text);
    }

    public override void FlushOutput()
    {
        // The readers pass everything on as it comes.
    }

    public override void Kill()
    {
        KillTree();
        _watcher?.Join(ExitMilliseconds);
    }

    protected abstract void KillTree();

    protected abstract int AwaitExitCode();

    /// <summary>Call this while the program is still held.</summary>
    protected void Follow(Stream input, Stream output, Stream errors)
    {
        _input = input;
        var handshake = start.Attachment == null ? null : Host.Current.Handshake(Id);
        handshake?.Begin(Id, start.Attachment!, KillTree);
        Thread[] readers = [Run(() => Forward(output, "stdout")), Run(() => Forward(errors, "stderr"))];
        _watcher = Run(() =>
        {
            int code = AwaitExitCode();
            handshake?.Cancel();
            // A child of the program may hold the pipes open for ever.
            Array.ForEach(readers, reader => reader.Join(ExitMilliseconds));
            start.Exited(code);
        });
    }

    private static Thread Run(ThreadStart work)
    {
        var thread = new Thread(work) { IsBackground = true };
        thread.Start();
        return thread;
    }

    private void Forward(Stream from, string category)
    {
        var decoder = Encoding.UTF8.GetDecoder();
        byte[] bytes = new byte[BufferSize];
        char[] chars = new char[Encoding.UTF8.GetMaxCharCount(BufferSize)];
        for (int count; (count = from.Read(bytes)) > 0;)
        {
            start.Output(category, new string(chars, 0, decoder.GetChars(bytes, 0, count, chars, 0)));
        }
    }
}
