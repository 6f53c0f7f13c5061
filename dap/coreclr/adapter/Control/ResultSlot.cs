using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Control;

/// <summary>
/// The runtime gives no result that is a struct, but decimals and enums matter too much to lose. Unoptimised x64 code
/// stores a result in its frame straight after the call, so the place is read off that instruction.
/// </summary>
internal static class ResultSlot
{
    public static bool IsNeeded(RuntimeType type) =>
        type is { IsDecimal: true } or { IsEnum: true } && RuntimeInformation.ProcessArchitecture == Architecture.X64 && !OperatingSystem.IsWindows();

    /// <summary>Where the last call in some machine code leaves its result, from the frame pointer; null if it is not stored.</summary>
    public static int? Find(byte[] code)
    {
        for (int at = code.Length - 1; at > 0; at--)
        {
            if (EndsInCall(code.AsSpan(0, at)) && Store(code.AsSpan(at)) is int offset)
            {
                return offset;
            }
        }
        return null;
    }

    /// <summary>A call by a 32-bit distance or address, or through a register with or without a small offset.</summary>
    private static bool EndsInCall(ReadOnlySpan<byte> code) =>
        code is [.., 0xE8, _, _, _, _] or [.., 0xFF, 0x15 or (>= 0x90 and <= 0x97), _, _, _, _]
            or [.., 0xFF, >= 0x50 and <= 0x57, _] or [.., 0xFF, (>= 0x10 and <= 0x13) or (>= 0xD0 and <= 0xD7)];

    /// <summary>The offset in mov [rbp+offset], rax. A small result may be widened first.</summary>
    private static int? Store(ReadOnlySpan<byte> code) => code switch
    {
        [0x48, .. var wide] => Store(wide),
        [0x0F, 0xB6 or 0xB7 or 0xBE or 0xBF, 0xC0, .. var rest] => Store(rest),
        [0x89, 0x45, var offset, ..] => (sbyte)offset,
        [0x89, 0x85, _, _, _, _, ..] => BitConverter.ToInt32(code[2..]),
        _ => null,
    };
}
