// The Roslyn MCP server. Its one argument is the folder of the SDK whose Roslyn it runs on.
//
// The main thread reads requests, and each is answered on the thread pool from an immutable Snapshot.
// LiveSolution owns the current one. Loader replaces its projects when build files change, and
// Background compiles and checks it, pausing whenever a request that somebody is waiting for is under way.
using System.Runtime.Loader;
using System.Text;
using Flightdeck.Roslyn;
using Flightdeck.Roslyn.Loading;
using Flightdeck.Roslyn.Protocol;

if (args.Length != 1)
{
    Console.Error.WriteLine("usage: dotnet RoslynServer.dll SDK_FOLDER");
    return 2;
}

// The compiler does the same, so that a project's CodePage can name any encoding.
Encoding.RegisterProvider(CodePagesEncodingProvider.Instance);

var sdk = new Sdk(args[0]);
AssemblyLoadContext.Default.Resolving += (context, name) =>
    (sdk.RoslynAssembly(name.Name!) ?? sdk.NuGetAssembly(name.Name!)) is { } file
        ? context.LoadFromAssemblyPath(file)
        : null;

// A search of the solution takes a thread for each core, and a request must not queue behind it.
ThreadPool.SetMinThreads((Environment.ProcessorCount * 2) + 8, 1);

// Source generators run in this process, and what they print must not reach the protocol.
var output = new Outbox(Console.OpenStandardOutput());
Console.SetOut(Console.Error);
new McpServer(new Tools(sdk).All, output).Serve(Console.OpenStandardInput());
return 0;
