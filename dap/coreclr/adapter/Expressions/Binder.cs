namespace Flightdeck.Adapter.Expressions;

/// <summary>
/// Gives a simple expression its meaning, without running any of it. It keeps only what the compiler is sure to read
/// in the same way. Wherever C#'s rules are subtler than the ones here, or the expression is wrong, the result is null
/// and the compiler takes over.
/// </summary>
internal sealed class Binder(Invoker invoker, Scope scope)
{
    private readonly Operators _operators = new(invoker.Thread);
    private readonly TypeLookup _types = new(scope);
    private readonly MemberLookup _members = new(scope);

    /// <summary>What "?" stands for, in the ?. chain that is being bound.</summary>
    private Bound? _subject;

    /// <summary>How many calls have been bound so far.</summary>
    private int _calls;

    private bool IsChecked => BuildRecord.Of(scope.Access.Home).IsChecked;

    public Bound? Bind(Syntax syntax) => syntax switch
    {
        LiteralSyntax literal => _operators.Literal(literal),
        NameSyntax { IsKeyword: true } keyword => keyword.Name == "this" ? Known(scope.This) : null,
        NameSyntax name => name.Name == "?" ? _subject : Known(scope.Find(name.Name)) ?? Unqualified(name.Name),
        MemberSyntax member => Member(member),
        CallSyntax call => Call(call),
        _ => Operator((OperatorSyntax)syntax),
    };

    /// <summary>Whether a name certainly means nothing here.</summary>
    public bool IsUnknown(string name) =>
        !Identifiers.IsKeyword(name) && scope.Find(name) == null && _types.Find(name) == null
        && scope.EnclosingTypes().Concat(scope.Imports.Select(import => import.Type).OfType<RuntimeType>())
            .All(type => Members.FieldOrGetter(type, name) == null && Members.Methods(type, name).Count == 0);

    private static Bound? Known(Value? value) => value == null ? null
        : new(value.OpenType ?? (value.Type.Kind == ElementKind.Unknown ? value.Actual : value.Type), () => value)
        {
            Literal = value.IsLiteral ? new(value.Scalar) : null,
            IsVariable = !value.IsTemporary,
            MayBeDynamic = value.MayBeDynamic || value.DynamicMarks != null,
        };

    /// <summary>
    /// Binds a part of a larger expression. An operation on a dynamic value is for the runtime's binder.
    /// </summary>
    private Bound? Operand(Syntax syntax) =>
        Bind(syntax) is { } bound && !(bound.MayBeDynamic && bound.Type.Kind == ElementKind.Object) ? bound : null;

    /// <summary>
    /// Binds operands in order. An operand that a later call could change is read before that call is made.
    /// </summary>
    private List<Bound>? Operands(IEnumerable<Syntax> parts)
    {
        var operands = new List<Bound>();
        foreach (var part in parts)
        {
            int before = _calls;
            if (Operand(part) is not { } operand)
            {
                return null;
            }
            operands = _calls == before ? operands : operands.ConvertAll(Snapshot);
            operands.Add(operand);
        }
        return operands;
    }

    private Bound Snapshot(Bound operand) => operand with { Run = () => operand.Run().Detached(invoker.Debuggee.Track) };

    private Bound? Unqualified(string name)
    {
        OuterVariables.RefuseIfHidden(scope, name);
        if (scope.TypeParameters.ContainsKey(name))
        {
            return null;
        }
        foreach (var type in scope.EnclosingTypes(open: true))
        {
            if (Members.FieldOrGetter(type, name) is { } member)
            {
                var self = type.Definition == scope.Type!.Definition ? Known(scope.This) : null;
                bool isSure = scope.Access.Allows(member) && _members.FieldOrGetter(type, name) != null;
                return !isSure ? null : Access(member, null) ?? (self == null ? null : Access(member, self));
            }
            if (Members.Methods(type, name).Count > 0 || TypeLookup.Nested(type, name) != null)
            {
                return null;
            }
        }
        return null;
    }

    private Bound? Member(MemberSyntax syntax)
    {
        var receiver = Operand(syntax.Receiver);
        if (receiver != null && Intrinsics.Property(_operators, receiver, syntax.Name) is { } intrinsic)
        {
            return intrinsic;
        }
        if (receiver is { Type.IsNullable: false } && _members.Searched(receiver.Type, syntax.Name) is { } searched
            && _members.FieldOrGetter(searched, syntax.Name) is { } member && Access(member, receiver) is { } access)
        {
            return access;
        }
        return StaticReceiver(syntax.Receiver, receiver) is { } type
            && _members.FieldOrGetter(type, syntax.Name) is { } shared
            ? Access(shared, null)
            : null;
    }

    /// <summary>
    /// The type that a receiver names. A value may have the name of its own type, as in Color.Red beside a property
    /// Color.
    /// </summary>
    private RuntimeType? StaticReceiver(Syntax syntax, Bound? asValue)
    {
        var first = syntax;
        while (first is MemberSyntax member)
        {
            first = member.Receiver;
        }
        var type = asValue == null && first is NameSyntax name && _members.MayBeValue(name.Name)
            ? null
            : _types.Find(syntax);
        return asValue == null || asValue.Type == type ? type : null;
    }

    private Bound? Access(object member, Bound? receiver) => member switch
    {
        BoundField field when field.Definition.IsStatic == (receiver == null) => Field(field, receiver),
        BoundMethod getter when getter.Definition.IsStatic == (receiver == null) => Invoke(getter, receiver, []),
        _ => null,
    };

    private Bound Field(BoundField field, Bound? receiver)
    {
        var definition = field.Definition;
        var closed = field with { Owner = scope.Close(field.Owner) };
        return new(field.Type.WithoutRef,
            () => receiver == null ? Statics.Read(invoker, closed) : receiver.Run().Field(closed))
        {
            Literal = definition.IsLiteral ? new(definition.Constant) : null,
            IsVariable = !definition.IsReadOnly && (receiver == null || receiver.IsVariable || !closed.Owner.IsValueType),
            MayBeDynamic = receiver?.MayBeDynamic == true
                || DynamicMarks.Of(definition.Owner.Module, definition.Handle, field.Type) != null,
        };
    }

    private Bound? Call(CallSyntax syntax)
    {
        int before = _calls;
        if (Operands(syntax.Arguments) is not { } arguments)
        {
            return null;
        }
        bool argumentsCall = _calls != before;
        Bound? Receiver(Syntax target) => Operand(target) is not { } bound ? null
            : argumentsCall && !bound.Type.IsValueType ? Snapshot(bound) : bound;
        if (syntax.Brackets)
        {
            return Receiver(syntax.Target) is not { } indexed ? null
                : Intrinsics.Element(invoker, indexed, arguments) ?? Choose(indexed.Type, "get_Item", indexed, arguments);
        }
        if (syntax.Target is MemberSyntax member)
        {
            var receiver = Receiver(member.Receiver);
            var call = receiver == null ? null
                : Intrinsics.Method(_operators, receiver, member.Name, arguments)
                    ?? Choose(receiver.Type, member.Name, receiver, arguments);
            return call
                ?? (StaticReceiver(member.Receiver, receiver) is { } type
                    ? Choose(type, member.Name, null, arguments)
                    : null);
        }
        if (syntax.Target is not NameSyntax { IsKeyword: false, Name: var name } || scope.Type == null
            || scope.Find(name) != null || LocalFunction.Names(scope).Contains(name))
        {
            return null;
        }
        var own = scope.EnclosingTypes(open: true).First();
        return Choose(own, name, null, arguments)
            ?? (Known(scope.This) is { } self ? Choose(own, name, self, arguments) : null);
    }

    private Bound? Choose(RuntimeType type, string name, Bound? receiver, List<Bound> arguments)
    {
        var chosen = _members.Searched(type, name) is { } searched ? _members.Method(searched, name, arguments) : null;
        if (chosen == null || chosen.Definition.IsStatic != (receiver == null))
        {
            return null;
        }
        var converted = arguments.Select((argument, i) => Conversions.Implicit(argument, chosen.Parameters[i])!).ToList();
        return converted.Contains(null!) ? null : Invoke(chosen, receiver, converted);
    }

    private Bound? Invoke(BoundMethod method, Bound? receiver, List<Bound> arguments)
    {
        var closed = new BoundMethod(scope.Close(method.Owner), method.Definition, []);
        if (!Invoker.CanCall(closed) || (receiver != null && !CanBeReceiver(receiver, closed)))
        {
            return null;
        }
        _calls++;
        return new(method.ReturnType, () =>
        {
            var values = (receiver == null ? arguments : [receiver, .. arguments]).ConvertAll(operand => operand.Run());
            return receiver != null && values[0].IsNull
                ? throw new DebugException("System.NullReferenceException: the value is null.")
                : invoker.Call(closed, [.. values]);
        })
        {
            MayBeDynamic = receiver?.MayBeDynamic == true || MemberLookup.ReturnsDynamic(method),
        };
    }

    /// <summary>
    /// A struct is not boxed or copied here, so the method must be its own, and must not change what C# would have
    /// copied.
    /// </summary>
    private bool CanBeReceiver(Bound receiver, BoundMethod method)
    {
        var type = scope.Close(receiver.Type);
        if (!type.IsValueType)
        {
            return type.Kind != ElementKind.Unknown;
        }
        var definition = method.Definition;
        bool isReadOnly = type.Definition!.Attribute("IsReadOnlyAttribute") != null
            || Attributes.Has(definition.Module, definition.Handle, "IsReadOnlyAttribute");
        return method.Owner == type && !Scalars.IsScalar(type) && !type.IsNullable && !type.IsRefStruct
            && (isReadOnly || receiver.IsVariable);
    }

    private Bound? Operator(OperatorSyntax syntax)
    {
        string symbol = syntax.Symbol;
        if (symbol == "()")
        {
            return Bind(syntax.Operands[0]);
        }
        if (symbol is "?." or "is")
        {
            return Operand(syntax.Operands[0]) is not { } subject ? null
                : symbol == "is" ? Is(subject, syntax.Operands[1]) : NullConditional(subject, syntax.Operands[1]);
        }
        if ((symbol is "+" or "-" or "*" or "cast" && IsChecked)
            || Operands(syntax.Operands[(symbol == "cast" ? 1 : 0)..]) is not { } operands)
        {
            return null;
        }
        var bound = symbol switch
        {
            "cast" => _types.Find(syntax.Operands[0]) is { } type ? Conversions.Explicit(invoker, operands[0], type) : null,
            "?:" => _operators.Conditional(operands[0], operands[1], operands[2]),
            _ when operands.Count == 1 => _operators.Unary(symbol, operands[0]),
            _ when operands.Exists(operand => scope.ConstraintsOf(operand.Plain).Count > 0) => null,
            "??" => _operators.Binary(symbol, operands[0], operands[1]),
            _ => _operators.Binary(symbol, AsNumber(operands[0]), AsNumber(operands[1])),
        };
        if (bound == null)
        {
            return null;
        }
        // An expression that is made of constants is a constant, and converts as freely as a literal.
        bool isConstant = Scalars.IsScalar(bound.Type) && operands.TrueForAll(operand => operand.Literal != null);
        return bound with
        {
            Literal = isConstant ? new(bound.Run().Scalar) : null,
            IsVariable = false,
            MayBeDynamic = operands.Exists(operand => operand.MayBeDynamic),
        };
    }

    /// <summary>
    /// C# has no arithmetic on an unconstrained type parameter, so an operator there can only mean the type argument's
    /// operator.
    /// </summary>
    private Bound AsNumber(Bound operand) =>
        operand.Type.IsParameter && Scalars.IsScalar(scope.Close(operand.Type))
            ? operand with { Type = scope.Close(operand.Type) }
            : operand;

    private Bound? NullConditional(Bound receiver, Syntax chain)
    {
        Value? subject = null;
        var outer = _subject;
        _subject = new(receiver.Plain, () => subject!) { MayBeDynamic = receiver.MayBeDynamic };
        var rest = Bind(chain);
        _subject = outer;
        if (rest == null || rest.Type.Kind is ElementKind.Void or ElementKind.Unknown)
        {
            return null;
        }
        var type = _operators.Nullable(rest.Type);
        return new(type, () =>
        {
            subject = receiver.Run().Unwrapped;
            return subject.IsNull ? Value.Constant(invoker.Thread, scope.Close(type), null) : rest.Run();
        })
        {
            MayBeDynamic = rest.MayBeDynamic,
        };
    }

    private Bound? Is(Bound operand, Syntax pattern)
    {
        var truth = invoker.Modules[ElementKind.Boolean];
        if (operand.Type.Kind == ElementKind.Pointer)
        {
            return null;
        }
        if (pattern is LiteralSyntax { Value: null })
        {
            return _operators.Computed(truth, () => operand.Run().Unwrapped.IsNull);
        }
        return _types.Find(pattern) is { IsNullable: false } type
            ? _operators.Computed(truth, () => Conversions.IsInstance(invoker, operand.Run().Unwrapped, type))
            : null;
    }
}
