namespace Flightdeck.Adapter.Values;

/// <summary>
/// Finds a frame's variables. The compiler moves those that a lambda captures, or that live across an await or a
/// yield, into fields of objects of its own; they are brought back here under their source names.
/// </summary>
internal sealed class FrameVariables
{
    private readonly Frame _frame;
    private readonly Scope _scope;

    private FrameVariables(Frame frame)
    {
        _frame = frame;
        _scope = new Scope(frame.Thread) { IsInnermost = frame.Depth == 0, Frame = frame };
    }

    private Generics? Generics => _scope.Generics;

    public static Scope Read(Frame frame)
    {
        var variables = new FrameVariables(frame);
        if (frame.Method is { } method)
        {
            variables.ReadContext(method);
            variables.ReadReceiver(method);
            if (frame.Depth != Frame.OffStack)
            {
                variables.ReadSlots(method);
            }
            variables.ReadBackingField(method);
            variables.ReadConstants();
        }
        return variables._scope;
    }

    private static bool IsClosure(Value value) => value.Type.Definition is { IsClosure: true };

    private static bool IsReadable(Value holder)
    {
        try
        {
            return !holder.IsNull;
        }
        catch (CorException)
        {
            return false;
        }
    }

    private void ReadContext(MethodDef method)
    {
        var owner = _frame.Owner;
        var written = method.Owner.Written;
        _scope.Type = written.Instantiate(
            owner.Arguments[..Math.Min(written.TypeParameters.Length, owner.Arguments.Length)]);
        _scope.Lexical = new LexicalScope(
            method, _frame.Offset == int.MaxValue ? _frame.Statement?.Offset ?? 0 : _frame.Offset);
        _scope.TypeParameters = _frame.TypeParameters;
        _scope.TypeArguments = [.. owner.Arguments, .. _frame.MethodArguments];
        if (_scope.TypeArguments.Length > 0
            && Array.TrueForAll(_scope.TypeArguments, type => type.Kind != ElementKind.Unknown))
        {
            _scope.Generics = Generics.Of(method);
        }
    }

    private void ReadReceiver(MethodDef method)
    {
        if (_frame.Receiver is not { } receiver)
        {
            return;
        }
        receiver = Generics == null ? receiver : receiver.AsVariable(Generics.Owner, null, false);
        if (method.Owner.IsGenerated)
        {
            Unpack(receiver);
        }
        else
        {
            _scope.This = receiver;
        }
    }

    private void ReadSlots(MethodDef method)
    {
        var arguments = Arguments(method);
        var types = _frame.Signatures.Locals(method);
        var openTypes = Generics?.Signatures.Locals(method);
        var locals = _scope.Lexical!.Locals.ConvertAll(local =>
            new Variable(local.Name, new Value(_frame.Thread, types[local.Slot], () => _frame.Local(local.Slot))
            {
                IsInFrame = types[local.Slot].Kind != ElementKind.ByRef,
                OpenType = openTypes?[local.Slot].WithoutRef,
                TupleNames = local.TupleNames,
                DynamicMarks = local.DynamicFlags == null
                    ? null
                    : DynamicMarks.From(local.DynamicFlags, types[local.Slot].WithoutRef),
            }));
        // A local function is passed the closures of the method around it. Its own variables may hide the variables in
        // those closures.
        arguments.FindAll(argument => IsClosure(argument.Value)).ForEach(argument => Unpack(argument.Value));
        foreach (var (name, value) in (Variable[])[.. arguments, .. locals])
        {
            if (!IsClosure(value) && !GeneratedNames.IsTemporary(name))
            {
                _scope.Declare(name, value);
            }
        }
        // The closures come last, because a captured parameter lives on in its closure, and its own slot goes stale.
        locals.FindAll(local => IsClosure(local.Value)).ForEach(local => Unpack(local.Value));
    }

    private List<Variable> Arguments(MethodDef method)
    {
        var signature = method.Signature(_frame.Owner.Arguments, _frame.MethodArguments);
        var open = Generics == null ? null : method.Signature(Generics.Owner.Arguments, Generics.MethodArguments);
        var arguments = new List<Variable>();
        for (int i = 0; i < signature.Length - 1; i++)
        {
            int slot = method.IsStatic ? i : i + 1;
            var row = method.Parameter(i);
            var type = signature[i + 1];
            string name = method.ParameterName(i) is not "" and var given ? given : "arg" + i.ToString();
            arguments.Add(new(name, new Value(_frame.Thread, type, () => _frame.Argument(slot))
            {
                IsInFrame = type.Kind != ElementKind.ByRef,
                RefersToStack =
                    type is { Kind: ElementKind.ByRef, Element: { IsRefStruct: true } or { Definition.IsClosure: true } },
                OpenType = open?[i + 1].WithoutRef,
                TupleNames = row.IsNil ? null : Attributes.TupleNames(method.Module, row),
                DynamicMarks = row.IsNil ? null : DynamicMarks.Of(method.Module, row, open?[i + 1] ?? type),
            }));
        }
        return arguments;
    }

    private void ReadConstants()
    {
        var outer = Expressions.OuterVariables.Of(_frame).Constants.FindAll(constant => _scope.Find(constant.Name) == null);
        outer.AddRange(_scope.Lexical!.Constants);
        outer.ForEach(constant =>
            _scope.Declare(constant.Name, Value.Literal(_frame.Thread, constant.Type, constant.Value)));
    }

    /// <summary>
    /// In a property's accessors, the keyword field means the field that the compiler made for the property.
    /// </summary>
    private void ReadBackingField(MethodDef method)
    {
        if (GeneratedNames.BackingField(method.Written.Name) is not { } name || _scope.Find("field") != null
            || Members.Field(_scope.Type!, name) is not { } field || field.Owner != _scope.Type)
        {
            return;
        }
        var value = field.Definition.IsStatic ? Statics.Locate(_frame.Thread, field) : _scope.This?.Field(field);
        if (value != null)
        {
            var open = Generics == null ? null : field.Definition.TypeIn(_scope.EnclosingTypes(open: true).First());
            _scope.Declare("field", value.AsVariable(open, value.DynamicMarks, false));
        }
    }

    /// <summary>
    /// Declares the variables in a closure or a state machine, those of outer scopes before those of inner ones.
    /// </summary>
    private void Unpack(Value holder)
    {
        if (holder.Type.Definition is not { } definition || !IsReadable(holder)
            || _scope.Closures.Exists(known => known.Type == holder.Type))
        {
            return;
        }
        if (definition.IsClosure)
        {
            _scope.Closures.Add(holder);
        }
        var fields = definition.Fields.FindAll(field => !field.IsStatic && IsInScope(field.Name))
            .ConvertAll(field => new Variable(field.Name, Field(holder, field)));
        bool IsOuter(Variable closure) => GeneratedNames.HoistedNumber(closure.Name) == null || definition.IsClosure;
        var closures = fields.FindAll(field => IsClosure(field.Value));
        closures.FindAll(IsOuter).ForEach(closure => Unpack(closure.Value));
        foreach (var (name, value) in fields.FindAll(field => !IsClosure(field.Value)))
        {
            if (GeneratedNames.IsCapturedThis(name))
            {
                _scope.This = value.Type.Definition is { IsGenerated: true } ? _scope.This : value;
            }
            else if (GeneratedNames.SourceName(name) is { } variable)
            {
                _scope.Declare(variable, value);
            }
        }
        closures.FindAll(closure => !IsOuter(closure)).ForEach(closure => Unpack(closure.Value));
    }

    private Value Field(Value holder, FieldDef field)
    {
        var value = holder.Field(new BoundField(holder.Type, field));
        var open = holder.OpenType == null ? null : field.TypeIn(holder.OpenType);
        var declared = open ?? value.Type;
        if (field.Owner.IsClosure || DynamicMarks.Count(declared) == 0)
        {
            return value.AsVariable(open, DynamicMarks.Of(field.Owner.Module, field.Handle, declared), false);
        }
        var marks = HoistedDynamics.Marks(_frame, field, declared, out bool isKnown);
        return value.AsVariable(open, marks, !isKnown);
    }

    /// <summary>Only a state machine's fields come into scope and go out of it.</summary>
    private bool IsInScope(string field) =>
        GeneratedNames.HoistedNumber(field) is not int number || _scope.Lexical!.HasHoisted(number);
}
