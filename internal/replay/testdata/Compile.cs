using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

// Has the runtime compile every method of an assembly, and prints those that it refuses and then how many it took.
const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance | BindingFlags.DeclaredOnly;
// The debug adapter takes the compiler from the SDK, whose folder is the second argument.
AppDomain.CurrentDomain.AssemblyResolve += (_, wanted) =>
    Path.Combine(args[1], new AssemblyName(wanted.Name).Name + ".dll") is var file && File.Exists(file) ? Assembly.LoadFrom(file) : null;
var assembly = Assembly.Load(args[0]);
int compiled = 0, woven = 0;
foreach (var open in assembly.GetTypes())
{
    // Generic code is compiled once for all classes, and again for each struct.
    foreach (var argument in new[] { typeof(string), typeof(Guid) })
    {
        var type = Try(() => open.IsGenericTypeDefinition ? open.MakeGenericType(Fill(open.GetGenericArguments(), argument)) : open);
        foreach (var found in type?.GetMethods(All).Concat<MethodBase>(type.GetConstructors(All)) ?? [])
        {
            var method = found is MethodInfo { IsGenericMethodDefinition: true } generic ? Try(() => generic.MakeGenericMethod(Fill(generic.GetGenericArguments(), argument))) : found;
            if (method?.GetMethodBody() is not { } body || (argument == typeof(Guid) && !open.IsGenericTypeDefinition && !method.IsGenericMethod))
            {
                continue;
            }
            try
            {
                Type[] given = [.. type.GenericTypeArguments, .. method.IsGenericMethod ? method.GetGenericArguments() : []];
                // Asked for a virtual method's handle, the runtime prepares nothing until the method has an entry point.
                method.MethodHandle.GetFunctionPointer();
                RuntimeHelpers.PrepareMethod(method.MethodHandle, [.. given.Select(each => each.TypeHandle)]);
                compiled++;
                woven += body.ExceptionHandlingClauses.Count > 0 ? 1 : 0;
            }
            catch (Exception failure)
            {
                Console.WriteLine($"{type}.{method.Name}: {failure.Message}");
            }
        }
    }
}
// A method counts only if the runtime has really compiled something for it.
compiled = System.Runtime.JitInfo.GetCompiledMethodCount() < compiled * 0.9 ? 0 : compiled;
Console.WriteLine($"compiled {compiled} with handlers {woven}");

static T Try<T>(Func<T> make)
    where T : class
{
    try
    {
        return make();
    }
    catch (ArgumentException)
    {
        return null;
    }
}

static Type[] Fill(Type[] parameters, Type argument) =>
    [.. parameters.Select(parameter => parameter.GetGenericParameterConstraints() is [{ ContainsGenericParameters: false } only] && only != typeof(ValueType) ? only : argument)];
