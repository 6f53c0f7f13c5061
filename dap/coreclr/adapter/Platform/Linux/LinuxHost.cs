using System.Collections;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace Flightdeck.Adapter.Platform.Linux;

internal sealed class LinuxHost : Host
{
    // A registration stops working once it is collected.
    private readonly List<PosixSignalRegistration> _signals = [];

    public override LaunchedProgram Launch(ProgramStart start) => new KeptProgram(start);

    public override void Attach(int processId, nint callback) => RuntimeHandshake.Attach(processId, callback);

    public override void Kill(int processId) => Libc.kill(processId, Libc.SigKill);

    public override unsafe Stream StartIndependent(List<string> command, Action exited)
    {
        Libc.Pipe(out int theirInput, out int input);
        Libc.Pipe(out int alive, out int theirAlive);
        var spawn = new Spawn(".");
        spawn.Pass(theirInput, 3);
        spawn.Pass(theirAlive, 4);
        var environment = Environment.GetEnvironmentVariables().Cast<DictionaryEntry>().ToDictionary(variable => (string)variable.Key, variable => (string)variable.Value!);
        // The shell exits at once, which leaves its child to init.
        Libc.waitpid(spawn.Start(["/bin/sh", "-c", "\"$@\" <&3 3<&- &", "relay", .. command], environment), null, 0);
        Libc.close(theirInput);
        Libc.close(theirAlive);
        new Thread(() =>
        {
            new FileStream(new SafeFileHandle(alive, true), FileAccess.Read, 0).ReadByte();
            exited();
        })
        { IsBackground = true }.Start();
        return new FileStream(new SafeFileHandle(input, true), FileAccess.Write, 0);
    }

    public override void OnTermination(Action end)
    {
        foreach (var signal in new[] { PosixSignal.SIGTERM, PosixSignal.SIGINT, PosixSignal.SIGHUP })
        {
            _signals.Add(PosixSignalRegistration.Create(signal, context =>
            {
                context.Cancel = true;
                end();
            }));
        }
    }
}
