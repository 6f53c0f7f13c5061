using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Platform.Linux;

internal sealed class LinuxHost : Host
{
    // A registration stops working once it is collected.
    private readonly List<PosixSignalRegistration> _signals = [];

    public override LaunchedProgram Launch(ProgramStart start) => new KeptProgram(start);

    public override void Attach(int processId, nint callback) => RuntimeHandshake.Attach(processId, callback);

    public override void Kill(int processId) => Libc.kill(processId, Libc.SigKill);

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
