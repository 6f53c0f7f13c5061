using System.Reflection;
using System.Reflection.Metadata;
using Flightdeck.Tracer.Hook;

namespace Flightdeck.Tracer.Weaving;

/// <summary>
/// Records the calls and statements of a request. A method gets a probe at its start, at each handler and before each
/// return, and a counter at each statement. It gets no try block, so exceptions and stepping go as they did.
/// </summary>
internal sealed class ExecutionWeaver(AssemblyCopy copy, int site, bool isAsync, List<int> statements) : IProbes
{
    /// <summary>The method's place in the tree, and its counters.</summary>
    public List<byte[]> Locals { get; } = [[(byte)SignatureTypeCode.Object], [(byte)SignatureTypeCode.SZArray, (byte)SignatureTypeCode.Int32]];

    /// <summary>Puts probes into the methods whose source lies under some roots.</summary>
    public static void Weave(AssemblyCopy copy, string[] roots)
    {
        if (copy.Symbols is not { } symbols)
        {
            return;
        }
        var files = symbols.Documents.ToDictionary(handle => handle, handle => copy.OwnFile(handle, roots));
        foreach (var handle in copy.Metadata.MethodDefinitions)
        {
            if (!symbols.GetMethodDebugInformation(handle).SequencePointsBlob.IsNil && copy.BodyOf(handle) is { } body && For(copy, handle, body, files) is { } probes)
            {
                copy.Rewrite(handle, body, probes);
            }
        }
    }

    /// <summary>Gives a method's probes, or null if it is to have none. Files has the path of each of the user's own documents.</summary>
    public static ExecutionWeaver? For(AssemblyCopy copy, MethodDefinitionHandle handle, BodyRewriter body, Dictionary<DocumentHandle, string?> files)
    {
        var metadata = copy.Metadata;
        var method = metadata.GetMethodDefinition(handle);
        var information = copy.Symbols!.GetMethodDebugInformation(handle);
        var statements = information.GetSequencePoints().Where(point => !point.IsHidden).ToList();
        if (statements.Count == 0 || files[statements[0].Document] is not { } source)
        {
            return null;
        }
        statements = [.. statements.Where(point => point.Document == statements[0].Document).Take(Probe.MaxStatements)];
        // A debugger reads a plain property without running it, and nobody wants such a property in the tree.
        bool isPlainProperty = method.Attributes.HasFlag(MethodAttributes.SpecialName) && statements.Count <= 3
            && !body.Instructions.Exists(instruction => instruction.IsCall);
        bool hasTailCall = body.Instructions.Exists(instruction => instruction.Code is ILOpCode.Tail or ILOpCode.Jmp);
        if (isPlainProperty || hasTailCall || metadata.GetString(method.Name) == ".cctor")
        {
            return null;
        }
        var kickoff = information.GetStateMachineKickoffMethod();
        string spans = string.Concat(statements.Select(point => $"{point.StartLine},{point.StartColumn},{point.EndLine},{point.EndColumn} "));
        int site = copy.Import($"{Names.Of(metadata, kickoff.IsNil ? handle : kickoff)}\t{source}\t{statements[0].StartLine}\t{spans}");
        return new(copy, site, copy.IsAsync(handle), [.. statements.Select(point => point.Offset)]);
    }

    public void WriteEntry(BodyRewriter body)
    {
        body.Emit(ILOpCode.Ldstr, site).Emit(ILOpCode.Ldc_i4, statements.Count);
        // An async method's state machine starts by reading its state.
        if (isAsync && body.Instructions is [{ Code: ILOpCode.Ldarg_0 }, { Code: ILOpCode.Ldfld } state, ..])
        {
            body.Emit(ILOpCode.Ldarg_0).Copy(state);
        }
        else
        {
            body.Emit(ILOpCode.Ldc_i4_m1);
        }
        body.Emit(ILOpCode.Ldloca, body.FirstLocal).Emit(ILOpCode.Ldloca, body.FirstLocal + 1).Emit(ILOpCode.Call, Call(nameof(Probe.Enter)));
    }

    public void Write(BodyRewriter body, Instruction instruction)
    {
        WriteBefore(body, instruction);
        body.Copy(instruction);
    }

    public void WriteBefore(BodyRewriter body, Instruction instruction)
    {
        int place = body.FirstLocal, counters = place + 1, statement = statements.BinarySearch(instruction.Offset);
        foreach (var region in body.Original.ExceptionRegions)
        {
            if (region.HandlerOffset == instruction.Offset)
            {
                body.Emit(ILOpCode.Ldloc, place).Emit(ILOpCode.Call, Call(nameof(Probe.Resume)));
            }
        }
        if (statement >= 0)
        {
            body.Emit(ILOpCode.Ldloc, counters).Emit(ILOpCode.Ldc_i4, statement).Emit(ILOpCode.Ldloc, counters).Emit(ILOpCode.Ldc_i4, statement);
            body.Emit(ILOpCode.Ldelem_i4).Emit(ILOpCode.Ldc_i4_1).Emit(ILOpCode.Add).Emit(ILOpCode.Stelem_i4);
        }
        if (instruction.Code == ILOpCode.Ret)
        {
            body.Emit(ILOpCode.Ldloc, place).Emit(ILOpCode.Call, Call(nameof(Probe.Exit)));
        }
    }

    private int Call(string probe) => copy.Import(typeof(Probe), probe);
}
