namespace Flightdeck.Adapter.Engine;

/// <summary>
/// Avoids a deadlock in the runtime (dotnet/runtime, issues 65047 and 126096). To tell a debugger of a new thread, the
/// runtime sets a breakpoint in the thread's first managed method, under the lock that guards all breakpoints. In
/// precompiled code that takes a lookup, at which the thread waits if the program has just been stopped. It then keeps
/// the lock, and the debugger's next breakpoint or call never returns. Code from the JIT needs no such lookup, so the
/// methods in which threads begin are left to the JIT.
/// </summary>
internal static class ThreadEntries
{
    public static void LeaveToJit(CorModule core)
    {
        core.Find("System.Threading.Thread", "StartCallback")?.TryDisableOptimisation();
        // The finalizer's thread begins here since .NET 9.
        core.Find("System.GC", "RunFinalizers")?.TryDisableOptimisation();
    }
}
