using System.Reflection.Metadata;
using System.Runtime.CompilerServices;

namespace Flightdeck.Adapter.Engine;

/// <summary>What one method calls, as far as its IL tells.</summary>
internal sealed class Callees
{
    private static readonly ConditionalWeakTable<MethodDef, Callees> s_all = [];

    private readonly HashSet<string> _callbacks = [];

    private Callees(MethodDef method)
    {
        var tokens = Generics.Of(method).Signatures;
        bool followsThis = false;
        Array.ForEach([.. method.Signature([], [])[1..], .. tokens.Locals(method)], Note);
        foreach (var step in method.Code)
        {
            bool namesMethod = step.IsCall || step.Code is ILOpCode.Ldftn or ILOpCode.Ldvirtftn;
            bool readsField = step.Code is ILOpCode.Ldfld or ILOpCode.Ldflda or ILOpCode.Ldsfld;
            var callee = namesMethod ? tokens.Callee(step.Token) : null;
            if (callee != null)
            {
                NoteCall(callee, step.Code);
            }
            else if (readsField && tokens.FieldOf(step.Token) is { } field)
            {
                Note(field.Type);
            }
            else if (step.Code is ILOpCode.Ldobj or ILOpCode.Constrained or ILOpCode.Box)
            {
                Note(tokens.Type(step.Token));
            }
            // A callee is unknown when its assembly has not been loaded yet.
            HasBlindCall |= (namesMethod && callee == null) || step.Code == ILOpCode.Calli;
            // The object itself is a value too, when the method does more with it than use one of its members.
            if (followsThis && !readsField && (callee == null || IsLibrary(callee.Definition.Module)))
            {
                Note(method.Owner.Instantiate());
            }
            followsThis = !method.IsStatic && step is { Code: ILOpCode.Ldarg, Operand: 0 };
        }
        if (HasValueOfAnyType)
        {
            Note(method.Owner.Instantiate());
        }
        Methods.AddRange(_callbacks.SelectMany(name => Overrides(name, Values)));
        // The body of an iterator or an async method is in a class of its own.
        if (Attributes.Has(method.Module, method.Handle, "IteratorStateMachineAttribute")
            || Attributes.Has(method.Module, method.Handle, "AsyncStateMachineAttribute"))
        {
            Methods.Add(method.Implementation);
        }
        Methods = Methods.Distinct().Where(callee => callee.Code.Count > 0).ToList();
    }

    /// <summary>
    /// The methods outside the framework that the method calls. When the method asks a library to format, compare or
    /// hash a value, the library is taken to call that value's own method.
    /// </summary>
    public List<MethodDef> Methods { get; } = [];

    /// <summary>The types of the values that the method handles, and so may hand to a library.</summary>
    public List<RuntimeType> Values { get; } = [];

    /// <summary>Whether a call may reach other methods too, through a delegate, reflection or a library.</summary>
    public bool HasBlindCall { get; private set; }

    /// <summary>Whether the method may format a value whose type its IL does not tell.</summary>
    public bool FormatsAnyType => HasValueOfAnyType && _callbacks.Contains("ToString");

    private bool HasValueOfAnyType => Values.Exists(type => type.Kind == ElementKind.Object || type.IsParameter);

    public static void Forget() => s_all.Clear();

    public static Callees Of(MethodDef method) => s_all.GetValue(method, _ => new(method));

    public static bool IsLibrary(Module module) => !module.IsUserCode && !module.IsExpression;

    /// <summary>The user's methods that a virtual call of a name may reach, on a value of one of some types.</summary>
    public static IEnumerable<MethodDef> Overrides(string name, List<RuntimeType> types)
    {
        var wanted = types.FindAll(type => type.Definition != null && !IsLibrary(type.Definition.Module));
        if (wanted.Count == 0)
        {
            return [];
        }
        var own = wanted.SelectMany(type => Members.Methods(type, name)).Select(method => method.Definition);
        var derived = UserOverrides(wanted[0].Modules, name)
            .Where(method => method.Owner.Instantiate() is var owner && owner.Lineage.Concat(owner.Interfaces)
                .Any(ancestor => wanted.Exists(type => type.Definition == ancestor.Definition)));
        return own.Concat(derived).Where(method => !IsLibrary(method.Module));
    }

    /// <summary>The virtual methods of a name in all of the user's code.</summary>
    public static IEnumerable<MethodDef> UserOverrides(ModuleSet modules, string name) => modules.OfProgram
        .Where(module => module.IsUserCode)
        .SelectMany(module => Declarations.Of(module).VirtualMethods(name));

    /// <summary>The method of a value that a library's method of this name calls back.</summary>
    private static string? Callback(string name) => name switch
    {
        "ToString" or "Format" or "Concat" or "Join" or "Write" or "WriteLine"
            or "Append" or "AppendFormat" or "AppendFormatted" or "AppendJoin" => "ToString",
        "GetHashCode" or "Combine" => "GetHashCode",
        "Equals" or "SequenceEqual" => "Equals",
        "CompareTo" or "Compare" => "CompareTo",
        _ => null,
    };

    /// <summary>Whether a library can reach code outside the framework through a value of this type.</summary>
    private static bool MayCarryCode(RuntimeType type)
    {
        if (type.Element != null || type.Definition is not { } definition)
        {
            return type.Element == null || MayCarryCode(type.Element);
        }
        return !type.IsEnum && (type.Kind == ElementKind.Object || definition.IsInterface
            || !definition.Module.IsFramework || type.Ancestor("System.Delegate") != null
            || Array.Exists(type.Arguments, MayCarryCode));
    }

    private void NoteCall(BoundMethod callee, ILOpCode code)
    {
        var definition = callee.Definition;
        RuntimeType[] made = code == ILOpCode.Newobj ? [callee.Owner] : callee.Owner.Arguments;
        Array.ForEach([callee.ReturnType, .. callee.TypeArguments, .. made], Note);
        if (!definition.Module.IsFramework)
        {
            Methods.Add(definition);
        }
        if (definition.IsOverridable && code is ILOpCode.Callvirt or ILOpCode.Ldvirtftn)
        {
            Methods.AddRange(Overrides(definition.Name, [callee.Owner]));
        }
        if (IsLibrary(definition.Module) && Callback(definition.Name) is { } name)
        {
            _callbacks.Add(name);
        }
        if (definition.Name == "Invoke" && callee.Owner.Ancestor("System.Delegate") != null)
        {
            Note(callee.Owner);
            HasBlindCall = true;
        }
        else if (IsLibrary(definition.Module) && callee.Owner.Key != "System.Collections.Generic.List`1")
        {
            HasBlindCall |= !definition.IsStatic && MayCarryCode(callee.Owner);
        }
        HasBlindCall |= IsLibrary(definition.Module) && Array.Exists(callee.Parameters, MayCarryCode);
    }

    private void Note(RuntimeType type)
    {
        if (!Values.Contains(type))
        {
            Values.Add(type);
            Array.ForEach(type.Element == null ? type.Arguments : [type.Element], Note);
        }
    }
}
