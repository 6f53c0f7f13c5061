using System.Runtime.CompilerServices;
using System.Text;

namespace Flightdeck.Tracer.Hook;

/// <summary>
/// The methods that woven code calls. None takes a lock, because a debugger may run them while other threads are frozen.
/// </summary>
public static class Probe
{
    /// <summary>Only this many of a method's statements are counted.</summary>
    internal const int MaxStatements = 1024;

    internal const int MaxNodes = 2000;

    private const int MaxEntries = 100_000;

    private static readonly AsyncLocal<Call?> s_running = new();
    private static readonly int[] s_unrecorded = new int[MaxStatements];

    /// <summary>The innermost recorded call of the request that is being served.</summary>
    internal static Call? Running
    {
        get => s_running.Value;
        set => s_running.Value = value;
    }

    /// <summary>
    /// Runs at a method's start, and gives the method its place in the tree and the counters of its statements.
    /// A state of 0 or more means that an async method is resuming, and has its place already.
    /// </summary>
    public static void Enter(string site, int statements, int state, out object? place, out int[] counters)
    {
        (place, counters) = (null, s_unrecorded);
        if (s_running.Value is not { Span: { Closed: false } span } call)
        {
            return;
        }
        if (state < 0)
        {
            span.Closed |= ++span.Entries >= MaxEntries || span.Nodes >= MaxNodes;
            s_running.Value = call = call.Callee(site, statements);
        }
        if (ReferenceEquals(call.Site, site))
        {
            (place, counters) = (call, call.Counters);
        }
    }

    /// <summary>Runs at the start of an exception handler, since the exception has skipped the callees' exits.</summary>
    public static void Resume(object? place)
    {
        if (place != null)
        {
            s_running.Value = (Call)place;
        }
    }

    /// <summary>Runs before each return.</summary>
    public static void Exit(object? place)
    {
        if (place != null)
        {
            s_running.Value = ((Call)place).Caller;
        }
    }
}

/// <summary>
/// The calls of one method from one place in the tree. The site is the method's name, file, line and statements,
/// separated by tabs.
/// </summary>
[CompilerGenerated]
internal sealed class Call(Span span, Call? caller, string site)
{
    private Call? _firstCallee, _next;
    private Query? _query;
    private int _count;

    public Span Span => span;

    public Call? Caller => caller;

    public string Site => site;

    public int[] Counters { get; private init; } = [];

    public Call Callee(string called, int statements)
    {
        for (ref Call? link = ref _firstCallee; ; link = ref link._next)
        {
            if (link == null)
            {
                Interlocked.CompareExchange(ref link, new Call(span, this, called) { Counters = new int[statements] }, null);
                span.Nodes++;
            }
            if (ReferenceEquals(link.Site, called))
            {
                Interlocked.Increment(ref link._count);
                return link;
            }
        }
    }

    /// <summary>Counts one more run of the SQL that has this shape.</summary>
    public Query Queried(string shape, Func<Query> first)
    {
        for (ref Call? link = ref _firstCallee; ; link = ref link._next)
        {
            if (link == null)
            {
                Interlocked.CompareExchange(ref link, new Call(span, this, shape) { _query = first() }, null);
                span.Closed |= ++span.Nodes >= Probe.MaxNodes;
            }
            if (link._query is { } query && link.Site == shape)
            {
                Interlocked.Increment(ref link._count);
                return query;
            }
        }
    }

    public void WriteCallees(StringBuilder text, int depth)
    {
        for (var call = _firstCallee; call != null; call = call._next)
        {
            if (call._query is { } query)
            {
                query.Write(text, depth, call._count);
                continue;
            }
            int start = call.Site.LastIndexOf('\t') + 1;
            text.Append(depth).Append('\t').Append(call._count).Append('\t').Append(call.Site, 0, start);
            foreach (int times in call.Counters)
            {
                int end = call.Site.IndexOf(' ', start);
                text.Append(call.Site, start, end - start).Append(',').Append(times).Append(' ');
                start = end + 1;
            }
            call.WriteCallees(text.Append('\n'), depth + 1);
        }
    }
}
