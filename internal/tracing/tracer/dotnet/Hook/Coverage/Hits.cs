using System.Globalization;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

namespace Flightdeck.Tracer.Hook;

/// <summary>
/// The methods that code calls which is woven for coverage. The present scope follows the execution context, so it
/// suits any test framework, parallel tests and awaits. No method takes a lock, because a debugger may run them while
/// other threads are frozen.
/// </summary>
public static class Hits
{
    /// <summary>Test runners cut longer arguments short in a row's name, so these tell no row from another.</summary>
    private const int LongestArgument = 50;

    private static readonly AsyncLocal<Scope?> s_scope = new();
    private static readonly Scope s_shared = new(Role.Shared, "", null);

    /// <summary>Runs at every method's start. The method then sets one of the flags at each statement.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static nint Enter(ulong method, int statements) =>
        (s_scope.Value is { IsClosed: false } scope ? scope : s_shared).FlagsOf(method, statements);

    /// <summary>Runs at the start of a method that may begin a scope. It gives null if the present scope goes on.</summary>
    public static object? Open(int role, object? instance, string type, string method)
    {
        var outer = s_scope.Value is { IsClosed: false } open ? open : null;
        bool begins = (Role)role switch
        {
            Role.Test => outer?.Role != Role.Test,
            Role.Class => outer == null,
            _ => outer is { Role: not Role.Shared },
        };
        if (!begins)
        {
            return null;
        }
        // An inherited test belongs to the class that runs it.
        var running = instance?.GetType();
        running = running is { IsGenericType: true } ? running.GetGenericTypeDefinition() : running;
        return s_scope.Value = new Scope((Role)role, $"{running?.FullName ?? type}\t{method}", outer);
    }

    /// <summary>Notes one of a test's arguments, by which Flightdeck tells the rows of a theory apart. It runs none of the user's code.</summary>
    public static unsafe void Note<T>(object? scope, T argument)
    {
        if (scope is Scope opened)
        {
            string text = argument switch
            {
                null => "=null",
                string { Length: < LongestArgument } or Enum or decimal => "=" + Convert.ToString(argument, CultureInfo.InvariantCulture),
                _ when argument.GetType().IsPrimitive => "=" + Convert.ToString(argument, CultureInfo.InvariantCulture),
                _ => "?",
            };
            HitLog.Add(RecordKind.Argument, opened.Number, sizeof(RecordHeader), text);
        }
    }

    /// <summary>Runs as the method that called <see cref="Open"/> returns or throws. The scope lasts as long as a task that it returns.</summary>
    public static void Close<T>(object? scope, T result)
    {
        if (scope is not Scope opened)
        {
            return;
        }
        s_scope.Value = opened.Outer;
        // A ValueTask may be awaited only once, so we wait for the task inside it.
        object? work = result is ValueType ? typeof(T).GetField("_obj", BindingFlags.Instance | BindingFlags.NonPublic)?.GetValue(result) : result;
        if (work is Task { IsCompleted: false } task)
        {
            task.ContinueWith(_ => opened.Close(), CancellationToken.None, TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default);
        }
        else if (work is null or Task)
        {
            opened.Close();
        }
        else
        {
            // Nothing tells when this work ends, as with an async void method. What it runs still counts for the scope.
            opened.MarkEnded();
        }
    }

    /// <summary>
    /// Stands in for ThreadPool.UnsafeQueueUserWorkItem, with which ASP.NET Core's test server drops the execution
    /// context. The work gets our scope, and nothing else of that context.
    /// </summary>
    public static T UnsafeQueueUserWorkItem<T>(object callback, object? state)
    {
        var (scope, work) = (s_scope.Value, (WaitCallback)callback);
        return (T)(object)ThreadPool.UnsafeQueueUserWorkItem(scope == null || work == null ? work! : _ =>
        {
            s_scope.Value = scope;
            work(state);
        }, state);
    }

    /// <summary>Stands in for the method of AssemblyLoadContext, with which NUnit loads the tests by their path.</summary>
    public static T LoadFromAssemblyPath<T>(object context, string path) =>
        (T)(object)((AssemblyLoadContext)context).LoadFromAssemblyPath(WovenCopies.CopyOf(path));

    /// <summary>Stands in for the method of Assembly, so that a test of the architecture does not see the reference to the hook.</summary>
    public static T GetReferencedAssemblies<T>(object assembly) =>
        (T)(object)Array.FindAll(((Assembly)assembly).GetReferencedAssemblies(), name => name.Name + ".dll" != Launch.HookFile);

    /// <summary>Initialises this class before any probe needs it, because a class's initialiser takes a lock.</summary>
    internal static void Start()
    {
        HitLog.Start();
        RuntimeHelpers.RunClassConstructor(typeof(Hits).TypeHandle);
    }
}
