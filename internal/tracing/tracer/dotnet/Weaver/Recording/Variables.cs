using System.Reflection;
using System.Reflection.Metadata;
using Flightdeck.Tracer.Hook;

namespace Flightdeck.Tracer.Weaving.Recording;

internal enum Home
{
    Argument,
    Local,

    /// <summary>A field of the method's state machine.</summary>
    Hoisted,
    Static,

    /// <summary>The probes' own local for a result that no local of the method holds.</summary>
    Result,
}

/// <summary>A variable whose writes are recorded. Slot is a field's token, or the number of a local or an argument.</summary>
internal sealed record Variable(int Index, Home Home, int Slot, Sig Type, string Name);

/// <summary>Finds a method's variables, with those that the compiler has moved into its state machine.</summary>
internal sealed class Variables
{
    private static readonly Guid s_hoistedScopes = new("6DA9A61E-F8C7-4874-BE62-68BC5630DF71");

    private readonly WovenMethod _method;
    private readonly Dictionary<string, Variable> _hoisted = [];

    public Variables(WovenMethod method)
    {
        _method = method;
        if (method.IsInMachine)
        {
            AddHoisted();
        }
        else
        {
            AddArguments();
        }
        AddLocals();
        AddResult();
    }

    public List<Variable> All { get; } = [];

    public List<VariableMap> Maps { get; } = [];

    public Variable? Result { get; private set; }

    /// <summary>Gives the argument or the local that an instruction names, and -1 for any other instruction.</summary>
    public static (Home Home, int Slot) SlotOf(Instruction instruction) => instruction.Code switch
    {
        >= ILOpCode.Ldarg_0 and <= ILOpCode.Ldarg_3 => (Home.Argument, instruction.Code - ILOpCode.Ldarg_0),
        >= ILOpCode.Ldloc_0 and <= ILOpCode.Ldloc_3 => (Home.Local, instruction.Code - ILOpCode.Ldloc_0),
        >= ILOpCode.Stloc_0 and <= ILOpCode.Stloc_3 => (Home.Local, instruction.Code - ILOpCode.Stloc_0),
        >= ILOpCode.Ldarg_s and <= ILOpCode.Starg_s => (Home.Argument, instruction.Body[instruction.Operand]),
        >= ILOpCode.Ldloc_s and <= ILOpCode.Stloc_s => (Home.Local, instruction.Body[instruction.Operand]),
        >= ILOpCode.Ldarg and <= ILOpCode.Starg => (Home.Argument, BitConverter.ToUInt16(instruction.Body, instruction.Operand)),
        >= ILOpCode.Ldloc and <= ILOpCode.Stloc => (Home.Local, BitConverter.ToUInt16(instruction.Body, instruction.Operand)),
        _ => (Home.Local, -1),
    };

    public Variable? At(Home home, int slot) => All.Find(variable => variable.Home == home && variable.Slot == slot);

    public Variable? Hoisted(string field) => _hoisted.GetValueOrDefault(field);

    private static int ZeroOf(Sig type) => type.Code switch
    {
        Slot.Class => Slot.Null,
        >= Slot.Boolean and <= Slot.Double => type.Code,
        _ => Slot.Unknown,
    };

    private Variable? Add(Home home, int slot, Sig type, string name, VariableMap? map = null)
    {
        // A reference that unsafe code has made may point anywhere, and reading through it could end the program.
        bool isReadable = type.Code != Sig.TypedReference && type.Target?.Code != Sig.TypedReference && !(type.Target != null && _method.IsUnsafe);
        map = (map ?? new(name, type.Name, 0, _method.Statements.Count)) with { Name = name, Type = type.Name };
        Maps.Add(map with { Zero = isReadable && home != Home.Argument && map.Zero != Slot.Unknown ? ZeroOf(type) : Slot.Unknown });
        if (!isReadable)
        {
            return null;
        }
        All.Add(new(Maps.Count - 1, home, slot, type, name));
        return All[^1];
    }

    private VariableMap Scope(int start, int length) => new("", "",
        _method.Statements.Count(statement => statement.Offset < start), _method.Statements.Count(statement => statement.Offset < start + length));

    private void AddArguments()
    {
        string[] names = _method.Module.ParameterNames(_method.Definition);
        int first = _method.Arguments.Length - names.Length;
        for (int slot = 0; slot < _method.Arguments.Length; slot++)
        {
            Add(Home.Argument, slot, _method.Arguments[slot], slot < first ? "this" : names[slot - first], Scope(0, int.MaxValue) with { Argument = slot + 1 });
        }
    }

    private void AddLocals()
    {
        var symbols = _method.Module.Symbols;
        foreach (var scope in symbols.GetLocalScopes(_method.Handle).Select(symbols.GetLocalScope))
        {
            foreach (var local in scope.GetLocalVariables().Select(symbols.GetLocalVariable))
            {
                string name = symbols.GetString(local.Name);
                var type = _method.Locals[local.Index];
                if (At(Home.Local, local.Index) == null && (type.IsClosure || (local.Attributes == 0 && name.IndexOfAny(['<', '$']) < 0)))
                {
                    Add(Home.Local, local.Index, type, name, Scope(scope.StartOffset, scope.Length));
                }
            }
        }
    }

    private void AddHoisted()
    {
        var (metadata, symbols) = (_method.Module.Metadata, _method.Module.Symbols);
        List<VariableMap> scopes = [];
        foreach (var information in symbols.GetCustomDebugInformation(_method.Handle).Select(symbols.GetCustomDebugInformation))
        {
            for (var blob = symbols.GetBlobReader(information.Value); symbols.GetGuid(information.Kind) == s_hoistedScopes && blob.RemainingBytes > 0;)
            {
                scopes.Add(Scope(blob.ReadInt32(), blob.ReadInt32()));
            }
        }
        string[] parameters = _method.Module.ParameterNames(_method.Written);
        int first = _method.Written.Attributes.HasFlag(MethodAttributes.Static) ? 1 : 2;
        foreach (var handle in metadata.GetTypeDefinition(_method.Definition.GetDeclaringType()).GetFields())
        {
            var field = metadata.GetFieldDefinition(handle);
            string name = metadata.GetString(field.Name);
            int end = name.IndexOf(">5__", StringComparison.Ordinal), position = Array.IndexOf(parameters, name);
            bool isLocal = end > 1 || name.StartsWith("<>8__", StringComparison.Ordinal);
            var map = name == "<>4__this" ? Scope(0, int.MaxValue) with { Argument = 1 }
                : position >= 0 ? Scope(0, int.MaxValue) with { Argument = first + position }
                : isLocal && int.TryParse(name.AsSpan(name.LastIndexOf('_') + 1), out int number) && number <= scopes.Count ? scopes[number - 1] : null;
            // An iterator's object is used again with the values of its last run.
            if (map != null && Add(Home.Hoisted, _method.Module.Copy.Import(handle, _method.Owner.Arguments.IsEmpty ? null : _method.Owner.Bytes),
                field.DecodeSignature(_method.Module.Signatures, _method.Context), name == "<>4__this" ? "this" : end > 1 ? name[1..end] : name,
                map with { Zero = isLocal && _method.IsAsync ? 0 : Slot.Unknown }) is { } variable)
            {
                _hoisted[name] = variable;
            }
        }
    }

    /// <summary>Unoptimised code gathers the values of all its return statements in one local, which has no name.</summary>
    private void AddResult()
    {
        var code = _method.Body.Instructions;
        var map = Scope(0, 0) with { Result = true, Zero = Slot.Unknown };
        var ends = Enumerable.Range(1, code.Count - 1).Where(at => _method.IsInMachine ? _method.Completes(code[at]) == "SetResult" : code[at].Code == ILOpCode.Ret).ToList();
        if (ends is [var end] && code[end - 1].Facts.Name!.StartsWith("ldloc", StringComparison.Ordinal) && code[end - 1].Code is not (ILOpCode.Ldloca or ILOpCode.Ldloca_s)
            && SlotOf(code[end - 1]).Slot is var slot && At(Home.Local, slot) == null && _method.Locals[slot].Target == null
            && !code.Exists(branch => branch.Targets.Contains(code[end].Offset)))
        {
            Result = Add(Home.Local, slot, _method.Locals[slot], "result", map);
        }
        else if (!_method.IsInMachine && _method.Returns.Code is not (Sig.Void or Sig.ByReference))
        {
            Result = Add(Home.Result, 0, _method.Returns, "result", map);
        }
    }
}
