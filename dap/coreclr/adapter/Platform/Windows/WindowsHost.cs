using System.ComponentModel;
using System.Diagnostics;

namespace Flightdeck.Adapter.Platform.Windows;

internal sealed class WindowsHost : Host
{
    public static ProcessModule FindRuntime(int processId)
    {
        try
        {
            using var process = Process.GetProcessById(processId);
            return process.Modules.Cast<ProcessModule>()
                .FirstOrDefault(module => module.ModuleName.Equals("coreclr.dll", StringComparison.OrdinalIgnoreCase))
                ?? throw DebuggingLibrary.NoRuntime(processId);
        }
        catch (Exception failure) when (failure is ArgumentException or InvalidOperationException)
        {
            throw new DebugException($"There is no process {processId}.");
        }
        catch (Win32Exception failure)
        {
            throw new DebugException($"Cannot look into process {processId}: {failure.Message}");
        }
    }

    public override LaunchedProgram Launch(ProgramStart start) => new JobProgram(start);

    public override RuntimeHandshake Handshake(int processId) => new EventHandshake(processId);

    public override void Attach(int processId, nint callback)
    {
        var runtime = FindRuntime(processId);
        nint library = DebuggingLibrary.Load(Path.Combine(Path.GetDirectoryName(runtime.FileName)!, "mscordbi.dll"));
        DebuggingLibrary.Attach(library, processId, runtime.BaseAddress, callback);
    }
}
