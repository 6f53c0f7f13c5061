using System.Runtime.CompilerServices;

namespace Flightdeck.Adapter.Expressions;

/// <summary>
/// What the method around a lambda or a local function declares at the place where that function is written.
/// </summary>
internal sealed class OuterVariables
{
    private static readonly ConditionalWeakTable<Statement, OuterVariables> s_all = [];
    private static readonly OuterVariables s_none = new();

    private readonly HashSet<string> _names = [];

    /// <summary>The function can use these without capturing them.</summary>
    public List<NamedConstant> Constants { get; } = [];

    public static OuterVariables Of(Frame? frame) =>
        frame is { Method.Written.Name: ['<', ..], Statement: { } here } ? s_all.GetValue(here, Read) : s_none;

    /// <summary>
    /// An outer variable is available only if the function captures it. A variable that was not captured still hides a
    /// member of the same name, and that member must not be shown in its place.
    /// </summary>
    public static void RefuseIfHidden(Scope scope, string name)
    {
        if (Of(scope.Frame)._names.Contains(name)
            && scope.EnclosingTypes().Any(type => Members.FieldOrGetter(type, name) != null))
        {
            throw new DebugException($"The variable '{name}' is not captured here. Select the frame that declares it.");
        }
    }

    private static OuterVariables Read(Statement here)
    {
        var found = new OuterVariables();
        var function = here.Method.Written;
        string member = GeneratedNames.Member(function.Name);
        foreach (var outer in function.Owner.Written.Methods.Where(method => method.Name == member && method != function))
        {
            var body = outer.Implementation;
            var statements = body.Symbols.Points.FindAll(point => point.Document == here.Document);
            var before = statements.Where(point => (point.Line, point.Column).CompareTo((here.Line, here.Column)) <= 0)
                .MaxBy(point => (point.Line, point.Column));
            if (before != null && statements.Exists(point => point.EndLine >= here.Line))
            {
                found.Add(outer, body, new LexicalScope(body, before.Offset));
            }
        }
        return found;
    }

    private void Add(MethodDef method, MethodDef body, LexicalScope lexical)
    {
        var hoisted = body == method ? [] : body.Owner.Fields
            .Where(field => GeneratedNames.HoistedNumber(field.Name) is int number && lexical.HasHoisted(number));
        _names.UnionWith(Enumerable.Range(0, method.ParameterCount).Select(method.ParameterName));
        _names.UnionWith(lexical.Locals.Select(local => local.Name));
        _names.UnionWith(hoisted.Select(field => GeneratedNames.SourceName(field.Name)).OfType<string>());
        Constants.AddRange(lexical.Constants);
    }
}
