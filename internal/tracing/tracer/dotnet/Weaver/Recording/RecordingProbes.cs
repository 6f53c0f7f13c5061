using System.Reflection.Emit;
using System.Reflection.Metadata;
using Flightdeck.Tracer.Hook;

namespace Flightdeck.Tracer.Weaving.Recording;

/// <summary>Writes the probes that a plan asks for. A server's method also gets the probes that follow a request.</summary>
internal sealed class RecordingProbes : IProbes
{
    private readonly WovenMethod _method;
    private readonly Variables _variables;
    private readonly Plan _plan;
    private readonly ExecutionWeaver? _execution;
    private readonly AssemblyCopy _copy;
    private readonly BodyRewriter _body;
    private readonly ulong _key;
    private readonly Dictionary<int, int> _positions, _statements;
    private readonly Dictionary<string, int> _temporaries = [];

    public RecordingProbes(WovenMethod method, Variables variables, Plan plan, ulong key, ExecutionWeaver? execution)
    {
        (_method, _variables, _plan, _key, _execution, _copy, _body) = (method, variables, plan, key, execution, method.Module.Copy, method.Body);
        _positions = _body.Instructions.Select((instruction, at) => (instruction.Offset, at)).ToDictionary();
        _statements = method.Statements.Select((statement, at) => (statement.Offset, at)).ToDictionary();
        Locals = [.. execution?.Locals ?? []];
        Declare("frame", Sig.Object.Bytes);
        Declare("result", method.Returns.Code == Sig.Void ? Sig.Object.Bytes : method.Returns.Bytes);
        Declare("holder", Sig.Object.Bytes);
        Declare("index", Sig.NativeInt.Bytes);
        foreach (var write in _body.Instructions.Where((_, at) => plan.Around[at].Site >= 0))
        {
            Declare(Convert.ToHexString(WrittenType(write).Bytes), WrittenType(write).Bytes);
        }
    }

    public List<byte[]> Locals { get; }

    public bool HasFinally => true;

    public void WriteEntry(BodyRewriter body)
    {
        _execution?.WriteEntry(body);
        bool resumes = _method.IsMoveNext && _method.Owner.Code == Slot.Class;
        body.Load(_key).Emit(resumes ? ILOpCode.Ldarg_0 : ILOpCode.Ldnull);
        if (resumes && !_method.IsAsync && body.Instructions is [{ Code: ILOpCode.Ldarg_0 }, { Code: ILOpCode.Ldfld } state, ..])
        {
            body.Emit(ILOpCode.Ldarg_0).Copy(state);
            Call(nameof(Recorder.EnterIterator));
        }
        else
        {
            Call(nameof(Recorder.Enter));
        }
        body.Emit(ILOpCode.Stloc, Local("frame"));
        Record(_plan.AtEntry);
    }

    public void Write(BodyRewriter body, Instruction instruction)
    {
        int at = _positions[instruction.Offset], last = at;
        // Nothing may come between a prefix and its instruction, so the probes before the instruction go before the prefix.
        while (body.Instructions[last].Facts.OpCodeType == OpCodeType.Prefix)
        {
            last++;
        }
        if (at == 0 || body.Instructions[at - 1].Facts.OpCodeType != OpCodeType.Prefix)
        {
            _execution?.WriteBefore(body, instruction);
            WriteStart(instruction.Offset);
            WriteBefore(body.Instructions[last], _plan.Around[last]);
        }
        if (instruction.Code == ILOpCode.Ret)
        {
            WriteReturn(_plan.Around[at]);
        }
        else if (instruction.Code != ILOpCode.Tail)
        {
            body.Copy(instruction);
            WriteAfter(instruction, _plan.Around[at]);
        }
    }

    public void WriteFinally(BodyRewriter body) => WithFrame().Call(nameof(Recorder.Exit));

    public void WriteExit(BodyRewriter body) => (_method.Returns.Code == Sig.Void ? body : body.Emit(ILOpCode.Ldloc, Local("result"))).Emit(ILOpCode.Ret);

    private void Declare(string name, byte[] type)
    {
        if (_temporaries.TryAdd(name, Locals.Count))
        {
            Locals.Add(type);
        }
    }

    private int Local(string name) => _body.FirstLocal + _temporaries[name];

    private int Local(Sig type) => Local(Convert.ToHexString(type.Bytes));

    private RecordingProbes WithFrame(int? site = null)
    {
        _body.Emit(ILOpCode.Ldloc, Local("frame"));
        _ = site == null ? _body : _body.Emit(ILOpCode.Ldc_i4, site);
        return this;
    }

    private void Call(string probe) => _body.Emit(ILOpCode.Call, _copy.Import(typeof(Recorder), probe));

    /// <summary>Gives the type of a local that can hold the value of a write to a field or to an array.</summary>
    private Sig WrittenType(Instruction write)
    {
        Sig Primitive(PrimitiveTypeCode code) => _method.Module.Signatures.GetPrimitiveType(code);
        var type = write.Code switch
        {
            ILOpCode.Stfld => _method.UseOf(write).Types[0],
            ILOpCode.Stelem => _method.Module.TypeOf(write.Entity, _method.Context),
            ILOpCode.Stelem_ref => Sig.Object,
            ILOpCode.Stelem_i => Sig.NativeInt,
            ILOpCode.Stelem_i8 => Primitive(PrimitiveTypeCode.Int64),
            ILOpCode.Stelem_r4 => Primitive(PrimitiveTypeCode.Single),
            ILOpCode.Stelem_r8 => Primitive(PrimitiveTypeCode.Double),
            _ => Primitive(PrimitiveTypeCode.Int32),
        };
        return type.Code == Slot.Class ? Sig.Object : type;
    }

    private void WriteStart(int offset)
    {
        if (_body.Original.ExceptionRegions.Any(region => region.HandlerOffset == offset || (region.Kind == ExceptionRegionKind.Filter && region.FilterOffset == offset)))
        {
            WithFrame().Call(nameof(Recorder.Handle));
            Record(_plan.AtHandler);
        }
        if (_statements.TryGetValue(offset, out int statement))
        {
            WithFrame(statement).Call(nameof(Recorder.Step));
        }
    }

    private void WriteBefore(Instruction instruction, Probes probes)
    {
        bool isItem = instruction.Code == ILOpCode.Ldelema ? probes.Lends : probes.Site >= 0 && instruction.Code != ILOpCode.Stfld;
        if (probes.Site >= 0)
        {
            _body.Emit(ILOpCode.Stloc, Local(WrittenType(instruction)));
        }
        if (isItem)
        {
            _body.Emit(ILOpCode.Conv_i).Emit(ILOpCode.Stloc, Local("index"));
        }
        if (isItem || probes.Site >= 0)
        {
            _body.Emit(ILOpCode.Dup).Emit(ILOpCode.Stloc, Local("holder"));
        }
        if (isItem)
        {
            _body.Emit(ILOpCode.Ldloc, Local("index"));
        }
        if (probes.Site >= 0)
        {
            _body.Emit(ILOpCode.Ldloc, Local(WrittenType(instruction)));
        }
        if (probes.Lends && instruction.Code == ILOpCode.Ldflda)
        {
            Lend(_plan.Escapes);
        }
        if (_method.Completes(instruction) != null)
        {
            WithFrame().Call(nameof(Recorder.Done));
        }
        // An async method clears its variables before it completes, so it looks at them when it leaves its body.
        if (_method.IsAsync && instruction.Code is ILOpCode.Leave or ILOpCode.Leave_s)
        {
            LookAtObjects();
        }
    }

    private void WriteAfter(Instruction instruction, Probes probes)
    {
        if (probes.Site >= 0)
        {
            WriteShared(instruction, probes.Site);
        }
        else if (probes.Lends && instruction.Code == ILOpCode.Ldelema)
        {
            WithFrame();
            _body.Emit(ILOpCode.Ldloc, Local("holder")).Emit(ILOpCode.Ldloc, Local("index"));
            Call(nameof(Recorder.LendItem));
            Forget(Local("holder"), Sig.Object);
        }
        else if (probes.Lends && instruction.Code != ILOpCode.Ldflda)
        {
            Lend(probes.Escapes);
        }
        if (probes.IsOpaque)
        {
            WithFrame().Call(nameof(Recorder.Opaque));
        }
        Record(probes);
    }

    private void WriteShared(Instruction write, int site)
    {
        var type = WrittenType(write);
        WithFrame(site);
        _body.Emit(ILOpCode.Ldloc, Local("holder"));
        if (write.Code == ILOpCode.Stfld)
        {
            _body.Emit(ILOpCode.Ldloca, Local(type));
            CallWithType(type, nameof(Recorder.Field), nameof(Recorder.FieldTyped));
        }
        else
        {
            _body.Emit(ILOpCode.Ldloc, Local("index"));
            Call(nameof(Recorder.Element));
        }
        Forget(Local("holder"), Sig.Object);
        Forget(Local(type), type);
    }

    /// <summary>A local of the probes must not keep an object alive.</summary>
    private void Forget(int local, Sig type)
    {
        if (type.Code == Slot.Class)
        {
            _body.Emit(ILOpCode.Ldnull).Emit(ILOpCode.Stloc, local);
        }
        else if (type.Code == Slot.ValueType)
        {
            _body.Emit(ILOpCode.Ldloca, local).Emit(ILOpCode.Initobj, _copy.ImportType(type.Bytes));
        }
    }

    private void Lend(bool escapes)
    {
        _body.Emit(ILOpCode.Dup);
        WithFrame(escapes ? 1 : 0).Call(nameof(Recorder.Lend));
    }

    private void WriteReturn(Probes probes)
    {
        if (_method.Returns.Code != Sig.Void)
        {
            _body.Emit(ILOpCode.Stloc, Local("result"));
        }
        Record(probes);
        if (!_method.IsAsync && Array.Exists(_plan.Around, around => around.IsOpaque))
        {
            LookAtObjects();
        }
        WithFrame().Call(nameof(Recorder.Returning));
        _body.Leave();
    }

    /// <summary>A last look shows whether library code has changed the objects that the method was holding.</summary>
    private void LookAtObjects()
    {
        foreach (var variable in _variables.All.Where(variable => variable.Type.IsMutable && variable != _variables.Result))
        {
            Load(variable, address: false);
            WithFrame().Call(nameof(Recorder.Look));
        }
    }

    private void Record(Probes probes)
    {
        foreach (var (variable, site) in probes.Records)
        {
            var type = variable.Type;
            WithFrame(site);
            if (variable.Home == Home.Static)
            {
                _body.Emit(ILOpCode.Ldnull).Emit(ILOpCode.Ldsflda, variable.Slot);
                CallWithType(type, nameof(Recorder.Field), nameof(Recorder.FieldTyped));
            }
            else if (type.Code is (>= Slot.Boolean and <= Slot.UInt64) or Slot.Double)
            {
                _body.Emit(ILOpCode.Ldc_i4, type.Code);
                Load(variable, address: false);
                Call(type.Code == Slot.Double ? nameof(Recorder.StoreDouble) : type.Code >= Slot.Int64 ? nameof(Recorder.StoreLong) : nameof(Recorder.StoreInt));
            }
            else
            {
                Load(variable, address: type.Target == null);
                CallWithType(type.Target ?? type, nameof(Recorder.Store), nameof(Recorder.StoreTyped));
            }
        }
    }

    private void CallWithType(Sig type, string byCode, string byToken)
    {
        bool needsToken = type.Code == Slot.ValueType;
        _body.Emit(needsToken ? ILOpCode.Ldtoken : ILOpCode.Ldc_i4, needsToken ? _copy.ImportType(type.Bytes) : type.Code);
        Call(needsToken ? byToken : byCode);
    }

    private void Load(Variable variable, bool address) => _ = variable.Home switch
    {
        Home.Argument => _body.Emit(address ? ILOpCode.Ldarga : ILOpCode.Ldarg, variable.Slot),
        Home.Hoisted => _body.Emit(ILOpCode.Ldarg_0).Emit(address ? ILOpCode.Ldflda : ILOpCode.Ldfld, variable.Slot),
        _ => _body.Emit(address ? ILOpCode.Ldloca : ILOpCode.Ldloc, variable.Home == Home.Result ? Local("result") : variable.Slot),
    };
}
