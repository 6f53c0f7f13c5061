namespace Flightdeck.Adapter.Expressions;

/// <summary>
/// A local function as it was compiled: a method called &lt;Outer&gt;g__Name|1_2, of the type around it or of a closure.
/// Closures that are structs are passed to it by reference, after its own arguments.
/// </summary>
internal sealed record LocalFunction(BoundMethod Method, Value? Receiver, List<Value> Closures)
{
    public const string Mark = ">g__";

    /// <summary>
    /// Finds the function of that name in the member that is running. If there are several, it takes the nearest in the
    /// file.
    /// </summary>
    public static LocalFunction? Find(Scope scope, string name)
    {
        var nearest = All(scope).Where(method => SourceName(method) == name)
            .MinBy(method =>
                Math.Abs(method.Definition.Implementation.Symbols.First?.Line - scope.Frame!.Statement?.Line ?? 0));
        if (nearest == null)
        {
            return null;
        }
        Value Closure(RuntimeType wanted) => scope.Closures.Find(closure => closure.Type.Definition == wanted.Definition)
            ?? throw new DebugException(
                $"{name} uses variables that are not kept where the program has stopped. Select the frame that declares it.");
        var receiver = nearest.Definition.IsStatic ? null
            : nearest.Owner == scope.Type ? scope.This
            : Closure(nearest.Owner);
        return new(nearest, receiver, nearest.Parameters.Select(parameter => parameter.WithoutRef)
            .Where(parameter => parameter.Definition is { IsClosure: true }).Select(Closure).ToList());
    }

    public static IEnumerable<string> Names(Scope scope) => All(scope).Select(SourceName);

    private static IEnumerable<BoundMethod> All(Scope scope)
    {
        if (scope is not { Frame.Method: { } running, Type: { } type })
        {
            return [];
        }
        string prefix = "<" + GeneratedNames.Member(running.Written.Name) + Mark;
        return scope.Closures.Select(closure => closure.Type).Prepend(type).SelectMany(owner =>
            owner.Definition!.Methods.Where(method => method.Name.StartsWith(prefix, StringComparison.Ordinal))
                .Select(method => new BoundMethod(owner, method, [])));
    }

    private static string SourceName(BoundMethod method) => method.Definition.Name.Split(Mark)[^1].Split('|')[0];
}
