namespace Flightdeck.Adapter.Control;

/// <summary>A row of a call stack: a frame, or a label that stands for frames or between them.</summary>
internal sealed record StackRow(Frame? Frame, string? Label);

/// <summary>A thread's call stack as the user thinks of it, rather than as it is in memory.</summary>
internal static class CallStack
{
    private const string External = "[External Code]", Async = "[Async Call]";
    private const string Cut = "[The rest of the stack is too deep to show]";

    // The runtime takes minutes to walk a stack that has overflowed, so the search for the user's next frame has an end.
    private const int MaxSkipped = 5000;

    /// <summary>At an exception the stack starts at the user's code, whatever library threw it.</summary>
    public static IEnumerable<StackRow> Rows(DebugThread thread, bool atException, bool includeAll = false)
    {
        bool justMyCode = thread.Debuggee.Options.JustMyCode && !includeAll, skipping = false, any = false;
        int skipped = 0;
        foreach (var frame in thread.ThrownAt)
        {
            any = true;
            yield return new(frame, null);
        }
        foreach (var row in Logical(thread))
        {
            if (row.Frame != null && (row.Frame.Method == null || (justMyCode && !row.Frame.IsSteppable)))
            {
                skipping |= !IsPlumbing(row.Frame.Method);
                skipped++;
                if (skipped == MaxSkipped)
                {
                    yield return new(null, External);
                    yield return new(null, Cut);
                    yield break;
                }
                continue;
            }
            if (!includeAll && row.Frame?.Method is { IsHidden: true })
            {
                continue;
            }
            if (skipping && (any || !atException))
            {
                yield return new(null, External);
            }
            skipping = false;
            skipped = 0;
            any = true;
            yield return row;
        }
        if (skipping)
        {
            yield return new(null, External);
        }
    }

    /// <summary>The frames that the compiler puts between an async method and its caller are not worth a row.</summary>
    private static bool IsPlumbing(MethodDef? method) =>
        method != null && (method.Owner.Namespace == "System.Runtime.CompilerServices"
            || (method.Module.IsUserCode && !method.Symbols.HasStatements));

    /// <summary>
    /// Below an async method that has resumed, its awaiters take the place of the thread pool's frames.
    /// </summary>
    private static IEnumerable<StackRow> Logical(DebugThread thread)
    {
        foreach (var frame in thread.Frames())
        {
            yield return new(frame, null);
            var callers = AsyncChain.Callers(frame).ToList();
            if (callers.Count > 0)
            {
                yield return new(null, Async);
                foreach (var caller in callers)
                {
                    yield return new(caller, null);
                }
                yield break;
            }
        }
    }
}
