using System.Reflection.Emit;
using System.Reflection.Metadata;
using Flightdeck.Tracer.Hook;

namespace Flightdeck.Tracer.Weaving.Recording;

/// <summary>The probes around one instruction.</summary>
internal sealed class Probes
{
    /// <summary>The variables to record after it, each with its site.</summary>
    public List<(Variable Variable, int Site)> Records { get; } = [];

    /// <summary>The site of the field or item that it writes, or -1.</summary>
    public int Site { get; set; } = -1;

    /// <summary>The object that it gives, or the holder of the address that it gives, goes where no probe sees a write.</summary>
    public bool Lends { get; set; }

    /// <summary>What it lends is kept, and may be changed at any later time.</summary>
    public bool Escapes { get; set; }

    public bool IsOpaque { get; set; }
}

/// <summary>
/// Decides where a method needs probes, by following what is on its stack from the first instruction to the last.
/// That also tells what each written value may have been copied from.
/// </summary>
internal sealed class Plan
{
    private const int MaxSources = 8, MaxPath = 8;

    private readonly WovenMethod _method;
    private readonly Variables _variables;
    private readonly List<Instruction> _code;
    private readonly Dictionary<int, List<Operand>> _arriving = [];
    private readonly Dictionary<string, string[][]> _temporaries = [];
    private readonly Dictionary<Variable, int> _looks = [];
    private readonly Dictionary<int, Variable> _statics = [];
    private readonly List<Variable> _exposed, _addressed = [];
    private readonly List<int> _effects = [];
    private List<Operand> _stack = [];
    private StatementMap? _statement;
    private int _at;

    public Plan(WovenMethod method, Variables variables)
    {
        (_method, _variables, _code) = (method, variables, method.Body.Instructions);
        Around = [.. _code.Select(_ => new Probes())];
        Escapes = method.Returns.Target != null || method.Locals.Any(IsAlias);
        _exposed = variables.All.FindAll(variable => variable.Home != Home.Result && IsAlias(variable.Type) && !variable.Type.IsPointer);
        foreach (var region in method.Body.Original.ExceptionRegions.Where(region => region.Kind is ExceptionRegionKind.Catch or ExceptionRegionKind.Filter))
        {
            _arriving[region.HandlerOffset] = _arriving[region.Kind == ExceptionRegionKind.Filter ? region.FilterOffset : region.HandlerOffset] = [new([["throw"]]) { IsObject = true }];
        }
        var statements = method.Statements.ToDictionary(statement => statement.Offset);
        for (_at = 0; _at < _code.Count; _at++)
        {
            _statement = statements.GetValueOrDefault(_code[_at].Offset) ?? _statement;
            Visit(_code[_at]);
        }
        _exposed.AddRange(Escapes ? _addressed.Except(_exposed).ToList() : []);
        _exposed.FindAll(variable => variable.Home != Home.Static).ForEach(variable => variables.Maps[variable.Index].Alias = true);
        _effects.ForEach(at => _exposed.ForEach(variable => Look(Around[at], variable)));
        _exposed.Union(_addressed).ToList().ForEach(variable => Look(AtHandler, variable));

        // A method that starts in the middle of a state machine's life knows none of its variables.
        bool knowsNothing = method.IsInMachine && (!method.IsMoveNext || method.Owner.Code != Slot.Class);
        foreach (var variable in variables.All.Where(variable => variables.Maps[variable.Index].Argument > 0 || (knowsNothing && variable.Home == Home.Hoisted)))
        {
            AtEntry.Records.Add((variable, Site(knowsNothing ? SiteKind.Look : SiteKind.Argument, variable, null)));
        }
    }

    /// <summary>The probes of each instruction.</summary>
    public Probes[] Around { get; }

    public Probes AtEntry { get; } = new();

    public Probes AtHandler { get; } = new();

    public List<SiteMap> Sites { get; } = [];

    /// <summary>Whether an address that the method takes may outlive its statement.</summary>
    public bool Escapes { get; }

    private Probes Here => Around[_at];

    private static string[][] Either(string[][] first, string[][] second) =>
        first.Concat(second).DistinctBy(path => string.Join('\t', path)).ToArray() is { Length: <= MaxSources } both ? both : Operand.Computed.From;

    private static string[][] Extended(Operand holder, string step) =>
        Array.ConvertAll(holder.From, path => (path.Length is 0 or > MaxPath) ? [] : (string[])[.. path, step]);

    private static string Indexed(Operand index) => index.From is [[['v' or '#', ..] only]] ? "[" + only : "[";

    private bool IsAlias(Sig type) => type.Target != null || type.IsPointer || _method.Module.IsRefStruct(type);

    private int Site(SiteKind kind, Variable? variable, string[][]? from, string? field = null)
    {
        Sites.Add(new(kind, variable?.Index ?? 0, variable?.Home == Home.Static ? variable.Name : field, from is [[]] ? null : from));
        return Sites.Count - 1;
    }

    private void Look(Probes probes, Variable variable)
    {
        if (!probes.Records.Exists(record => record.Variable == variable))
        {
            probes.Records.Add((variable, _looks.TryGetValue(variable, out int site) ? site : _looks[variable] = Site(SiteKind.Look, variable, null)));
        }
    }

    private void Write(Variable variable, string[][] from) => Here.Records.Add((variable, Site(SiteKind.Write, variable, from)));

    private Operand Pop()
    {
        var top = _stack.Count > 0 ? _stack[^1] : throw new NotSupportedException("its stack cannot be followed");
        _stack.RemoveAt(_stack.Count - 1);
        return top;
    }

    private void Push(Sig type, string[][] from, Variable[]? targets = null) => _stack.Add(new(from)
    {
        IsObject = type.Code == Slot.Class,
        Lenders = type.IsMutable ? [_at] : [],
        Targets = targets ?? [],
    });

    private void Visit(Instruction instruction)
    {
        if (_arriving.Remove(instruction.Offset, out var arriving))
        {
            _stack = Merged(_stack, arriving);
        }
        if (!VisitVariable(instruction) && !VisitMember(instruction))
        {
            VisitOther(instruction);
        }
        foreach (int target in instruction.Targets.Where(target => target > instruction.Offset))
        {
            _arriving[target] = Merged(_arriving.GetValueOrDefault(target) ?? [], (instruction.Code is ILOpCode.Leave or ILOpCode.Leave_s) ? [] : _stack);
        }
        if (instruction.Facts.FlowControl is FlowControl.Branch or FlowControl.Return or FlowControl.Throw)
        {
            _stack = [];
        }
    }

    private static List<Operand> Merged(List<Operand> first, List<Operand> second) => first.Count != second.Count ? [.. second]
        : [.. first.Zip(second, (a, b) => new Operand(Either(a.From, b.From))
        {
            IsObject = a.IsObject && b.IsObject,
            IsMachine = a.IsMachine && b.IsMachine,
            IsPlaced = a.IsPlaced && b.IsPlaced,
            Lenders = [.. a.Lenders.Union(b.Lenders)],
            Targets = [.. a.Targets.Union(b.Targets)],
        })];

    private bool VisitVariable(Instruction instruction)
    {
        var (home, slot) = Variables.SlotOf(instruction);
        if (slot < 0)
        {
            return false;
        }
        string name = instruction.Facts.Name!;
        var type = home == Home.Local ? _method.Locals[slot] : _method.Arguments[slot];
        Access(name.StartsWith("st", StringComparison.Ordinal), name is [_, _, _, _, _, 'a', ..], _variables.At(home, slot), $"{home}{slot}", type);
        if (_method.IsInMachine && instruction.Code == ILOpCode.Ldarg_0)
        {
            _stack[^1] = Operand.Computed with { IsMachine = true };
        }
        return true;
    }

    /// <summary>Follows a load or a store. A variable without a name is not recorded, but passes on what it was given.</summary>
    private void Access(bool stores, bool takesAddress, Variable? variable, string temporary, Sig type, Operand? stored = null)
    {
        if (stores)
        {
            var value = stored ?? Pop();
            if (type.Target != null || type.IsPointer)
            {
                Lend(value);
            }
            if (variable != null)
            {
                Write(variable, value.From);
            }
            _temporaries[temporary] = Either(_temporaries.GetValueOrDefault(temporary) ?? [], value.From);
            return;
        }
        string[][] from = variable == null ? _temporaries.GetValueOrDefault(temporary) ?? [[]]
            : [[variable.Home == Home.Static ? "s" + variable.Name : $"v{variable.Index}"]];
        if (!takesAddress)
        {
            Push(type, from, type.Target != null && variable != null ? [variable] : null);
            return;
        }
        _stack.Add(new(from) { IsPlaced = true, Targets = variable == null ? [] : [variable] });
        if (variable != null && !_addressed.Contains(variable))
        {
            _addressed.Add(variable);
        }
    }

    private bool VisitMember(Instruction instruction)
    {
        var code = instruction.Code;
        if (instruction.IsCall)
        {
            VisitCall(instruction, _method.UseOf(instruction));
        }
        else if (code is ILOpCode.Ldsfld or ILOpCode.Ldsflda or ILOpCode.Stsfld)
        {
            var field = _method.UseOf(instruction);
            if (!_statics.TryGetValue(instruction.Token, out var variable) && _method.Module.IsSharedStatic(instruction.Entity, field))
            {
                _statics[instruction.Token] = variable = new(0, Home.Static, instruction.Token, field.Types[0], $"{field.Owner.Key} {field.Name}");
            }
            Access(code == ILOpCode.Stsfld, code == ILOpCode.Ldsflda, variable, $"static{_at}", field.Types[0]);
        }
        else if (code is ILOpCode.Ldfld or ILOpCode.Ldflda or ILOpCode.Stfld)
        {
            VisitField(code, _method.UseOf(instruction));
        }
        else
        {
            return false;
        }
        return true;
    }

    private void VisitField(ILOpCode code, Use field)
    {
        var value = code == ILOpCode.Stfld ? Pop() : null;
        var holder = Pop();
        if (holder.IsMachine || (_method.IsInMachine && field.Owner.Key == _method.Owner.Key))
        {
            Access(value != null, code == ILOpCode.Ldflda, _variables.Hoisted(field.Name), field.Name, field.Types[0], value);
        }
        else if (code == ILOpCode.Ldfld)
        {
            Push(field.Types[0], Extended(holder, "." + field.Name));
        }
        else if (code == ILOpCode.Ldflda)
        {
            var address = holder.IsObject ? Operand.Computed with { IsPlaced = true, Lenders = [_at] } : holder;
            _stack.Add(address with { From = Extended(holder, "." + field.Name) });
        }
        else if (holder.IsObject)
        {
            Here.Site = Site(SiteKind.Write, null, value!.From, $"{field.Owner.Key} {field.Name}");
            _effects.Add(_at);
        }
        else
        {
            WriteThrough(holder, null);
        }
    }

    /// <summary>Follows a write to an address. From is given if the write replaces all that lies there.</summary>
    private void WriteThrough(Operand address, string[][]? from)
    {
        if (from != null && address is { Targets: [var whole], From: [[_]] })
        {
            Write(whole, from);
        }
        Here.IsOpaque |= !address.IsPlaced;
        Lend(address);
        _effects.Add(_at);
    }

    private void Lend(Operand operand)
    {
        Array.ForEach(operand.Lenders, lender => Around[lender].Lends = true);
        foreach (var variable in operand.Targets)
        {
            Look(Here, variable);
            if (variable.Home != Home.Static && _statement?.Lends.Contains(variable.Index) == false)
            {
                _statement.Lends.Add(variable.Index);
            }
        }
    }

    private void VisitCall(Instruction instruction, Use callee)
    {
        bool creates = instruction.Code == ILOpCode.Newobj, hasInstance = callee.HasThis && !creates;
        var arguments = new Operand[callee.Types.Length - (hasInstance ? 0 : 1)];
        for (int position = arguments.Length - 1; position >= 0; position--)
        {
            arguments[position] = Pop();
        }
        // A call through an interface on a struct, as when foreach disposes of a list's enumerator, goes to that struct.
        if (_at > 0 && _code[_at - 1].Code == ILOpCode.Constrained && _method.Module.TypeOf(_code[_at - 1].Entity, _method.Context) is { Key: not "" } target)
        {
            callee = callee with { Owner = target };
        }
        var reach = _method.Module.ReachOf(instruction.Entity, callee);
        for (int position = 0; position < arguments.Length; position++)
        {
            var argument = arguments[position];
            if (position == 0 && hasInstance && callee.Name == ".ctor" && !argument.IsObject)
            {
                WriteThrough(argument, Operand.Computed.From);
            }
            else if (argument.IsObject ? reach >= Reach.Arguments : !(position == 0 && hasInstance && Libraries.KeepsInstance(callee)))
            {
                Lend(argument);
            }
            if (argument.IsMachine && reach == Reach.Own)
            {
                _variables.All.FindAll(variable => variable.Home == Home.Hoisted).ForEach(variable => Look(Here, variable));
            }
        }
        // A delegate of a library's method, as in Where(seen.Add), changes its target whenever something calls it.
        if (creates && arguments.Length == 2 && _code[_at - 1].Code is ILOpCode.Ldftn or ILOpCode.Ldvirtftn
            && _method.Module.ReachOf(_code[_at - 1].Entity, _method.UseOf(_code[_at - 1])) >= Reach.Arguments)
        {
            Array.ForEach(arguments[0].Lenders, lender => Around[lender].Lends = Around[lender].Escapes = true);
        }
        bool changesUnseen = reach == Reach.Arguments && hasInstance && arguments[0] is { IsObject: true, Lenders: [] } && callee.Owner.Key != "System.String";
        Here.IsOpaque |= reach == Reach.Anything || changesUnseen;
        // Once it has told its builder to await, an async method may be running on another thread already.
        if (!callee.Owner.Key.Contains("MethodBuilder", StringComparison.Ordinal))
        {
            _effects.Add(_at);
        }
        if (reach == Reach.Own || callee.Name == "Invoke" || callee.Owner.Key.Contains(".I", StringComparison.Ordinal))
        {
            _statement?.Calls.Add(new(callee.Name, reach == Reach.Own, [.. (creates ? [Operand.Computed, .. arguments] : arguments).Select(argument => argument.From)]));
        }
        if (creates)
        {
            // Only the token of a generic type says whether that is a class.
            _stack.Add(Operand.Computed with { IsObject = true, Lenders = callee.Owner is { Code: Slot.Class, Arguments.IsEmpty: false } ? [_at] : [] });
        }
        else if (callee.Types[0].Code != Sig.Void)
        {
            // A returned reference may be any of those that went in.
            Push(callee.Types[0], ResultOf(callee, arguments), callee.Types[0].Target == null ? null : [.. arguments.SelectMany(argument => argument.Targets)]);
        }
    }

    private static string[][] ResultOf(Use callee, Operand[] arguments) => (callee.Name, arguments) switch
    {
        ("GetResult", [_]) => [["await"]],
        ("get_Item", [var holder, var index]) => [.. Extended(holder, Indexed(index)), ["c" + callee.Name]],
        (['g', 'e', 't', '_', .. var property], [var holder]) when callee.HasThis => [["c" + callee.Name], .. Extended(holder, "." + property).Where(path => path.Length > 0)],
        _ => [["c" + callee.Name]],
    };

    private void VisitOther(Instruction instruction)
    {
        switch (instruction.Code)
        {
            case ILOpCode.Dup:
                _stack.Add(Pop());
                _stack.Add(_stack[^1]);
                break;
            case ILOpCode.Castclass or ILOpCode.Isinst or ILOpCode.Box or ILOpCode.Unbox_any:
                var cast = Pop();
                _stack.Add(cast with { IsObject = true, Lenders = instruction.Code == ILOpCode.Unbox_any ? [] : cast.Lenders });
                break;
            case ILOpCode.Ldnull:
                _stack.Add(Operand.Computed with { IsObject = true });
                break;
            case (>= ILOpCode.Ldc_i4_0 and <= ILOpCode.Ldc_i4_8) or ILOpCode.Ldc_i4_s:
                _stack.Add(new([[$"#{(instruction.Code == ILOpCode.Ldc_i4_s ? (sbyte)instruction.Body[instruction.Operand] : instruction.Code - ILOpCode.Ldc_i4_0)}"]]));
                break;
            case ILOpCode.Newarr:
                Pop();
                Push(Sig.Object, Operand.Computed.From);
                break;
            case (>= ILOpCode.Ldind_i1 and <= ILOpCode.Ldind_ref) or ILOpCode.Ldobj:
                PushLoaded(instruction.Code == ILOpCode.Ldind_ref, instruction.Code == ILOpCode.Ldobj, Pop().From);
                break;
            case (>= ILOpCode.Ldelem_i1 and <= ILOpCode.Ldelem_ref) or ILOpCode.Ldelem:
                string index = Indexed(Pop());
                PushLoaded(instruction.Code == ILOpCode.Ldelem_ref, instruction.Code == ILOpCode.Ldelem, Extended(Pop(), index));
                break;
            case ILOpCode.Ldelema:
                string position = Indexed(Pop());
                _stack.Add(new(Extended(Pop(), position)) { IsPlaced = true, Lenders = [_at] });
                break;
            case (>= ILOpCode.Stelem_i and <= ILOpCode.Stelem_ref) or ILOpCode.Stelem:
                Here.Site = Site(SiteKind.Write, null, Pop().From);
                _stack.RemoveRange(_stack.Count - 2, 2);
                _effects.Add(_at);
                break;
            case (>= ILOpCode.Stind_ref and <= ILOpCode.Stind_r8) or ILOpCode.Stind_i or ILOpCode.Stobj:
                var stored = Pop();
                WriteThrough(Pop(), stored.From);
                break;
            case ILOpCode.Initobj:
                WriteThrough(Pop(), Operand.Computed.From);
                break;
            case ILOpCode.Ret when _method.Returns.Code != Sig.Void:
                var result = Pop();
                if (_variables.Result is { Home: Home.Result } variable)
                {
                    Write(variable, result.From);
                }
                else if (_method.Returns.Target != null)
                {
                    Array.ForEach(result.Lenders, lender => Around[lender].Lends = true);
                }
                break;
            case ILOpCode.Calli or ILOpCode.Arglist or ILOpCode.Jmp or ILOpCode.Cpblk or ILOpCode.Initblk or ILOpCode.Cpobj or ILOpCode.Mkrefany:
                VisitRaw(instruction);
                break;
            default:
                for (int count = Count(instruction.Facts.StackBehaviourPop); count > 0; count--)
                {
                    // An address that becomes a number can be written through at any later time.
                    if (Pop() is { IsObject: false } operand && instruction.Facts.FlowControl == FlowControl.Next)
                    {
                        Array.ForEach(operand.Lenders, lender => Around[lender].Lends = true);
                        _exposed.AddRange(operand.Targets.Except(_exposed).ToList());
                    }
                }
                _stack.AddRange(Enumerable.Repeat(Operand.Computed, Count(instruction.Facts.StackBehaviourPush)));
                break;
        }
    }

    private void PushLoaded(bool isReference, bool mayBeReference, string[][] from) =>
        _stack.Add(new(from) { IsObject = isReference || mayBeReference, Lenders = isReference ? [_at] : [] });

    private void VisitRaw(Instruction instruction)
    {
        var (pops, pushes) = (Count(instruction.Facts.StackBehaviourPop), Count(instruction.Facts.StackBehaviourPush));
        if (instruction.Code == ILOpCode.Calli)
        {
            var signature = _method.Module.Metadata.GetStandaloneSignature((StandaloneSignatureHandle)instruction.Entity).DecodeMethodSignature(_method.Module.Signatures, _method.Context);
            (pops, pushes) = (signature.ParameterTypes.Length + (signature.Header.IsInstance ? 2 : 1), signature.ReturnType.Code == Sig.Void ? 0 : 1);
        }
        for (; pops > 0; pops--)
        {
            Lend(Pop());
        }
        _stack.AddRange(Enumerable.Repeat(Operand.Computed, pushes));
        Here.IsOpaque = true;
        _effects.Add(_at);
    }

    // The names are such as Pop0, Popi and Popref_popi.
    private static int Count(StackBehaviour behaviour) =>
        behaviour is StackBehaviour.Pop0 or StackBehaviour.Push0 or StackBehaviour.Varpop or StackBehaviour.Varpush ? 0 : behaviour.ToString().Count('_'.Equals) + 1;

    /// <summary>A value on the stack. From lists what it may be a copy of, where an empty path is a value that was computed.</summary>
    private sealed record Operand(string[][] From)
    {
        public static readonly Operand Computed = new([[]]);

        /// <summary>If it holds a field, whether it is an object and not the address of a struct.</summary>
        public bool IsObject { get; init; }

        public bool IsMachine { get; init; }

        /// <summary>Whether it is an address whose variable or holder is known.</summary>
        public bool IsPlaced { get; init; }

        /// <summary>The instructions that gave the object, or the address within an object.</summary>
        public int[] Lenders { get; init; } = [];

        /// <summary>The variables whose address it may be.</summary>
        public Variable[] Targets { get; init; } = [];
    }
}
