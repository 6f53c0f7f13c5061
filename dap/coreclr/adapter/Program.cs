// The adapter's threads:
//
// - The session thread (this one) owns all state, and makes every ICorDebug call after the attach.
//   It takes requests and debug events from the Mailbox, one at a time.
// - The reader turns standard input into requests.
// - The debugging library's own thread makes callbacks, which post to the Mailbox. Only one waits for an answer.
// - A launched program has three more: one meets its runtime, one forwards its output, one awaits its exit.
//   On Linux a fourth collects its orphans. HostedLaunch and PipeTransport describe their own threads.

using Flightdeck.Adapter;
using Flightdeck.Adapter.Platform.Windows;
using Flightdeck.Adapter.Requests;
using Microsoft.Win32.SafeHandles;

if (args is [TerminalKeeper.Flag, var keeperPipe])
{
    return TerminalKeeper.Keep(keeperPipe);
}
bool isSpare = args is [WarmStart.SpareFlag];
WarmStart.Begin(isSpare);
Checksum.Prepare();
var input = OperatingSystem.IsWindows()
    ? Console.OpenStandardInput()
    : new FileStream(new SafeFileHandle(0, false), FileAccess.Read);
var output = OperatingSystem.IsWindows()
    ? Console.OpenStandardOutput()
    : new FileStream(new SafeFileHandle(1, false), FileAccess.Write, 0);
bool isSecond = args is [Relay.Flag, _];
var client = new Connection(input, output) { AlreadySent = isSecond ? int.Parse(args[1]) : 0 };
if (isSpare)
{
    WarmStart.CompileAll();
    // The client reads this before its session starts, so it does not count as a message of the session.
    new Connection(input, output).Event("flightdeck/ready");
}
return new Session(client).Run(mayHandOver: !isSecond && OperatingSystem.IsLinux());
