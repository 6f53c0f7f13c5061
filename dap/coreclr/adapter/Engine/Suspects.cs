using System.Runtime.CompilerServices;

namespace Flightdeck.Adapter.Engine;

/// <summary>
/// Guesses the methods through which a call may recurse although the user's IL shows no cycle. Such a cycle either lies
/// in a library, or has a method that calls a delegate, reflection or a library, which then calls back. The search goes
/// outwards from the called method. It assumes that a library may call any getter or virtual method of the values that
/// a method handles, and that a delegate may be any method for which the program makes a delegate of that type.
/// </summary>
internal sealed class Suspects
{
    // Each suspect costs every call a breakpoint, so only the nearest ones are taken.
    private const int MaxMethods = 200, MaxTypes = 200, MaxFound = 16;

    private static readonly ConditionalWeakTable<MethodDef, List<Known>> s_known = [];

    private readonly List<MethodDef> _methods = [], _blind = [];
    private readonly HashSet<RuntimeType> _types = [];
    private bool _hasFormatters;

    /// <summary>The suspects for a call of a method, given the actual types of its arguments.</summary>
    public static List<MethodDef> From(MethodDef method, bool isVirtual, RuntimeType[] arguments)
    {
        var known = s_known.GetOrCreateValue(method);
        int index = known.FindIndex(entry => RuntimeType.Same(entry.Types, arguments));
        if (index < 0)
        {
            known.Add(new(arguments, new Suspects().Search(method, isVirtual, arguments)));
        }
        return known[index < 0 ? ^1 : index].Found;
    }

    private static bool IsGenerated(MethodDef method) =>
        Attributes.Has(method.Module, method.Handle, "CompilerGeneratedAttribute");

    private List<MethodDef> Search(MethodDef root, bool isVirtual, RuntimeType[] arguments)
    {
        Add(root);
        if (isVirtual && arguments.Length > 0)
        {
            Members.Methods(arguments[0], root.Name).ForEach(method => Add(method.Definition));
        }
        // The actual types say what the method's type parameters stand for, and what the framework may call back.
        foreach (var type in arguments)
        {
            Array.ForEach(root.Module.IsFramework ? [type] : type.Arguments, Expose);
        }
        for (int i = 0; i < _methods.Count; i++)
        {
            Follow(_methods[i], isRoot: _methods[i] == root);
        }
        var cycles = new Recursions(_methods.Contains);
        _methods.ForEach(cycles.Visit);
        // Nothing can call back into the code of an expression.
        return _methods.Where(method =>
            !method.Module.IsExpression && (_blind.Contains(method) || cycles.Found.Contains(method)))
            .Take(MaxFound).ToList();
    }

    private void Follow(MethodDef method, bool isRoot)
    {
        var callees = Callees.Of(method);
        callees.Methods.ForEach(Add);
        // Nearly every method of a library has a blind call, and most cycles through one have a method of the user's too.
        if (!callees.HasBlindCall || (Callees.IsLibrary(method.Module) && !isRoot))
        {
            return;
        }
        _blind.Add(method);
        if (callees.FormatsAnyType && !_hasFormatters)
        {
            _hasFormatters = true;
            AddFormatters(method.Module.Set);
        }
        callees.Values.ForEach(Expose);
    }

    /// <summary>
    /// Adds the user's ToString methods that may recurse. That of a record throws before the stack overflows.
    /// </summary>
    private void AddFormatters(ModuleSet modules)
    {
        var formatters = Callees.UserOverrides(modules, "ToString").Where(method => !IsGenerated(method));
        foreach (var formatter in formatters.Take(MaxMethods))
        {
            Recursions.From(formatter, isVirtual: false).ForEach(Add);
        }
    }

    /// <summary>Adds the methods that a library can reach through a value of a type.</summary>
    private void Expose(RuntimeType type)
    {
        if (_types.Count == MaxTypes || !_types.Add(type))
        {
            return;
        }
        Array.ForEach(type.Element == null ? type.Arguments : [type.Element], Expose);
        if (type.Ancestor("System.Delegate") != null)
        {
            foreach (var module in type.Modules.OfProgram.FindAll(module => module.IsUserCode))
            {
                DelegateTargets.Of(module, type).ForEach(Add);
            }
            return;
        }
        foreach (var owner in type.Lineage.FindAll(owner => owner.Definition!.Module.IsUserCode))
        {
            var definition = owner.Definition!;
            definition.Properties.ForEach(property => Add(property.Getter));
            // A record's own methods would fill the list, and they lead only to the members of the record.
            definition.Methods.FindAll(method => method.IsVirtual && !IsGenerated(method)).ForEach(Add);
            definition.Fields.ForEach(field => Expose(field.TypeIn(owner)));
        }
    }

    private void Add(MethodDef method)
    {
        if (_methods.Count < MaxMethods && !method.Module.IsFramework && method.Code.Count > 0
            && !_methods.Contains(method))
        {
            _methods.Add(method);
        }
    }

    private sealed record Known(RuntimeType[] Types, List<MethodDef> Found);
}
