// A host program. Its first argument says what it does with the rest.
using System.Diagnostics;
using System.Reflection;

if (args[0] == "load")
{
    return (int)Assembly.LoadFrom(args[1]).EntryPoint!.Invoke(null, [args[2..]])!;
}

// Like Azure Functions' host, it starts its worker again when that ends.
int code = 0;
for (int run = 0; run < int.Parse(args[0]); run++)
{
    using var worker = Process.Start(args[1], args[2..]);
    worker.WaitForExit();
    code = worker.ExitCode;
}
return code + 1;
