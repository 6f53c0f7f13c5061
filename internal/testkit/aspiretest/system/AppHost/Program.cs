using System.Diagnostics;
using System.Runtime.InteropServices;
using AppHost;

// This program plays both parts of Aspire. As the host, it starts the orchestrator in a session of its own, and waits.
if (args is ["orchestrate", var hostId])
{
    await Orchestrator.Run(int.Parse(hostId));
    return;
}
if (Environment.GetEnvironmentVariable("DEBUG_SESSION_PORT")?.StartsWith("localhost:") != true)
{
    throw new InvalidOperationException("DEBUG_SESSION_PORT must be localhost:PORT.");
}
var asked = new TaskCompletionSource();
using var signal = PosixSignalRegistration.Create(PosixSignal.SIGTERM, context => context.Cancel = asked.TrySetResult());
Process.Start("setsid", ["--fork", Environment.ProcessPath!, "orchestrate", Environment.ProcessId.ToString()]);
await asked.Task;
