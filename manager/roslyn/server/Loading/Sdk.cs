using System.Diagnostics;
using System.Reflection;

namespace Flightdeck.Roslyn.Loading;

/// <summary>
/// The SDK that this server runs on. Every project is loaded with this SDK, so that the generators match its Roslyn.
/// </summary>
internal sealed class Sdk(string folder)
{
    private readonly string[] roslyn = RoslynFolders(Path.GetFullPath(folder));

    public string Folder { get; } = Path.TrimEndingDirectorySeparator(Path.GetFullPath(folder));

    public string Version => Path.GetFileName(Folder);

    public string Packs => Path.GetFullPath(Path.Combine(Folder, "..", "..", "packs"));

    /// <summary>The file of one of Roslyn's assemblies, or of one that it needs.</summary>
    public string? RoslynAssembly(string name) =>
        roslyn.Select(folder => Path.Combine(folder, name + ".dll")).FirstOrDefault(File.Exists);

    public string? NuGetAssembly(string name) =>
        name.StartsWith("NuGet.", StringComparison.Ordinal) && Path.Combine(Folder, name + ".dll") is var file
            && File.Exists(file) ? file : null;

    /// <summary>Whether a file came with the .NET installation.</summary>
    public bool Holds(string file) => Paths.IsUnder(Path.GetDirectoryName(Packs)!, file);

    /// <summary>Starts the dotnet host, with this SDK's build files.</summary>
    public Command Start(string workingFolder, params string[] arguments)
    {
        var start = new ProcessStartInfo(Environment.ProcessPath!, arguments)
        {
            WorkingDirectory = workingFolder,
            Environment =
            {
                ["DOTNET_HOST_PATH"] = Environment.ProcessPath,
                ["MSBuildExtensionsPath"] = Folder + Path.DirectorySeparatorChar,
                ["MSBuildSDKsPath"] = Path.Combine(Folder, "Sdks"),
                ["MSBUILDDISABLENODEREUSE"] = "1",
            },
        };
        // This process uses small GC generations, which would only slow a build down.
        start.Environment.Remove("DOTNET_GCgen0size");
        start.Environment.Remove("DOTNET_GCgen1MaxSize");
        return new(start);
    }

    /// <summary>
    /// The folders in which to look for Roslyn's assemblies. The compiler's folder comes first, because only that copy is
    /// compiled ahead of time. The rest of Roslyn comes from dotnet-format. In SDK 8 that copy is older than the
    /// compiler, and too old for the SDK's own Razor generator, so the copy in dotnet-watch is used there.
    /// </summary>
    private static string[] RoslynFolders(string sdk)
    {
        const string Core = "Microsoft.CodeAnalysis.dll";
        const string Features = "Microsoft.CodeAnalysis.CSharp.Features.dll";
        static Version? VersionOf(string file) => File.Exists(file) ? AssemblyName.GetAssemblyName(file).Version : null;

        var format = Path.Combine(sdk, "DotnetTools", "dotnet-format");
        var watch = Path.Combine(sdk, "DotnetTools", "dotnet-watch");
        var compiler = Path.Combine(sdk, "Roslyn", "bincore");
        var wanted = VersionOf(Path.Combine(compiler, Core));
        if (wanted == VersionOf(Path.Combine(format, Core)))
        {
            return [compiler, format];
        }
        var features = Directory.Exists(watch)
            ? Directory.GetFiles(watch, Features, SearchOption.AllDirectories)
                .FirstOrDefault(file => VersionOf(file) == wanted)
            : null;
        return features is null ? [format] : [compiler, Path.GetDirectoryName(features)!];
    }
}
