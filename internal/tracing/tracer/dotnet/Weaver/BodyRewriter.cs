using System.Reflection.Emit;
using System.Reflection.Metadata;

namespace Flightdeck.Tracer.Weaving;

/// <summary>What to put into one method. Its two new locals hold its place in the tree and its counters.</summary>
internal sealed record Probing(ProbeTokens Probes, int Site, int Signature, int FirstLocal, bool IsAsync, List<int> Statements);

/// <summary>
/// Writes a method's body again with a probe at its start, at each handler and before each return, and a counter at each statement.
/// It adds no try block, so exceptions and stepping go as they did.
/// </summary>
internal sealed class BodyRewriter
{
    private const int TwoBytePrefix = 0xFE;
    private const int FatHeader = 0x3003, MoreSections = 0x8, ZeroLocals = 0x10, FatHandlers = 0x41, HandlerSize = 24;
    private const int ProbeStack = 5;

    private static readonly Dictionary<ILOpCode, OperandType> s_operands = typeof(OpCodes).GetFields()
        .Select(field => (OpCode)field.GetValue(null)!).ToDictionary(code => (ILOpCode)(ushort)code.Value, code => code.OperandType);

    private readonly MethodBodyBlock _body;
    private readonly byte[] _il;
    private readonly List<Instruction> _instructions = [];
    private readonly int[] _moved;
    private readonly BlobBuilder _code = new();

    public BodyRewriter(MethodBodyBlock body)
    {
        (_body, _il) = (body, body.GetILBytes()!);
        _moved = new int[_il.Length + 1];
        for (int offset = 0; offset < _il.Length; offset = _instructions[^1].End)
        {
            int operand = offset + (_il[offset] == TwoBytePrefix ? 2 : 1);
            var code = (ILOpCode)(_il[offset] == TwoBytePrefix ? (TwoBytePrefix << 8) | _il[offset + 1] : _il[offset]);
            _instructions.Add(new(code, offset, operand, operand + OperandSize(code, operand)));
        }
    }

    public StandaloneSignatureHandle Locals => _body.LocalSignature;

    public bool HasTailCall => _instructions.Exists(instruction => instruction.Code is ILOpCode.Tail or ILOpCode.Jmp);

    public bool HasCall => _instructions.Exists(instruction => instruction.Code is ILOpCode.Call or ILOpCode.Callvirt or ILOpCode.Newobj);

    /// <summary>Gives an instruction's new offset, which is that of any probe put before it.</summary>
    public int Moved(int offset) => _moved[offset];

    public void Write(BlobBuilder target, Probing probing)
    {
        // The first pass finds the offsets that the second one's branches need.
        WriteCode(probing);
        WriteCode(probing);
        var handlers = _body.ExceptionRegions;
        target.WriteUInt16((ushort)(FatHeader | (handlers.IsEmpty ? 0 : MoreSections) | (_body.LocalVariablesInitialized || Locals.IsNil ? ZeroLocals : 0)));
        target.WriteUInt16((ushort)(_body.MaxStack + ProbeStack));
        target.WriteInt32(_code.Count);
        target.WriteInt32(probing.Signature);
        _code.WriteContentTo(target);
        if (handlers.IsEmpty)
        {
            return;
        }
        target.Align(sizeof(int));
        target.WriteInt32(FatHandlers | ((sizeof(int) + (HandlerSize * handlers.Length)) << 8));
        foreach (var region in handlers)
        {
            target.WriteInt32((int)region.Kind);
            foreach (var (start, length) in new[] { (region.TryOffset, region.TryLength), (region.HandlerOffset, region.HandlerLength) })
            {
                target.WriteInt32(Moved(start));
                target.WriteInt32(Moved(start + length) - Moved(start));
            }
            target.WriteInt32(region.Kind switch
            {
                ExceptionRegionKind.Catch => System.Reflection.Metadata.Ecma335.MetadataTokens.GetToken(region.CatchType),
                ExceptionRegionKind.Filter => Moved(region.FilterOffset),
                _ => 0,
            });
        }
    }

    private int OperandSize(ILOpCode code, int at) => s_operands[code] switch
    {
        OperandType.InlineNone => 0,
        OperandType.ShortInlineBrTarget or OperandType.ShortInlineI or OperandType.ShortInlineVar => 1,
        OperandType.InlineVar => 2,
        OperandType.InlineI8 or OperandType.InlineR => 8,
        OperandType.InlineSwitch => sizeof(int) * (1 + BitConverter.ToInt32(_il, at)),
        _ => 4,
    };

    private void WriteCode(Probing probing)
    {
        int place = probing.FirstLocal, counters = place + 1, statement = 0;
        var handlers = _body.ExceptionRegions.Select(region => region.HandlerOffset).ToHashSet();
        _code.Clear();
        WriteEntry(probing);
        foreach (var instruction in _instructions)
        {
            _moved[instruction.Offset] = _code.Count;
            if (handlers.Contains(instruction.Offset))
            {
                Emit(ILOpCode.Ldloc, place).Emit(ILOpCode.Call, probing.Probes.Resume);
            }
            if (statement < probing.Statements.Count && probing.Statements[statement] == instruction.Offset)
            {
                Emit(ILOpCode.Ldloc, counters).Emit(ILOpCode.Ldc_i4, statement).Emit(ILOpCode.Ldloc, counters).Emit(ILOpCode.Ldc_i4, statement++);
                Emit(ILOpCode.Ldelem_i4).Emit(ILOpCode.Ldc_i4_1).Emit(ILOpCode.Add).Emit(ILOpCode.Stelem_i4);
            }
            if (instruction.Code == ILOpCode.Ret)
            {
                Emit(ILOpCode.Ldloc, place).Emit(ILOpCode.Call, probing.Probes.Exit);
            }
            Copy(instruction);
        }
        _moved[_il.Length] = _code.Count;
    }

    private void WriteEntry(Probing probing)
    {
        Emit(ILOpCode.Ldstr, probing.Site).Emit(ILOpCode.Ldc_i4, probing.Statements.Count);
        // An async method's state machine starts by reading its state.
        if (probing.IsAsync && _instructions is [{ Code: ILOpCode.Ldarg_0 }, { Code: ILOpCode.Ldfld } state, ..])
        {
            Emit(ILOpCode.Ldarg_0).Copy(state);
        }
        else
        {
            Emit(ILOpCode.Ldc_i4_m1);
        }
        Emit(ILOpCode.Ldloca, probing.FirstLocal).Emit(ILOpCode.Ldloca, probing.FirstLocal + 1).Emit(ILOpCode.Call, probing.Probes.Enter);
    }

    private void Copy(Instruction instruction)
    {
        if (instruction.Code.IsBranch())
        {
            int distance = instruction.End - instruction.Operand == 1 ? (sbyte)_il[instruction.Operand] : BitConverter.ToInt32(_il, instruction.Operand);
            Emit(instruction.Code.GetLongBranch(), Moved(instruction.End + distance) - (_code.Count + 1 + sizeof(int)));
        }
        else if (instruction.Code == ILOpCode.Switch)
        {
            int end = _code.Count + instruction.End - instruction.Offset;
            _code.WriteBytes(_il, instruction.Offset, 1 + sizeof(int));
            for (int at = instruction.Operand + sizeof(int); at < instruction.End; at += sizeof(int))
            {
                _code.WriteInt32(Moved(instruction.End + BitConverter.ToInt32(_il, at)) - end);
            }
        }
        else
        {
            _code.WriteBytes(_il, instruction.Offset, instruction.End - instruction.Offset);
        }
    }

    private BodyRewriter Emit(ILOpCode code, int? operand = null)
    {
        if ((int)code > byte.MaxValue)
        {
            _code.WriteByte(TwoBytePrefix);
        }
        _code.WriteByte((byte)code);
        if (operand is { } value)
        {
            _code.WriteReference(value, isSmall: s_operands[code] == OperandType.InlineVar);
        }
        return this;
    }

    private sealed record Instruction(ILOpCode Code, int Offset, int Operand, int End);
}
