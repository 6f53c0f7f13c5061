using System.Runtime.CompilerServices;

namespace Flightdeck.Adapter.Engine;

/// <summary>Finds the cycles among the calls that the IL of methods shows.</summary>
internal sealed class Recursions(Predicate<MethodDef> follows)
{
    // These bound the search, and the number of breakpoints that one call is worth.
    private const int MaxMethods = 1500, MaxFound = 40;

    private static readonly ConditionalWeakTable<MethodDef, List<MethodDef>> s_found = [];

    private readonly HashSet<MethodDef> _seen = [], _path = [];

    /// <summary>At least one method of each cycle that the search has met.</summary>
    public List<MethodDef> Found { get; } = [];

    /// <summary>
    /// At least one method of each cycle in the user's code that a call of the method can reach.
    /// Libraries recurse a great deal and on purpose, so their cycles are left to <see cref="Suspects"/>.
    /// </summary>
    public static List<MethodDef> From(MethodDef method, bool isVirtual)
    {
        if (isVirtual)
        {
            return Callees.Overrides(method.Name, [method.Owner.Instantiate()]).Prepend(method).Take(MaxFound)
                .SelectMany(target => From(target, false)).Distinct().Take(MaxFound).ToList();
        }
        return s_found.GetValue(method, _ =>
        {
            var search = new Recursions(callee => !Callees.IsLibrary(callee.Module));
            search.Visit(method);
            return search.Found;
        });
    }

    public static void Forget() => s_found.Clear();

    public void Visit(MethodDef method)
    {
        if (_path.Contains(method) && !Found.Contains(method) && Found.Count < MaxFound)
        {
            Found.Add(method);
        }
        if (_seen.Count < MaxMethods && follows(method) && _seen.Add(method))
        {
            _path.Add(method);
            Callees.Of(method).Methods.ForEach(Visit);
            _path.Remove(method);
        }
    }
}
