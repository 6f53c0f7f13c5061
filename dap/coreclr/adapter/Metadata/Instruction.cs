using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Flightdeck.Adapter.Metadata;

/// <summary>One IL instruction. Short forms are widened, and a branch's operand is its target.</summary>
internal sealed record Instruction(int Offset, ILOpCode Code, long Operand, int Next)
{
    private const int TwoBytePrefix = 0xFE;

    public EntityHandle Token => MetadataTokens.EntityHandle((int)Operand);

    public bool IsCall => Code is ILOpCode.Call or ILOpCode.Callvirt or ILOpCode.Newobj;

    public static List<Instruction> Decode(BlobReader il)
    {
        var code = new List<Instruction>();
        while (il.RemainingBytes > 0)
        {
            int offset = il.Offset, first = il.ReadByte();
            var op = (ILOpCode)(first == TwoBytePrefix ? (first << 8) | il.ReadByte() : first);
            long operand = ReadOperand(op, ref il);
            code.Add(new(offset, Widen(op), operand, il.Offset));
        }
        return code;
    }

    private static ILOpCode Widen(ILOpCode op) => op switch
    {
        (>= ILOpCode.Ldarg_0 and <= ILOpCode.Ldarg_3) or ILOpCode.Ldarg_s => ILOpCode.Ldarg,
        (>= ILOpCode.Ldloc_0 and <= ILOpCode.Ldloc_3) or ILOpCode.Ldloc_s => ILOpCode.Ldloc,
        (>= ILOpCode.Stloc_0 and <= ILOpCode.Stloc_3) or ILOpCode.Stloc_s => ILOpCode.Stloc,
        >= ILOpCode.Ldc_i4_m1 and <= ILOpCode.Ldc_i4_s => ILOpCode.Ldc_i4,
        ILOpCode.Ldarga_s => ILOpCode.Ldarga,
        ILOpCode.Ldloca_s => ILOpCode.Ldloca,
        _ => op.IsBranch() ? op.GetLongBranch() : op,
    };

    private static long ReadOperand(ILOpCode op, ref BlobReader il) => op switch
    {
        >= ILOpCode.Ldarg_0 and <= ILOpCode.Stloc_3 => (op - ILOpCode.Ldarg_0) % 4,
        >= ILOpCode.Ldc_i4_m1 and <= ILOpCode.Ldc_i4_8 => (int)op - (int)ILOpCode.Ldc_i4_0,
        (>= ILOpCode.Ldarg_s and <= ILOpCode.Stloc_s) or ILOpCode.Unaligned => il.ReadByte(),
        >= ILOpCode.Ldarg and <= ILOpCode.Stloc => il.ReadUInt16(),
        ILOpCode.Ldc_i4_s => il.ReadSByte(),
        ILOpCode.Ldc_i8 or ILOpCode.Ldc_r8 => il.ReadInt64(),
        ILOpCode.Switch => SkipTargets(ref il),
        _ when op.IsBranch() => (op.GetBranchOperandSize() == 1 ? il.ReadSByte() : il.ReadInt32()) + il.Offset,
        _ => HasWordOperand(op) ? il.ReadInt32() : 0,
    };

    private static bool HasWordOperand(ILOpCode op) => op
        is ILOpCode.Ldc_i4 or ILOpCode.Ldc_r4 or ILOpCode.Jmp or ILOpCode.Call or ILOpCode.Calli
        or (>= ILOpCode.Callvirt and <= ILOpCode.Isinst) or ILOpCode.Unbox or (>= ILOpCode.Ldfld and <= ILOpCode.Stobj)
        or ILOpCode.Box or ILOpCode.Newarr or ILOpCode.Ldelema or ILOpCode.Ldelem or ILOpCode.Stelem or ILOpCode.Unbox_any
        or ILOpCode.Refanyval or ILOpCode.Mkrefany or ILOpCode.Ldtoken or ILOpCode.Ldftn or ILOpCode.Ldvirtftn
        or ILOpCode.Initobj or ILOpCode.Constrained or ILOpCode.Sizeof;

    private static int SkipTargets(ref BlobReader il)
    {
        int count = il.ReadInt32();
        il.Offset += count * sizeof(int);
        return count;
    }
}
