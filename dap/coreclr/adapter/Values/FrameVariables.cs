namespace Flightdeck.Adapter.Values;

/// <summary>
/// Finds a frame's variables. The compiler moves those that a lambda captures, or that live across an await or a
/// yield, into fields of objects of its own; they are brought back here under their source names.
/// </summary>
internal sealed class FrameVariables
{
    private const string CapturedThis = "<>4__this";

    private readonly Frame _frame;
    private readonly Scope _scope;

    private FrameVariables(Frame frame)
    {
        _frame = frame;
        _scope = new Scope(frame.Thread) { IsInnermost = frame.Depth == 0, Frame = frame };
    }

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
            variables._scope.Lexical!.Constants.ForEach(constant =>
                variables._scope.Declare(constant.Name, Value.Constant(frame.Thread, constant.Type, constant.Value)));
        }
        return variables._scope;
    }

    private static bool IsClosure(RuntimeType type) => type.Definition is { IsClosure: true };

    private void ReadContext(MethodDef method)
    {
        var owner = _frame.Owner;
        var written = method.Owner.Written;
        _scope.Type = written.Instantiate(owner.Arguments[..Math.Min(written.TypeParameters.Length, owner.Arguments.Length)]);
        _scope.Lexical = new LexicalScope(method, _frame.Offset == int.MaxValue ? _frame.Statement?.Offset ?? 0 : _frame.Offset);
        _scope.TypeParameters = _frame.TypeParameters;
    }

    private void ReadReceiver(MethodDef method)
    {
        if (_frame.Receiver is not { } receiver)
        {
            return;
        }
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
        var closures = new List<Value>();
        void Add(string name, Value value)
        {
            if (IsClosure(value.Type))
            {
                closures.Add(value);
            }
            else if (!name.StartsWith("CS$", StringComparison.Ordinal) && !name.Contains('<'))
            {
                _scope.Declare(name, value);
            }
        }

        var signature = method.Signature(_frame.Owner.Arguments, _frame.MethodArguments);
        for (int i = 0; i < signature.Length - 1; i++)
        {
            int slot = method.IsStatic ? i : i + 1;
            var row = method.Parameter(i);
            Add(method.ParameterName(i) is not "" and var name ? name : "arg" + i.ToString(), new Value(_frame.Thread, signature[i + 1], () => _frame.Cor.Argument(slot))
            {
                IsInFrame = signature[i + 1].Kind != ElementKind.ByRef,
                TupleNames = row.IsNil ? null : Attributes.TupleNames(method.Module, row),
                IsMarkedDynamic = !row.IsNil && Attributes.IsDynamic(method.Module, row),
            });
        }
        var types = _frame.Signatures.Locals(method);
        foreach (var local in _scope.Lexical!.Locals)
        {
            Add(local.Name, new Value(_frame.Thread, types[local.Slot], () => _frame.Cor.Local(local.Slot))
            {
                IsInFrame = types[local.Slot].Kind != ElementKind.ByRef,
                TupleNames = local.TupleNames,
                IsMarkedDynamic = local.IsDynamic,
            });
        }
        // Last, because a captured parameter lives on in its closure, and its own slot goes stale.
        closures.ForEach(Unpack);
    }

    private void Unpack(Value holder)
    {
        if (holder.Type.Definition is not { } definition || !IsReadable(holder))
        {
            return;
        }
        if (definition.IsClosure)
        {
            _scope.Closures.Add(holder);
        }
        var closures = new List<Value>();
        foreach (var field in definition.Fields.FindAll(field => !field.IsStatic))
        {
            var value = holder.Field(new BoundField(holder.Type, field));
            if (IsClosure(value.Type))
            {
                closures.Add(value);
            }
            else if (field.Name == CapturedThis)
            {
                _scope.This = value.Type.Definition is { IsGenerated: true } ? _scope.This : value;
            }
            else if (SourceName(field.Name) is { } name)
            {
                _scope.Declare(name, value);
            }
            if (field.Name.StartsWith("<>8__", StringComparison.Ordinal) && !InScope(field.Name))
            {
                closures.Remove(value);
            }
        }
        closures.ForEach(Unpack);
    }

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

    /// <summary>A captured variable or parameter keeps its name; a hoisted local is named &lt;name&gt;5__slot.</summary>
    private string? SourceName(string field) => field.IndexOf(">5__", StringComparison.Ordinal) switch
    {
        > 1 and var end => InScope(field) ? field[1..end] : null,
        _ => field.Contains('<') || field.Contains('@') ? null : field,
    };

    private bool InScope(string field) => !int.TryParse(field[(field.LastIndexOf('_') + 1)..], out int number) || _scope.Lexical!.HasHoisted(number);
}
