using System.Runtime.InteropServices;

namespace Flightdeck.Roslyn.Live;

/// <summary>The declarations of Linux's inotify.</summary>
internal static class Inotify
{
    public const int CloseOnExec = 0x80000, Interrupted = 4, NoSpace = 28;

    public const uint Modified = 0x2, Attributes = 0x4, MovedFrom = 0x40, MovedTo = 0x80, Created = 0x100, Deleted = 0x200;
    public const uint Changes = Modified | Attributes | MovedFrom | MovedTo | Created | Deleted;
    public const uint Overflow = 0x4000, Removed = 0x8000, OnlyFolder = 0x1000000, IsFolder = 0x40000000;

    /// <summary>The fixed part of an event. The name follows it.</summary>
    public readonly record struct Event(int Watch, uint Mask, uint Cookie, int NameLength)
    {
        public const int Size = 16;

        public bool Has(uint any) => (Mask & any) != 0;
    }

    [DllImport("libc", EntryPoint = "inotify_init1")]
    public static extern int Open(int flags);

    [DllImport("libc", EntryPoint = "inotify_add_watch", SetLastError = true)]
    public static extern int Add(int queue, [MarshalAs(UnmanagedType.LPUTF8Str)] string folder, uint mask);

    [DllImport("libc", EntryPoint = "inotify_rm_watch")]
    public static extern int Remove(int queue, int watch);

    [DllImport("libc", EntryPoint = "read", SetLastError = true)]
    public static extern nint Read(int queue, [Out] byte[] buffer, nint count);
}
