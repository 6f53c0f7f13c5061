using System.Collections.Concurrent;
using System.IO.Pipes;

namespace Flightdeck.Adapter.Platform;

/// <summary>A .NET runtime that has just started, and waits to be let go.</summary>
/// <param name="ProcessId">Its process.</param>
/// <param name="EntryAssembly">The name of the assembly that it will run. Runtimes before .NET 8 give "".</param>
/// <param name="CommandLine">The words of its command, joined by spaces.</param>
internal sealed record StartingRuntime(int ProcessId, string EntryAssembly, string CommandLine);

/// <summary>
/// Holds each .NET runtime in a tree of processes before it runs any managed code. A runtime that inherits
/// <see cref="Variable"/> connects to this port and waits. It takes one command on each connection and then connects
/// again, so the first connection asks what it will run, the second lets it go, and the third stays idle.
/// </summary>
internal sealed class DiagnosticPort : IDisposable
{
    public const string Variable = "DOTNET_DiagnosticPorts";

    // A runtime's greeting has 8 bytes of magic, 16 bytes that tell it from every other runtime, its process id, and 2
    // spare bytes.
    private const int GreetingSize = 34, CookieOffset = 8, CookieSize = 16, ProcessIdOffset = 24;

    // A message starts with 14 bytes of magic, its size, a command set, a command, and 2 spare bytes.
    private const int HeaderSize = 20, SizeOffset = 14, CommandOffset = 17;
    private const byte ProcessCommands = 4, ResumeRuntime = 1, DescribeProcess = 4, Succeeded = 0;

    private readonly Action<StartingRuntime> _starting;
    private readonly CancellationTokenSource _closing = new();
    private readonly ConcurrentDictionary<Guid, Progress> _runtimes = new();
    private readonly string? _folder;
    private readonly string _name;

    /// <param name="starting">
    /// Called for each runtime, on a thread of its own. The runtime waits until it returns.
    /// </param>
    public DiagnosticPort(Action<StartingRuntime> starting)
    {
        _starting = starting;
        // On Unix the pipe is a socket in a folder that only this user can enter. A socket's path must be short.
        _name = $"flightdeck-port-{Guid.NewGuid():N}";
        if (!OperatingSystem.IsWindows())
        {
            const UnixFileMode OwnerOnly = UnixFileMode.UserRead | UnixFileMode.UserWrite | UnixFileMode.UserExecute;
            _folder = Directory.CreateDirectory("/tmp/" + _name, OwnerOnly).FullName;
            _name = _folder + "/port";
        }
        var first = Listen();
        new Thread(() => Accept(first)) { IsBackground = true }.Start();
    }

    /// <summary>The value for <see cref="Variable"/>, which keeps any ports that the user has set.</summary>
    public string AddedTo(string? ports) => string.IsNullOrEmpty(ports) ? _name : ports + ";" + _name;

    public void Dispose()
    {
        _closing.Cancel();
        if (_folder != null && Directory.Exists(_folder))
        {
            File.Delete(_name);
            Directory.Delete(_folder);
        }
    }

    /// <summary>Returns the answer's content, or null if the runtime does not know the command.</summary>
    private static BinaryReader? Ask(Stream runtime, byte command)
    {
        runtime.Write([.. "DOTNET_IPC_V1\0"u8, HeaderSize, 0, ProcessCommands, command, 0, 0]);
        byte[] header = new byte[HeaderSize];
        runtime.ReadExactly(header);
        byte[] content = new byte[Math.Max(0, BitConverter.ToUInt16(header, SizeOffset) - HeaderSize)];
        runtime.ReadExactly(content);
        return header[CommandOffset] == Succeeded ? new BinaryReader(new MemoryStream(content)) : null;
    }

    private static StartingRuntime Describe(Stream runtime, int processId)
    {
        if (Ask(runtime, DescribeProcess) is not { } answer)
        {
            return new(processId, "", "");
        }
        string NextText() => System.Text.Encoding.Unicode.GetString(answer.ReadBytes(2 * answer.ReadInt32())).TrimEnd('\0');
        answer.BaseStream.Position = sizeof(long) + CookieSize;
        // The answer has the command line, the operating system, the architecture, and the entry assembly.
        string[] texts = [NextText(), NextText(), NextText(), NextText()];
        return new(processId, texts[3], texts[0]);
    }

    private NamedPipeServerStream Listen() => new(
        _name,
        PipeDirection.InOut,
        NamedPipeServerStream.MaxAllowedServerInstances,
        PipeTransmissionMode.Byte,
        PipeOptions.Asynchronous | PipeOptions.CurrentUserOnly);

    private void Accept(NamedPipeServerStream waiting)
    {
        try
        {
            while (true)
            {
                waiting.WaitForConnectionAsync(_closing.Token).GetAwaiter().GetResult();
                var connected = waiting;
                waiting = Listen();
                new Thread(() => Serve(connected)) { IsBackground = true }.Start();
            }
        }
        catch (Exception failure) when (failure is OperationCanceledException or IOException)
        {
            waiting.Dispose();
        }
    }

    private void Serve(NamedPipeServerStream runtime)
    {
        try
        {
            byte[] greeting = new byte[GreetingSize];
            runtime.ReadExactly(greeting);
            var progress = _runtimes.GetOrAdd(new Guid(greeting.AsSpan(CookieOffset, CookieSize)), _ => new());
            // The runtime connects again as soon as it has answered, which may be before the answer is read here.
            lock (progress)
            {
                if (progress.Description == null)
                {
                    progress.Description = Describe(runtime, BitConverter.ToInt32(greeting, ProcessIdOffset));
                    return;
                }
                if (!progress.Resumed)
                {
                    _starting(progress.Description);
                    progress.Resumed = true;
                    Ask(runtime, ResumeRuntime);
                    return;
                }
            }
            runtime.ReadByte();
        }
        catch (IOException)
        {
            // The process has ended.
        }
        finally
        {
            runtime.Dispose();
        }
    }

    /// <summary>How far the conversation with one runtime has got.</summary>
    private sealed class Progress
    {
        public StartingRuntime? Description { get; set; }

        public bool Resumed { get; set; }
    }
}
