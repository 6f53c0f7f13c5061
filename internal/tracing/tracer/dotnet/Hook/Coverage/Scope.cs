using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Flightdeck.Tracer.Hook;

/// <summary>Says for whom the code in a scope runs.</summary>
internal enum Role : byte
{
    /// <summary>A static initialiser, the start of a server, or anything else outside the tests.</summary>
    Shared,

    /// <summary>A test class's constructor, set-up or tear-down.</summary>
    Class,

    Test,
}

/// <summary>
/// One call of a test, or of its set-up, with the methods that have run for it. The methods form a tree in the log, so
/// a probe takes no lock and allocates nothing on the managed heap.
/// </summary>
[CompilerGenerated]
internal sealed unsafe class Scope
{
    private const int RootBits = 6, IdBits = 64;

    private static int s_count;

    private readonly ScopeRecord* _record;
    private readonly nint* _roots = (nint*)NativeMemory.AllocZeroed((nuint)(sizeof(nint) << RootBits));

    public Scope(Role role, string name, Scope? outer)
    {
        (Role, Outer, Number) = (role, outer, Interlocked.Increment(ref s_count));
        _record = (ScopeRecord*)HitLog.Add(RecordKind.Scope, Number, sizeof(ScopeRecord), name);
        _record->Outer = outer?.Number ?? 0;
        _record->Role = role;
    }

    public int Number { get; }

    public Role Role { get; }

    public Scope? Outer { get; }

    /// <summary>What still runs in a closed scope, such as a worker that its test has started, counts as shared.</summary>
    public bool IsClosed { get; private set; }

    public void MarkEnded() => _record->Ended = 1;

    public void Close()
    {
        MarkEnded();
        IsClosed = true;
    }

    /// <summary>Gives a method's flags in this scope, of which there is one byte for each statement.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public nint FlagsOf(ulong method, int statements)
    {
        nint* link = _roots + (method >> (IdBits - RootBits));
        for (ulong path = method << RootBits; ; path <<= 1)
        {
            var node = (MethodRecord*)(*link != 0 ? *link : Link(link, method, statements));
            if (node->Method == method)
            {
                return (nint)(node + 1);
            }
            link = (nint*)((long)path < 0 ? &node->Left : &node->Right);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private nint Link(nint* link, ulong method, int statements)
    {
        var added = (MethodRecord*)HitLog.Add(RecordKind.Method, Number, sizeof(MethodRecord), statements);
        added->Method = method;
        Interlocked.CompareExchange(ref *link, (nint)added, 0);
        return *link;
    }

    [StructLayout(LayoutKind.Sequential, Size = 24)]
    private struct ScopeRecord
    {
        public RecordHeader Header;
        public int Outer;
        public Role Role;
        public byte Ended;
    }

    [StructLayout(LayoutKind.Sequential)]
    private struct MethodRecord
    {
        public RecordHeader Header;
        public ulong Method;
        public long Left, Right;
    }
}
