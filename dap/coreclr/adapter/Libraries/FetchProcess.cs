using System.Diagnostics;
using System.Text;

namespace Flightdeck.Adapter.Libraries;

/// <summary>Meets a need by running Flightdeck, when the client is another editor.</summary>
internal static class FetchProcess
{
    private static readonly string? s_flightdeck = Environment.GetEnvironmentVariable("FLIGHTDECK_LIBRARY_FETCHER");

    public static bool IsAvailable => s_flightdeck != null;

    public static bool HasDecompiler =>
        IsAvailable && Environment.GetEnvironmentVariable("FLIGHTDECK_LIBRARY_DECOMPILER") != null;

    /// <summary>Calls back on another thread, with null or with the reason for failing.</summary>
    public static void Start(Json request, Action<string?> done) =>
        new Thread(() => done(Run(request))) { IsBackground = true }.Start();

    private static string? Run(Json request)
    {
        var line = new StringBuilder();
        JsonWriter.Write(line, request);
        try
        {
            // The process gives up when its input closes, so it cannot outlive the adapter.
            using var process = Process.Start(new ProcessStartInfo(s_flightdeck!, ["dap", "--fetch"])
            {
                RedirectStandardInput = true,
                RedirectStandardOutput = true,
                StandardInputEncoding = new UTF8Encoding(false),
                StandardOutputEncoding = Encoding.UTF8,
            })!;
            process.StandardInput.WriteLine(line);
            string failure = process.StandardOutput.ReadToEnd().Trim();
            process.WaitForExit();
            return failure != "" ? failure
                : process.ExitCode == 0 ? null
                : $"{s_flightdeck} exited with code {process.ExitCode}";
        }
        catch (Exception failure) when (failure is IOException or System.ComponentModel.Win32Exception)
        {
            return failure.Message;
        }
    }
}
