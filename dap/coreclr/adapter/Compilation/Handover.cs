namespace Flightdeck.Adapter.Compilation;

/// <summary>
/// How one variable reaches a compiled expression. Wherever its place is known, the expression gets that place, so it
/// reads and writes the variable itself. The runtime's own way of passing arguments copies them, and garbles structs of
/// some sizes.
/// </summary>
internal sealed class Handover
{
    private readonly Value _value;
    private readonly Value? _holder;
    private readonly Way _way;
    private readonly string _name;

    public Handover(string name, Value value)
    {
        _name = name;
        _value = value;
        if (value.IsConstant)
        {
            _way = Way.Constant;
        }
        else if (value.Type.Kind == ElementKind.Struct
            ? !TypeSpeller.CanSpell(value.Type)
            : value.IsTemporary || name == MemberQualifier.This)
        {
            _way = Way.ByValue;
        }
        else
        {
            _holder = value.Holder;
            _way = _holder != null ? Way.InObject
                : value.IsOnStack || value.Type.IsRefStruct ? Way.AtAddress
                : Way.ByReference;
        }
    }

    private enum Way
    {
        Constant,
        ByValue,
        ByReference,
        AtAddress,

        /// <summary>
        /// The expression gets an object and an offset, which stay right if the garbage collector moves the object.
        /// </summary>
        InObject,
    }

    public Value[] Arguments()
    {
        Value Number(nint number) => Value.Constant(_value.Thread, _value.Type.Modules[ElementKind.Int64], (long)number);
        return _way switch
        {
            Way.Constant => [],
            Way.AtAddress => [Number(_value.Location)],
            // An object's fields start after the pointer to its type.
            Way.InObject => [_holder!, Number(_value.Location - _holder!.Address - nint.Size)],
            _ => [_value],
        };
    }

    /// <summary>The declarations of the method's parameters.</summary>
    public string[] Parameters(string type) => _way switch
    {
        Way.Constant => [],
        Way.ByValue => [$"{type} @{_name}"],
        Way.ByReference => [$"ref {type} __ref_{_name}"],
        Way.AtAddress => [$"long __at_{_name}"],
        _ => [$"object __in_{_name}", $"long __at_{_name}"],
    };

    /// <summary>Declares the variable around the statements that use it.</summary>
    public string Around(string statements, string type, Usage usage)
    {
        if (_way is Way.ByValue or Way.Constant)
        {
            return _way == Way.ByValue ? statements : $"{Constant(type)}\n{statements}";
        }
        string place = _way switch
        {
            Way.ByReference => $"__ref_{_name}",
            Way.AtAddress => $"*({type}*)__at_{_name}",
            _ => $"*({type}*)(__pin_{_name} + __at_{_name})",
        };
        const string Services = "global::System.Runtime.CompilerServices";
        // A lambda cannot capture a reference, so it gets a copy. The copy is written back only if its bits have
        // changed, since the expression may also have changed the variable in another way.
        bool mayChange = usage.HasFlag(Usage.Assigned) || (_value.Type.IsValueType && !Scalars.IsScalar(_value.Type));
        string isChanged = _value.Type.Kind == ElementKind.Pointer ? $"@{_name} != __was_{_name}"
            : $"!{Services}.RuntimeHelpers.Equals((object)@{_name}, (object)__was_{_name})";
        string block = !usage.HasFlag(Usage.Captured) || _value.Type.IsRefStruct
            ? $"ref {type} @{_name} = ref {place};\n{statements}"
            : !mayChange ? $"{type} @{_name} = {place};\n{statements}"
            : $"{type} @{_name} = {place}, __was_{_name} = @{_name};\n"
                + $"try {{ {statements} }} finally {{ if ({isChanged}) {{ {place} = @{_name}; }} }}";
        return _way != Way.InObject ? block
            : $"fixed (byte* __pin_{_name} = &{Services}.Unsafe.As<{Services}.StrongBox<byte>>(__in_{_name}).Value) {{ {block} }}";
    }

    private string Constant(string type)
    {
        string literal = _value.Scalar switch
        {
            null => "null",
            string text => Scalars.Quote(text),
            bool flag => flag ? "true" : "false",
            float number => Real(number, "float", "f"),
            double number => Real(number, "double", "d"),
            decimal number => Scalars.Format(number, false) + "m",
            char letter => ((int)letter).ToString(),
            var integer => integer.ToString()!,
        };
        return $"{(_value.IsLiteral ? "const " : "")}{type} @{_name} = ({type})({literal});";
    }

    private static string Real(IFormattable number, string type, string suffix) => Scalars.Format(number, false) switch
    {
        "NaN" => type + ".NaN",
        "Infinity" => type + ".PositiveInfinity",
        "-Infinity" => type + ".NegativeInfinity",
        var digits => digits + suffix,
    };
}
