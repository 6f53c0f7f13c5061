using System.Diagnostics;

namespace Tuned;

// Catches what its caller's code throws, as Polly does.
public static class Resilience
{
    [DebuggerDisableUserUnhandledExceptions]
    public static int Retry(Func<int> action)
    {
        while (true)
        {
            try
            {
                return action();
            }
            catch (IOException)
            {
            }
        }
    }

    public static Task RetryAsync(Func<Task> action)
    {
        var attempt = [DebuggerDisableUserUnhandledExceptions] static async (Func<Task> callback) =>
        {
            try
            {
                await Forward(callback);
            }
            catch (IOException)
            {
            }
        };
        return attempt(action);
    }

    [DebuggerDisableUserUnhandledExceptions]
    public static void Report(Action action)
    {
        Exception? caught = null;
        try
        {
            action();
        }
        catch (Exception failure)
        {
            caught = failure;
        }
#if NET9_0_OR_GREATER
        Debugger.BreakForUserUnhandledException(caught!);
#endif
    }

    private static async Task Forward(Func<Task> action) => await action();
}

#if !NET9_0_OR_GREATER
// Libraries for older runtimes declare the attribute themselves.
[AttributeUsage(AttributeTargets.Method)]
internal sealed class DebuggerDisableUserUnhandledExceptionsAttribute : Attribute;
#endif
