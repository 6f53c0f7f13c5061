using System.Diagnostics;

namespace Flightdeck.Roslyn.Loading;

/// <summary>The SDK that this server runs on. It loads every project, so that generators suit its Roslyn.</summary>
internal sealed class Sdk(string folder)
{
    public string Folder { get; } = Path.TrimEndingDirectorySeparator(Path.GetFullPath(folder));

    public string Version => Path.GetFileName(Folder);

    public string Roslyn => Path.Combine(Folder, "DotnetTools", "dotnet-format");

    public string Packs => Path.GetFullPath(Path.Combine(Folder, "..", "..", "packs"));

    /// <summary>Runs MSBuild directly, which no global.json can redirect, and gives its errors.</summary>
    public async Task<string> MSBuild(string workingFolder, TimeSpan limit, params string[] arguments)
    {
        string[] quiet = ["-nologo", "-nodeReuse:false", "-noAutoResponse", "-tl:off", "-v:q",
            "-clp:ErrorsOnly;NoSummary;DisableConsoleColor"];
        return (await Dotnet(
            workingFolder, limit, ["exec", Path.Combine(Folder, "MSBuild.dll"), .. quiet, .. arguments])).Output;
    }

    public async Task<(bool Succeeded, string Output)> Dotnet(
        string workingFolder, TimeSpan limit, params string[] arguments)
    {
        var start = new ProcessStartInfo(Environment.ProcessPath!, arguments)
        {
            WorkingDirectory = workingFolder,
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
            RedirectStandardError = true,
            Environment =
            {
                ["DOTNET_HOST_PATH"] = Environment.ProcessPath,
                ["MSBuildExtensionsPath"] = Folder + Path.DirectorySeparatorChar,
                ["MSBuildSDKsPath"] = Path.Combine(Folder, "Sdks"),
            },
        };
        using var process = Process.Start(start)!;
        process.StandardInput.Close();
        using var timeout = new CancellationTokenSource(limit);
        try
        {
            var output = await Task.WhenAll(process.StandardOutput.ReadToEndAsync(), process.StandardError.ReadToEndAsync())
                .WaitAsync(timeout.Token);
            await process.WaitForExitAsync(timeout.Token);
            return (process.ExitCode == 0, string.Concat(output));
        }
        catch (OperationCanceledException)
        {
            process.Kill(entireProcessTree: true);
            return (false, $"MSBUILD : error : it did not finish in {limit.TotalMinutes} minutes");
        }
    }
}
