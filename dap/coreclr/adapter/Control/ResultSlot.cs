using System.Runtime.InteropServices;

namespace Flightdeck.Adapter.Control;

/// <summary>
/// Where a call leaves a result that is a struct, which the runtime does not tell. When the result comes in registers,
/// unoptimised x64 code stores it in the frame straight after the call, so those instructions show the place. Any other
/// result is written to the frame by the callee, which returns its address.
/// </summary>
/// <param name="ReadyAt">How far into the code the result can be read.</param>
/// <param name="FrameOffset">
/// The result's distance from the frame pointer, or null if the callee returns its address.
/// </param>
internal sealed record ResultSlot(int ReadyAt, int? FrameOffset)
{
    public static bool IsNeeded(RuntimeType type) =>
        type.Kind == ElementKind.Struct && RuntimeInformation.ProcessArchitecture == Architecture.X64;

    /// <summary>
    /// Finds the slot of the last call in some machine code. Returns null unless only plain moves follow that call.
    /// </summary>
    public static ResultSlot? Find(byte[] code)
    {
        // A few bytes of a move can look like a call, so the reading that explains the most code wins.
        for (int at = 1; at <= code.Length; at++)
        {
            if (EndsInCall(code.AsSpan(0, at)) && Move.DecodeAll(code, at) is { } moves)
            {
                var stores = moves.TakeWhile(move => move.StoresResult || move.WidensResult).ToList();
                return new(stores.Count == 0 ? at : stores[^1].End, stores.Min(move => move.FrameOffset));
            }
        }
        return null;
    }

    /// <summary>The result's address when the thread is at <see cref="ReadyAt"/>, or 0 if it cannot be found.</summary>
    public nint Address(CorProcess process, DebugThread thread)
    {
        nint framePointer = process.FramePointer(thread.Id);
        if (FrameOffset is int offset)
        {
            return framePointer + offset;
        }
        nint returned = process.Accumulator(thread.Id);
        return returned >= process.StackPointer(thread.Id) && returned < framePointer ? returned : 0;
    }

    /// <summary>A call by a 32-bit distance or address, or through a register with or without a small offset.</summary>
    private static bool EndsInCall(ReadOnlySpan<byte> code) =>
        code is [.., 0xE8, _, _, _, _] or [.., 0xFF, 0x15 or (>= 0x90 and <= 0x97), _, _, _, _]
            or [.., 0xFF, 0x14, 0x25, _, _, _, _]
            or [.., 0xFF, >= 0x50 and <= 0x57, _] or [.., 0xFF, (>= 0x10 and <= 0x13) or (>= 0xD0 and <= 0xD7)];

    /// <summary>An instruction that moves data among registers, constants and the frame.</summary>
    private sealed record Move(int End, int? FrameOffset = null, bool StoresResult = false, bool WidensResult = false)
    {
        /// <summary>
        /// Reads the moves from a position to the end of the code. Returns null if any other instruction is there.
        /// </summary>
        public static List<Move>? DecodeAll(byte[] code, int start)
        {
            var moves = new List<Move>();
            for (int at = start; at < code.Length; at = moves[^1].End)
            {
                if (Decode(code, at) is not { } move || move.End > code.Length)
                {
                    return null;
                }
                moves.Add(move);
            }
            return moves;
        }

        private static Move? Decode(byte[] code, int at)
        {
            bool isShort = code[at] == 0x66;
            at += code[at] is 0x66 or 0xF2 or 0xF3 ? 1 : 0;
            bool hasRex = code.ElementAtOrDefault(at) is >= 0x40 and <= 0x4F, isWide = hasRex && code[at] >= 0x48;
            at += hasRex ? 1 : 0;
            // The opcodes of the second table follow an escape byte, or a prefix for vector instructions.
            int escape = code.ElementAtOrDefault(at) switch { 0x0F => 1, 0xC5 => 2, 0xC4 => 3, 0x62 => 4, _ => 0 };
            int operands = at + escape + 1;
            byte opcode = code.ElementAtOrDefault(at + escape);
            return (escape > 0, opcode) switch
            {
                (false, 0x90) => new(operands),
                (false, >= 0xB8 and <= 0xBF) => new(operands + (isWide ? 8 : 4)),
                (false, 0x88 or 0x89) or (true, 0x11 or 0x7E or 0xD6) => WithOperands(code, operands, 0, isStore: true),
                (false, 0x33 or 0x63 or 0x8A or 0x8B or 0x8D) or (true, 0x10 or 0x57 or 0x6F or 0x7F) =>
                    WithOperands(code, operands, 0),
                (true, 0xB6 or 0xB7 or 0xBE or 0xBF) => code.ElementAtOrDefault(operands) == 0xC0
                    ? new(operands + 1, WidensResult: true)
                    : WithOperands(code, operands, 0),
                (false, 0xC6) => WithOperands(code, operands, 1),
                (false, 0xC7) => WithOperands(code, operands, isShort ? 2 : 4),
                _ => null,
            };
        }

        /// <summary>
        /// The operands must be registers, a constant in the code, or a place at a distance from the frame pointer.
        /// </summary>
        private static Move? WithOperands(byte[] code, int at, int immediateSize, bool isStore = false)
        {
            const int FramePointer = 5;
            byte operands = code.ElementAtOrDefault(at);
            int mode = operands >> 6;
            int distanceSize = mode == 3 ? 0 : mode == 1 ? 1 : 4;
            int end = at + 1 + distanceSize + immediateSize;
            if (end > code.Length || (mode != 3 && (operands & 7) != FramePointer))
            {
                return null;
            }
            // Results come in the first three integer registers or the first three vector registers.
            bool storesResult = isStore && mode is 1 or 2 && ((operands >> 3) & 7) <= 2;
            return !storesResult
                ? new(end)
                : new(end, mode == 1 ? (sbyte)code[at + 1] : BitConverter.ToInt32(code, at + 1), true);
        }
    }
}
