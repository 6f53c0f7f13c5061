using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Flightdeck.Tracer.Weaving;

/// <summary>One instruction of a method's body. Operand is the offset of its operand, and End that of the next instruction.</summary>
internal sealed record Instruction(ILOpCode Code, byte[] Body, int Offset, int Operand, int End)
{
    public const int TwoBytePrefix = 0xFE;

    private static readonly Dictionary<int, OpCode> s_facts = ListFacts();

    public OpCode Facts => FactsOf(Code);

    public bool IsCall => Code is ILOpCode.Call or ILOpCode.Callvirt or ILOpCode.Newobj;

    public bool HasToken => Facts.OperandType is OperandType.InlineField or OperandType.InlineMethod or OperandType.InlineSig
        or OperandType.InlineString or OperandType.InlineTok or OperandType.InlineType;

    public int Token => BitConverter.ToInt32(Body, Operand);

    public EntityHandle Entity => MetadataTokens.EntityHandle(Token);

    /// <summary>The offsets that the instruction may branch to.</summary>
    public int[] Targets => Code == ILOpCode.Switch ? [.. Enumerable.Range(1, Token).Select(arm => End + BitConverter.ToInt32(Body, Operand + (arm * sizeof(int))))]
        : Code.IsBranch() ? [End + (End - Operand == 1 ? (sbyte)Body[Operand] : Token)] : [];

    public static OpCode FactsOf(ILOpCode code) => s_facts[(int)code];

    public static List<Instruction> Decode(byte[] body)
    {
        List<Instruction> instructions = [];
        for (int offset = 0; offset < body.Length; offset = instructions[^1].End)
        {
            bool isLong = body[offset] == TwoBytePrefix;
            int operand = offset + (isLong ? 2 : 1);
            var code = (ILOpCode)(isLong ? (TwoBytePrefix << 8) | body[offset + 1] : body[offset]);
            instructions.Add(new(code, body, offset, operand, operand + OperandSize(code, body, operand)));
        }
        return instructions;
    }

    private static Dictionary<int, OpCode> ListFacts()
    {
        Dictionary<int, OpCode> facts = [];
        foreach (var field in typeof(OpCodes).GetFields())
        {
            var code = (OpCode)field.GetValue(null)!;
            facts[(ushort)code.Value] = code;
        }
        return facts;
    }

    private static int OperandSize(ILOpCode code, byte[] body, int at) => FactsOf(code).OperandType switch
    {
        OperandType.InlineNone => 0,
        OperandType.ShortInlineBrTarget or OperandType.ShortInlineI or OperandType.ShortInlineVar => 1,
        OperandType.InlineVar => 2,
        OperandType.InlineI8 or OperandType.InlineR => 8,
        OperandType.InlineSwitch => sizeof(int) * (1 + BitConverter.ToInt32(body, at)),
        _ => 4,
    };
}
