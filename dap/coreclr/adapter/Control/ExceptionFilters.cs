using System.Reflection.Metadata;

namespace Flightdeck.Adapter.Control;

/// <summary>Decides which exceptions stop the program. An exception that nothing handles always stops it.</summary>
internal sealed class ExceptionFilters
{
    public const string All = "all", UserUnhandled = "user-unhandled";

    private readonly List<Setting> _settings = [];
    private Debuggee? _doomed;

    public void Clear() => _settings.Clear();

    /// <summary>
    /// Turns a filter on. The condition lists the types to stop for, which include their subclasses. The types after a
    /// ! are left out.
    /// </summary>
    public bool TryEnable(string filter, string? condition)
    {
        if (filter is All or UserUnhandled)
        {
            _settings.Add(new(filter,
                (condition ?? "").Replace("!", " ! ").Split([',', ' ', ';'], StringSplitOptions.RemoveEmptyEntries)));
        }
        return filter is All or UserUnhandled or "unhandled";
    }

    public bool IsEnabled(string filter) => _settings.Exists(setting => setting.Filter == filter);

    /// <summary>
    /// Whether the library that will catch a user-unhandled exception asks the debugger not to stop for it.
    /// </summary>
    public static bool IsExpectedByLibrary(DebugThread thread, Halt halt)
    {
        var catcher = halt.Handler is { IsUserCode: true }
            ? Awaiters(thread, halt).ConvertAll(awaiter => awaiter.Method)
                .Find(method => method != null && CatchesAfterAwait(method))
            : halt.Handler;
        // ASP.NET Core's developer exception page has the mark, but then reports what it shows. Stopping now keeps the
        // locals.
        return catcher != null && catcher.Owner.Written.Name != "DeveloperExceptionPageMiddlewareImpl"
            && DebuggerMarks.DisablesUserUnhandled(catcher);
    }

    /// <summary>The protocol's break mode if the event is a reason to stop, or else null.</summary>
    public string? BreakMode(DebugThread thread, Halt halt) => (ExceptionStage)halt.Detail switch
    {
        ExceptionStage.Unhandled when _doomed != thread.Debuggee => "unhandled",
        ExceptionStage.HandlerFound when FailsTask(halt)
            && halt.Handler!.Written == halt.Handler.Module.Symbols!.EntryPoint => Doom(thread.Debuggee),
        ExceptionStage.Thrown when !thread.Debuggee.Options.JustMyCode && Wants(All, thread) => "always",
        ExceptionStage.ReachedUserCode when thread.Debuggee.Options.JustMyCode && Wants(All, thread) => "always",
        ExceptionStage.HandlerFound when halt.HandlerFrame != 0 && Wants(UserUnhandled, thread)
            && LeavesUserCode(thread, halt) => "userUnhandled",
        _ => null,
    };

    /// <summary>
    /// An async method catches every exception, but only to put it in its task. So whoever awaits the task decides
    /// whether the exception is handled.
    /// </summary>
    private static bool FailsTask(Halt halt) =>
        halt.Handler is { Symbols.IsAsync: true, Body.ExceptionRegions: [.., var outermost] }
            && halt.HandlerOffset >= outermost.HandlerOffset;

    private static bool LeavesUserCode(DebugThread thread, Halt halt)
    {
        if (halt.Handler is not { IsUserCode: true })
        {
            return thread.Frames().TakeWhile(frame => frame.Cor.StackAddress < halt.HandlerFrame)
                .Any(frame => frame.IsUserCode);
        }
        return FailsTask(halt) && Awaiters(thread, halt) is [_, ..] awaiters
            && !awaiters.Exists(awaiter => awaiter.IsUserCode);
    }

    /// <summary>
    /// The methods that await the async method whose task the exception is about to fail, nearest first.
    /// </summary>
    private static List<Frame> Awaiters(DebugThread thread, Halt halt) =>
        thread.Frames().FirstOrDefault(frame => frame.Cor.StackAddress == halt.HandlerFrame) is { } catching
            ? [.. AsyncChain.Callers(catching)]
            : [];

    /// <summary>
    /// Whether an async method has a catch that its author wrote. The compiler adds the outermost catch, and also a
    /// catch of System.Object wherever a finally block awaits.
    /// </summary>
    private static bool CatchesAfterAwait(MethodDef moveNext) =>
        DebuggerMarks.DisablesUserUnhandled(moveNext)
        || moveNext.Body?.ExceptionRegions.SkipLast(1).Any(region => region.Kind == ExceptionRegionKind.Filter
            || (region.Kind == ExceptionRegionKind.Catch
                && Signatures.NameOf(moveNext.Module, region.CatchType) != "System.Object")) == true;

    private static bool IsNamed(RuntimeType type, string name) => name.EndsWith('*')
        ? type.Name.StartsWith(name[..^1], StringComparison.Ordinal)
        : type.Lineage.Exists(ancestor =>
            ("." + TypeNames.Qualified(ancestor.Definition!, [])).EndsWith("." + name, StringComparison.Ordinal));

    /// <summary>
    /// What escapes an async Main is thrown again when none of the user's code is left on the stack.
    /// It is reported now, while there is something to look at, and not a second time.
    /// </summary>
    private string Doom(Debuggee debuggee)
    {
        _doomed = debuggee;
        return "unhandled";
    }

    private bool Wants(string filter, DebugThread thread) =>
        _settings.Exists(setting =>
            setting.Filter == filter && (setting.Names.Length == 0 || setting.Takes(thread.Exception?.Actual)));

    /// <summary>A filter may be set several times, and any one of its settings is enough.</summary>
    private sealed record Setting(string Filter, string[] Names)
    {
        public bool Takes(RuntimeType? type)
        {
            string[] included = Names.TakeWhile(name => name != "!").ToArray();
            bool Matches(string name) => type != null && IsNamed(type, name);
            return (included.Length == 0 || included.Any(Matches)) && !Names[included.Length..].Any(Matches);
        }
    }
}
