using System.Reflection.Metadata;
using Flightdeck.Tracer.Hook;

namespace Flightdeck.Tracer.Weaving.Coverage;

/// <summary>Sends the calls that would lose a test's scope, or give the copy away, to their stand-ins in <see cref="Hits"/>.</summary>
internal sealed class StandIns(AssemblyCopy copy, Describer describer) : IProbes
{
    /// <summary>A list of locals may not be empty.</summary>
    public List<byte[]> Locals { get; } = [[(byte)SignatureTypeCode.IntPtr]];

    public bool Replaces(Instruction instruction)
    {
        if (!instruction.IsCall || instruction.Entity.Kind != HandleKind.MemberReference)
        {
            return false;
        }
        string callee = describer.Of(instruction.Entity);
        return callee.StartsWith("System.Runtime.Loader.AssemblyLoadContext::LoadFromAssemblyPath ", StringComparison.Ordinal)
            || (callee.StartsWith("System.Reflection.Assembly::GetReferencedAssemblies ", StringComparison.Ordinal) && instruction.Code == ILOpCode.Callvirt)
            || (callee.StartsWith("System.Threading.ThreadPool::UnsafeQueueUserWorkItem ", StringComparison.Ordinal) && callee.Contains("WaitCallback", StringComparison.Ordinal));
    }

    public void WriteEntry(BodyRewriter body)
    {
    }

    public void Write(BodyRewriter body, Instruction instruction)
    {
        if (Replaces(instruction))
        {
            var callee = describer.MemberOf(instruction.Entity);
            body.Emit(ILOpCode.Call, copy.Import(typeof(Hits), callee.Name, describer.TypesOf(callee.Signature)[0].Bytes));
        }
        else
        {
            body.Copy(instruction);
        }
    }
}

/// <summary>Notes that a method has run, and sets a flag at each of its statements. The statements are offsets, in order.</summary>
internal sealed class StatementProbes(AssemblyCopy copy, StandIns standIns, ulong method, List<int> statements) : IProbes
{
    /// <summary>The address of the flags.</summary>
    public List<byte[]> Locals { get; } = [[(byte)SignatureTypeCode.IntPtr]];

    public void WriteEntry(BodyRewriter body) => body.Load(method).Emit(ILOpCode.Ldc_i4, statements.Count)
        .Emit(ILOpCode.Call, copy.Import(typeof(Hits), nameof(Hits.Enter))).Emit(ILOpCode.Stloc, body.FirstLocal);

    public void Write(BodyRewriter body, Instruction instruction)
    {
        WriteFlag(body, instruction);
        standIns.Write(body, instruction);
    }

    public void WriteFlag(BodyRewriter body, Instruction instruction)
    {
        int statement = statements.BinarySearch(instruction.Offset);
        if (statement >= 0)
        {
            body.Emit(ILOpCode.Ldloc, body.FirstLocal).Emit(ILOpCode.Ldc_i4, statement).Emit(ILOpCode.Add).Emit(ILOpCode.Ldc_i4_1).Emit(ILOpCode.Stind_i1);
        }
    }
}

/// <summary>A method that begins a scope. Each argument is the type by which to note it, or null if it cannot be a type argument.</summary>
internal sealed record ScopeMethod(Role Role, string Type, string Name, bool IsStatic, bool HasInstance, bool IsAsync, SignatureType Result, List<byte[]?> Arguments);

/// <summary>Opens a scope around a method that also has the probes of its statements.</summary>
internal sealed class ScopeProbes(AssemblyCopy copy, StatementProbes statements, ScopeMethod method) : IProbes
{
    private const int ScopeLocal = 1, ResultLocal = 2;

    private static readonly byte[] s_object = [(byte)SignatureTypeCode.Object];

    public List<byte[]> Locals { get; } = [.. statements.Locals, s_object, method.Result.IsVoid ? s_object : method.Result.Bytes];

    public bool HasFinally => true;

    public void WriteEntry(BodyRewriter body)
    {
        body.Emit(ILOpCode.Ldc_i4, (int)method.Role).Emit(method.HasInstance ? ILOpCode.Ldarg_0 : ILOpCode.Ldnull);
        body.Emit(ILOpCode.Ldstr, copy.Import(method.Type)).Emit(ILOpCode.Ldstr, copy.Import(method.Name));
        body.Emit(ILOpCode.Call, copy.Import(typeof(Hits), nameof(Hits.Open))).Emit(ILOpCode.Stloc, body.FirstLocal + ScopeLocal);
        for (int argument = 0; argument < method.Arguments.Count; argument++)
        {
            byte[]? type = method.Arguments[argument];
            body.Emit(ILOpCode.Ldloc, body.FirstLocal + ScopeLocal);
            // The scope itself stands for a value that cannot be shown.
            body.Emit(type == null ? ILOpCode.Dup : ILOpCode.Ldarg, type == null ? null : argument + (method.IsStatic ? 0 : 1));
            body.Emit(ILOpCode.Call, copy.Import(typeof(Hits), nameof(Hits.Note), type ?? s_object));
        }
        statements.WriteEntry(body);
    }

    public void Write(BodyRewriter body, Instruction instruction)
    {
        // A try block allows neither a return nor a tail call.
        if (instruction.Code is not (ILOpCode.Ret or ILOpCode.Tail))
        {
            statements.Write(body, instruction);
            return;
        }
        statements.WriteFlag(body, instruction);
        if (instruction.Code == ILOpCode.Ret)
        {
            (method.Result.IsVoid ? body : body.Emit(ILOpCode.Stloc, body.FirstLocal + ResultLocal)).Leave();
        }
    }

    public void WriteFinally(BodyRewriter body)
    {
        string result = method.Result.Name;
        bool isTask = result.StartsWith("System.Threading.Tasks.", StringComparison.Ordinal) && result[^1] is not ('&' or '*') && !result.EndsWith("[]", StringComparison.Ordinal);
        body.Emit(ILOpCode.Ldloc, body.FirstLocal + ScopeLocal);
        // The scope itself stands for work whose end cannot be seen.
        body.Emit(isTask ? ILOpCode.Ldloc : method.IsAsync ? ILOpCode.Dup : ILOpCode.Ldnull, isTask ? body.FirstLocal + ResultLocal : null);
        body.Emit(ILOpCode.Call, copy.Import(typeof(Hits), nameof(Hits.Close), isTask ? method.Result.Bytes : s_object));
    }

    public void WriteExit(BodyRewriter body) =>
        (method.Result.IsVoid ? body : body.Emit(ILOpCode.Ldloc, body.FirstLocal + ResultLocal)).Emit(ILOpCode.Ret);
}
