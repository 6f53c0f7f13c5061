using System.Text;

namespace Flightdeck.Tracer.Hook;

/// <summary>What the copies of a service's assemblies call. Nothing here takes a lock, since a debugger may run it while other threads stand still.</summary>
public static class Probe
{
    /// <summary>A method with more statements has only these counted.</summary>
    internal const int MaxStatements = 1024;

    private const int MaxNodes = 2000;
    private const int MaxEntries = 100_000;

    private static readonly AsyncLocal<Call?> s_running = new();
    private static readonly int[] s_unrecorded = new int[MaxStatements];

    internal static Call? Running
    {
        get => s_running.Value;
        set => s_running.Value = value;
    }

    /// <summary>Gives the method its place in the tree, and the counters of its statements. A state from 0 up is that of an async method that resumes.</summary>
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

    /// <summary>At a handler, to which an exception may have come from any depth.</summary>
    public static void Resume(object? place)
    {
        if (place != null)
        {
            s_running.Value = (Call)place;
        }
    }

    public static void Exit(object? place)
    {
        if (place != null)
        {
            s_running.Value = ((Call)place).Caller;
        }
    }
}

/// <summary>The calls of one method from one place in the tree. A site is its name, file, line and statements, between tabs.</summary>
internal sealed class Call(Span span, Call? caller, string site)
{
    private Call? _firstCallee, _next;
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

    public void WriteCallees(StringBuilder text, int depth)
    {
        for (var call = _firstCallee; call != null; call = call._next)
        {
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
