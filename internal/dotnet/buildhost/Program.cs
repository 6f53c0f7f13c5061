using System.Reflection;
using System.Runtime.Loader;
using System.Text;
using System.Text.Json;

namespace Flightdeck.BuildHost;

/// <summary>
/// Runs the SDK's MSBuild once for each line of its input, in this one process, so that only the first build waits for
/// MSBuild to start. MSBuild's output is followed by a line that holds the end mark and the reply.
/// </summary>
internal static class Program
{
    /// <param name="Arguments">MSBuild's command line.</param>
    /// <param name="Directory">The folder in which MSBuild runs.</param>
    /// <param name="Record">Whether the reply is to say what the build's targets and tasks used.</param>
    /// <param name="Define">Whether the reply is also to say what the evaluation of the projects depends on.</param>
    private sealed record Request(string[] Arguments, string Directory, bool Record, bool Define);

    private static void Main(string[] args)
    {
        var (sdkFolder, endMark) = (args[0], args[1]);
        AssemblyLoadContext.Default.Resolving += (context, name) =>
        {
            var file = Path.Combine(sdkFolder, name.Name + ".dll");
            return File.Exists(file) ? context.LoadFromAssemblyPath(file) : null;
        };
        Serve(Assembly.Load("MSBuild").EntryPoint!, new Sdk(sdkFolder), endMark);
    }

    private static void Serve(MethodInfo msbuild, Sdk sdk, string endMark)
    {
        using var input = new StreamReader(Console.OpenStandardInput(), Encoding.UTF8);
        using var output = Console.OpenStandardOutput();
        while (input.ReadLine() is { } line)
        {
            var request = Parse(line);
            var recording = request.Record ? new Recording(sdk) : null;
            Recorder.Destination = recording;
            string[] arguments = request.Record ? [.. request.Arguments, Recorder.Option] : request.Arguments;
            Directory.SetCurrentDirectory(request.Directory);
            var exitCode = (int)msbuild.Invoke(null, [arguments])!;
            var definition = exitCode == 0 && request.Define ? Definition.Of(recording!.Instances, sdk) : null;
            // Windows cannot delete or rename a process's current folder.
            Directory.SetCurrentDirectory(AppContext.BaseDirectory);

            Console.Out.Flush();
            output.Write(Encoding.UTF8.GetBytes(endMark));
            Reply.Write(output, exitCode, recording, definition);
            output.Write("\n"u8);
            output.Flush();
        }
    }

    // Parses a request by hand, because the serializer would take a tenth of a second to learn the type by reflection.
    private static Request Parse(string line)
    {
        using var document = JsonDocument.Parse(line);
        var root = document.RootElement;
        return new Request(
            [.. root.GetProperty(nameof(Request.Arguments)).EnumerateArray().Select(argument => argument.GetString()!)],
            root.GetProperty(nameof(Request.Directory)).GetString()!,
            root.GetProperty(nameof(Request.Record)).GetBoolean(),
            root.GetProperty(nameof(Request.Define)).GetBoolean());
    }
}
