using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Flightdeck.Tracer.Weaving;

/// <summary>What to put into one method. The body is written twice, so each member must write the same code on every call.</summary>
internal interface IProbes
{
    /// <summary>The types of the locals that the probes need, as they stand in a signature.</summary>
    List<byte[]> Locals { get; }

    /// <summary>Asks for a try block around the method's own code, whose finally handler <see cref="WriteFinally"/> writes.</summary>
    bool HasFinally => false;

    void WriteEntry(BodyRewriter body);

    /// <summary>Writes the probes before an instruction, and then the instruction or whatever takes its place.</summary>
    void Write(BodyRewriter body, Instruction instruction);

    void WriteFinally(BodyRewriter body)
    {
    }

    /// <summary>Writes the code after the finally handler, to which <see cref="BodyRewriter.Leave"/> leads.</summary>
    void WriteExit(BodyRewriter body)
    {
    }
}

/// <summary>Writes a method's body again with probes, and moves its branches and handlers to suit.</summary>
internal sealed class BodyRewriter
{
    private const int FatHeader = 0x3003, MoreSections = 0x8, ZeroLocals = 0x10, FatHandlers = 0x41, HandlerSize = 24;
    private const int ProbeStack = 5;

    private readonly int[] _moved;
    private readonly BlobBuilder _code = new();
    private int _exit;

    public BodyRewriter(MethodBodyBlock original)
    {
        byte[] code = original.GetILBytes()!;
        (Original, Instructions, _moved) = (original, Instruction.Decode(code), new int[code.Length + 1]);
    }

    public MethodBodyBlock Original { get; }

    public List<Instruction> Instructions { get; }

    /// <summary>The number of the first local that belongs to the probes.</summary>
    public int FirstLocal { get; private set; }

    /// <summary>Gives an instruction's new offset, which is that of any probe put before it.</summary>
    public int Moved(int offset) => _moved[offset];

    /// <summary>Gives the new body. The signature is that of the method's own locals, followed by those of the probes.</summary>
    public byte[] Write(IProbes probes, int signature, int firstLocal)
    {
        FirstLocal = firstLocal;
        // The first pass finds the offsets that the second one's branches need.
        WriteCode(probes);
        WriteCode(probes);
        int handlers = Original.ExceptionRegions.Length + (probes.HasFinally ? 1 : 0);
        bool zeroesLocals = Original.LocalVariablesInitialized || Original.LocalSignature.IsNil || probes.HasFinally;
        var target = new BlobBuilder();
        target.WriteUInt16((ushort)(FatHeader | (handlers == 0 ? 0 : MoreSections) | (zeroesLocals ? ZeroLocals : 0)));
        target.WriteUInt16((ushort)(Original.MaxStack + ProbeStack));
        target.WriteInt32(_code.Count);
        target.WriteInt32(signature);
        _code.WriteContentTo(target);
        if (handlers > 0)
        {
            target.Align(sizeof(int));
            target.WriteInt32(FatHandlers | ((sizeof(int) + (HandlerSize * handlers)) << 8));
            WriteHandlers(target, probes.HasFinally);
        }
        return target.ToArray();
    }

    public BodyRewriter Emit(ILOpCode code, int? operand = null)
    {
        if ((int)code > byte.MaxValue)
        {
            _code.WriteByte(Instruction.TwoBytePrefix);
        }
        _code.WriteByte((byte)code);
        if (operand is { } value)
        {
            _code.WriteReference(value, isSmall: Instruction.FactsOf(code).OperandType == OperandType.InlineVar);
        }
        return this;
    }

    public BodyRewriter Load(ulong constant)
    {
        Emit(ILOpCode.Ldc_i8)._code.WriteUInt64(constant);
        return this;
    }

    /// <summary>Leaves the try block that <see cref="IProbes.HasFinally"/> has asked for.</summary>
    public void Leave() => Branch(ILOpCode.Leave, _exit);

    public void Copy(Instruction instruction)
    {
        var (code, body, offset, _, end) = instruction;
        if (code.IsBranch())
        {
            Branch(code.GetLongBranch(), Moved(instruction.Targets[0]));
        }
        else if (code == ILOpCode.Switch)
        {
            int movedEnd = _code.Count + end - offset;
            _code.WriteBytes(body, offset, 1 + sizeof(int));
            Array.ForEach(instruction.Targets, target => _code.WriteInt32(Moved(target) - movedEnd));
        }
        else
        {
            _code.WriteBytes(body, offset, end - offset);
        }
    }

    private void Branch(ILOpCode code, int target) => Emit(code, target - (_code.Count + 1 + sizeof(int)));

    private void WriteCode(IProbes probes)
    {
        _code.Clear();
        probes.WriteEntry(this);
        foreach (var instruction in Instructions)
        {
            _moved[instruction.Offset] = _code.Count;
            probes.Write(this, instruction);
        }
        _moved[^1] = _code.Count;
        if (probes.HasFinally)
        {
            probes.WriteFinally(this);
            _exit = Emit(ILOpCode.Endfinally)._code.Count;
            probes.WriteExit(this);
        }
    }

    private void WriteHandlers(BlobBuilder target, bool hasFinally)
    {
        void Write(ExceptionRegionKind kind, int tryStart, int tryEnd, int start, int end, int detail) =>
            Array.ForEach([(int)kind, tryStart, tryEnd - tryStart, start, end - start, detail], target.WriteInt32);

        foreach (var region in Original.ExceptionRegions)
        {
            int detail = region.Kind switch
            {
                ExceptionRegionKind.Catch => MetadataTokens.GetToken(region.CatchType),
                ExceptionRegionKind.Filter => Moved(region.FilterOffset),
                _ => 0,
            };
            Write(region.Kind, Moved(region.TryOffset), Moved(region.TryOffset + region.TryLength),
                Moved(region.HandlerOffset), Moved(region.HandlerOffset + region.HandlerLength), detail);
        }
        if (hasFinally)
        {
            Write(ExceptionRegionKind.Finally, Moved(0), _moved[^1], _moved[^1], _exit, 0);
        }
    }
}
