using System.Diagnostics;

namespace Flightdeck.Roslyn.Loading;

/// <summary>A child process, whose output is collected.</summary>
internal sealed class Command : IDisposable
{
    private readonly Process process;

    public Command(ProcessStartInfo start)
    {
        start.RedirectStandardInput = start.RedirectStandardOutput = start.RedirectStandardError = true;
        process = Process.Start(start)!;
        process.StandardInput.Close();
    }

    /// <summary>The processor time that the process has used so far, or null once it has ended.</summary>
    public TimeSpan? ProcessorTime
    {
        get
        {
            try
            {
                process.Refresh();
                return process.TotalProcessorTime;
            }
            catch (Exception e) when (e is InvalidOperationException or System.ComponentModel.Win32Exception)
            {
                return null;
            }
        }
    }

    /// <summary>Waits for the process to end. Cancelling ends it, with everything that it has started.</summary>
    public async Task<(bool Succeeded, string Output)> Finish(CancellationToken cancel)
    {
        try
        {
            var output = await Task.WhenAll(process.StandardOutput.ReadToEndAsync(), process.StandardError.ReadToEndAsync())
                .WaitAsync(cancel);
            await process.WaitForExitAsync(cancel);
            return (process.ExitCode == 0, string.Join('\n', output));
        }
        catch (OperationCanceledException)
        {
            process.Kill(entireProcessTree: true);
            throw;
        }
    }

    public void Dispose() => process.Dispose();
}
