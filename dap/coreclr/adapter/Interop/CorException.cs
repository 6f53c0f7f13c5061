namespace Flightdeck.Adapter.Interop;

/// <summary>A failed ICorDebug call. The codes that users meet have an explanation.</summary>
internal sealed class CorException(int code) : DebugException(Explain(code))
{
    public const int Neutered = unchecked((int)0x8013134F);

    public const int ClassNotLoaded = unchecked((int)0x80131303);

    public const int ModuleNotLoaded = unchecked((int)0x80131343);

    public int Code { get; } = code;

    public static void Check(int code)
    {
        if (code < 0)
        {
            throw new CorException(code);
        }
    }

    private static string Explain(int code) => (uint)code switch
    {
        0x80131301 => "The program has ended.",
        0x80131302 => "The program is running.",
        0x80131303 or 0x8013131A => "The type has not been initialised yet.",
        0x80131304 or 0x80131306 => "The value is not available here; it may have been optimised away.",
        0x80131305 => "The reference is not valid.",
        0x8013130E or 0x8013130F or 0x80131310 or 0x8013131C or 0x8013131E or 0x8013131F =>
            "The next statement cannot be moved into or out of a catch, finally or filter.",
        0x80131311 or 0x80131312 => "The next statement cannot be set from here.",
        0x80131333 => "The next statement cannot be set while an exception is in flight.",
        0x80131313 or 0x80131C23 or 0x80131C24 or 0x80131C25 or 0x80131C26 =>
            "Code cannot run on this thread now: it is waiting, or stopped in native or optimised code. Step once, then try again.",
        0x80131C22 => "Code cannot run on a thread whose stack has overflowed.",
        0x8013132D => "The thread has ended or has not started.",
        0x8013132E => "Another debugger is already attached.",
        0x8013134F => "The value belongs to an earlier stop.",
        0x80131C08 => "The runtime does not answer. Another debugger may be attached, or DOTNET_EnableDiagnostics is 0.",
        var other => $"The runtime's debugging interface failed with 0x{other:X8}.",
    };
}
