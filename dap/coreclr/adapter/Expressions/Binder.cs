namespace Flightdeck.Adapter.Expressions;

/// <summary>
/// Gives a simple expression its meaning, without running any of it. Wherever C#'s rules are subtler than
/// the ones here, or the expression is wrong, the result is null and the compiler takes over.
/// </summary>
internal sealed class Binder(Invoker invoker, Scope scope)
{
    private readonly Operators _operators = new(invoker.Thread);
    private readonly TypeLookup _types = new(scope);

    /// <summary>What "?" stands for, in the ?. chain that is being bound.</summary>
    private Bound? _subject;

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

    private static Bound? Known(Value? value) => value == null ? null : new(value.Type.Kind == ElementKind.Unknown ? value.Actual : value.Type, () => value);

    private Bound? Unqualified(string name)
    {
        foreach (var type in scope.EnclosingTypes())
        {
            if (Members.FieldOrGetter(type, name) is { } member)
            {
                return Access(member, null) ?? (type == scope.Type && Known(scope.This) is { } self ? Access(member, self) : null);
            }
        }
        return null;
    }

    private Bound? Member(MemberSyntax syntax)
    {
        var receiver = Bind(syntax.Receiver);
        if (receiver != null && Intrinsics.Property(_operators, receiver, syntax.Name) is { } intrinsic)
        {
            return intrinsic;
        }
        if (receiver != null && !receiver.Type.IsNullable && Members.FieldOrGetter(receiver.Type, syntax.Name) is { } member && Access(member, receiver) is { } access)
        {
            return access;
        }
        return StaticReceiver(syntax.Receiver, receiver) is { } type && Members.FieldOrGetter(type, syntax.Name) is { } shared ? Access(shared, null) : null;
    }

    /// <summary>The type that a receiver names. A value may share the name of its own type, as in Color.Red beside a property Color.</summary>
    private RuntimeType? StaticReceiver(Syntax syntax, Bound? asValue) =>
        _types.Find(syntax) is { } type && (asValue == null || asValue.Type == type) ? type : null;

    private Bound? Access(object member, Bound? receiver) => member switch
    {
        BoundField field when field.Definition.IsStatic == (receiver == null) =>
            new(field.Type.WithoutRef, () => receiver == null ? Statics.Read(invoker, field) : receiver.Run().Field(field)),
        BoundMethod getter when getter.Definition.IsStatic == (receiver == null) => Invoke(getter, receiver, []),
        _ => null,
    };

    private Bound? Call(CallSyntax syntax)
    {
        var arguments = syntax.Arguments.ConvertAll(argument => Bind(argument)!);
        if (arguments.Contains(null!))
        {
            return null;
        }
        if (syntax.Brackets)
        {
            return Bind(syntax.Target) is not { } indexed ? null : Intrinsics.Element(invoker, indexed, arguments) ?? Choose(indexed.Type, "get_Item", indexed, arguments);
        }
        if (syntax.Target is MemberSyntax member)
        {
            var receiver = Bind(member.Receiver);
            var call = receiver == null ? null : Intrinsics.Method(_operators, receiver, member.Name, arguments) ?? Choose(receiver.Type, member.Name, receiver, arguments);
            return call ?? (StaticReceiver(member.Receiver, receiver) is { } type ? Choose(type, member.Name, null, arguments) : null);
        }
        return syntax.Target is not NameSyntax { IsKeyword: false } name || scope.Find(name.Name) != null || scope.Type == null ? null
            : Choose(scope.Type, name.Name, null, arguments) ?? (Known(scope.This) is { } self ? Choose(scope.Type, name.Name, self, arguments) : null);
    }

    /// <summary>Overload resolution where there is no doubt: an exact match in the most derived type, or the only method of that name.</summary>
    private Bound? Choose(RuntimeType type, string name, Bound? receiver, List<Bound> arguments)
    {
        var named = Members.Methods(type, name).FindAll(method => !method.Definition.IsOverride);
        var exact = named.Find(method => method.Definition.ParameterCount == arguments.Count && method.Owner == named[0].Owner
            && RuntimeType.Same(method.Parameters, arguments.ConvertAll(argument => argument.Type).ToArray()) && !arguments.Exists(argument => argument.IsNullLiteral));
        var chosen = exact ?? (named is [var only] && only.Definition.ParameterCount == arguments.Count ? only : null);
        if (chosen == null || chosen.Definition.TypeParameters.Length > 0 || chosen.Definition.IsStatic != (receiver == null))
        {
            return null;
        }
        var converted = arguments.Select((argument, i) => Conversions.Implicit(argument, chosen.Parameters[i])!).ToList();
        return converted.Contains(null!) ? null : Invoke(chosen, receiver, converted);
    }

    private Bound? Invoke(BoundMethod method, Bound? receiver, List<Bound> arguments)
    {
        // The runtime cannot be handed a decimal or nullable that exists only here, nor box a span or a receiver for us.
        static bool Awkward(RuntimeType type) => type.IsDecimal || type.IsNullable || type.IsRefStruct || type.Kind == ElementKind.Unknown;
        if (arguments.Exists(argument => Awkward(argument.Type)) || method.ReturnType.IsRefStruct || method.ReturnType.Kind == ElementKind.ByRef
            || (receiver != null && (Awkward(receiver.Type) || Scalars.IsScalar(receiver.Type) || (receiver.Type.IsValueType && method.Owner != receiver.Type))))
        {
            return null;
        }
        // On .NET 9, an exception from one of the runtime's own native methods is fatal unless managed code called it.
        if (method.Definition.IsNative)
        {
            return null;
        }
        return new(method.ReturnType, () =>
        {
            var values = (receiver == null ? arguments : [receiver, .. arguments]).ConvertAll(operand => operand.Run());
            return receiver != null && values[0].IsNull
                ? throw new DebugException("System.NullReferenceException: the value is null.")
                : invoker.Call(method, values.ToArray());
        });
    }

    private Bound? Operator(OperatorSyntax syntax)
    {
        var operands = syntax.Operands;
        if (Array.Exists(operands, operand => operand is NameSyntax name && scope.Find(name.Name) is { IsMarkedDynamic: true }))
        {
            return null;
        }
        if (syntax.Symbol == "cast")
        {
            return _types.Find(operands[0]) is { } type && Bind(operands[1]) is { } operand ? Conversions.Explicit(operand, type) : null;
        }
        return Bind(operands[0]) is not { } first ? null : syntax.Symbol switch
        {
            "()" => first,
            "?." => NullConditional(first, operands[1]),
            "is" => Is(first, operands[1]),
            _ when operands.Length == 1 => _operators.Unary(syntax.Symbol, first),
            _ when Bind(operands[1]) is { } second => operands.Length == 2 ? _operators.Binary(syntax.Symbol, first, second)
                : Bind(operands[2]) is { } third ? _operators.Conditional(first, second, third) : null,
            _ => null,
        };
    }

    private Bound? NullConditional(Bound receiver, Syntax chain)
    {
        Value? subject = null;
        var outer = _subject;
        _subject = new(receiver.Plain, () => subject!);
        var rest = Bind(chain);
        _subject = outer;
        if (rest == null || rest.Type.Kind == ElementKind.Void)
        {
            return null;
        }
        var type = _operators.Nullable(rest.Type);
        return new(type, () => (subject = receiver.Run().Unwrapped).IsNull ? Value.Constant(invoker.Thread, type, null) : rest.Run());
    }

    private Bound? Is(Bound operand, Syntax pattern)
    {
        var truth = invoker.Modules[ElementKind.Boolean];
        if (pattern is LiteralSyntax { Value: null })
        {
            return operand.Type.Kind == ElementKind.Pointer ? null : _operators.Computed(truth, () => operand.Run().Unwrapped.IsNull);
        }
        return _types.Find(pattern) is { Arguments.Length: 0, IsArray: false } type
            ? _operators.Computed(truth, () => operand.Run().Unwrapped is { IsNull: false } value && value.Actual.Is(type))
            : null;
    }
}
