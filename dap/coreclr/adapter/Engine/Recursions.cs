using System.Reflection.Metadata;
using System.Runtime.CompilerServices;

namespace Flightdeck.Adapter.Engine;

/// <summary>
/// Finds the methods through which a call may recurse, by following the calls in their IL. Only the user's code is
/// followed, since libraries recurse a great deal and on purpose. Where a library is asked to format, compare or hash
/// a value, it is taken to call that value's own method.
/// </summary>
internal sealed class Recursions
{
    // Bounds on the search, and on the breakpoints that one call is worth.
    private const int MaxMethods = 1500, MaxFound = 40;

    private static readonly ConditionalWeakTable<MethodDef, List<MethodDef>> s_callees = [], s_found = [];

    private readonly List<MethodDef> _found = [];
    private readonly HashSet<MethodDef> _seen = [], _path = [];

    /// <summary>At least one method of each cycle that a call of the method can reach.</summary>
    public static List<MethodDef> From(MethodDef method, bool isVirtual)
    {
        if (isVirtual)
        {
            return Overrides(method.Name, [method.Owner.Instantiate()]).Prepend(method).Take(MaxFound)
                .SelectMany(target => From(target, false)).Distinct().Take(MaxFound).ToList();
        }
        return IsLibrary(method.Module) ? [] : s_found.GetValue(method, _ =>
        {
            var search = new Recursions();
            search.Visit(method);
            return search._found;
        });
    }

    private static bool IsLibrary(Module module) => !module.IsUserCode && !module.IsExpression;

    /// <summary>The method of a value that a library calls back, for a method of this name.</summary>
    private static string? Callback(string name) => name switch
    {
        "ToString" or "Format" or "Concat" or "Join" or "Append" or "AppendFormat" or "AppendFormatted" or "AppendJoin"
            or "Write" or "WriteLine" => "ToString",
        "GetHashCode" or "Combine" => "GetHashCode",
        "Equals" or "SequenceEqual" => "Equals",
        "CompareTo" or "Compare" => "CompareTo",
        _ => null,
    };

    /// <summary>The program's methods that a virtual call of a name may reach, on a value of one of some types.</summary>
    private static IEnumerable<MethodDef> Overrides(string name, List<RuntimeType> types)
    {
        var wanted = types.Where(type => type.Definition != null && !IsLibrary(type.Definition.Module)).ToList();
        if (wanted.Count == 0)
        {
            return [];
        }
        var own = wanted.SelectMany(type => Members.Methods(type, name)).Select(method => method.Definition);
        var derived = wanted[0].Modules.OfProgram.Where(module => module.IsUserCode)
            .SelectMany(module => Declarations.Of(module).VirtualMethods(name))
            .Where(method => method.Owner.Instantiate() is var owner && owner.Lineage.Concat(owner.Interfaces)
                .Any(ancestor => wanted.Exists(type => type.Definition == ancestor.Definition)));
        return own.Concat(derived).Where(method => !IsLibrary(method.Module));
    }

    private static List<MethodDef> ReadCallees(MethodDef method)
    {
        var tokens = Generics.Of(method).Signatures;
        var callees = new List<MethodDef>();
        var callbacks = new HashSet<string>();
        var values = new List<RuntimeType>();
        void Note(RuntimeType type)
        {
            values.Add(type);
            Array.ForEach(type.Element == null ? type.Arguments : [type.Element], Note);
        }

        bool followsThis = false;
        Array.ForEach(method.Signature([], [])[1..], Note);
        foreach (var step in method.Code)
        {
            var callee = step.IsCall || step.Code is ILOpCode.Ldftn or ILOpCode.Ldvirtftn ? tokens.Callee(step.Token) : null;
            bool readsField = step.Code is ILOpCode.Ldfld or ILOpCode.Ldflda or ILOpCode.Ldsfld;
            if (readsField && tokens.FieldOf(step.Token) is { } field)
            {
                Note(field.Type);
            }
            else if (step.Code is ILOpCode.Ldobj or ILOpCode.Constrained or ILOpCode.Box)
            {
                Note(tokens.Type(step.Token));
            }
            if (callee != null)
            {
                Array.ForEach([callee.ReturnType, .. callee.TypeArguments, .. step.Code == ILOpCode.Newobj ? [callee.Owner] : callee.Owner.Arguments], Note);
                bool isVirtual = callee.Definition.IsOverridable && step.Code is ILOpCode.Callvirt or ILOpCode.Ldvirtftn;
                callees.AddRange(IsLibrary(callee.Definition.Module) ? [] : [callee.Definition]);
                callees.AddRange(isVirtual ? Overrides(callee.Definition.Name, [callee.Owner]) : []);
                callbacks.UnionWith(IsLibrary(callee.Definition.Module) && Callback(callee.Definition.Name) is { } name ? [name] : []);
            }
            // The object itself is a value too, when the method does more with it than use one of its members.
            if (followsThis && !readsField && (callee == null || IsLibrary(callee.Definition.Module)))
            {
                values.Add(method.Owner.Instantiate());
            }
            followsThis = !method.IsStatic && step is { Code: ILOpCode.Ldarg, Operand: 0 };
        }
        if (values.Exists(type => type.Kind == ElementKind.Object || type.IsParameter))
        {
            values.Add(method.Owner.Instantiate());
        }
        callees.AddRange(callbacks.SelectMany(name => Overrides(name, values.Distinct().ToList())));
        // The body of an iterator or an async method is in a class of its own.
        callees.AddRange(Attributes.Has(method.Module, method.Handle, "IteratorStateMachineAttribute")
            || Attributes.Has(method.Module, method.Handle, "AsyncStateMachineAttribute") ? [method.Implementation] : []);
        return callees.Distinct().Where(callee => callee.Code.Count > 0).ToList();
    }

    private void Visit(MethodDef method)
    {
        if (_path.Contains(method) && !_found.Contains(method) && _found.Count < MaxFound)
        {
            _found.Add(method);
        }
        if (_seen.Count < MaxMethods && _seen.Add(method))
        {
            _path.Add(method);
            s_callees.GetValue(method, ReadCallees).ForEach(Visit);
            _path.Remove(method);
        }
    }
}
