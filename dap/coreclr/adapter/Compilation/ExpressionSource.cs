using System.Reflection;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Flightdeck.Adapter.Compilation;

/// <summary>
/// The C# file around an expression: the scope's usings and namespace, and a method that takes its variables.
/// </summary>
internal sealed class ExpressionSource
{
    public const string MethodName = "__Run";

    /// <summary>A method that only names the frame's type, for <see cref="ExpressionImage"/>.</summary>
    public const string ContextMethod = "__Context";

    /// <summary>This prefix stands for the $ of $exception and $ReturnValue, which C# does not allow in a name.</summary>
    public const string Dollar = "__dollar_";

    private const string ClassName = "FlightdeckExpression";
    private const string Start = "/*start*/";

    private static readonly string[] s_lenientUsings = ["System", "System.Linq", "System.Collections.Generic"];

    private readonly Scope _scope;
    private readonly Generics? _generics;
    private readonly MemberQualifier _qualifier;
    private readonly List<(Use Use, Handover Handover)> _variables;
    private readonly string _expression;

    public ExpressionSource(Scope scope, string expression, Reading reading)
    {
        _scope = scope;
        _generics = reading.IsClosed ? null : scope.Generics;
        Reading = reading;
        var parsed = Parse(expression);
        _qualifier = new MemberQualifier(scope, parsed, reading);
        _expression = _qualifier.Visit(parsed).ToFullString();
        _variables = _qualifier.Used.Select(use => (use.Value, new Handover(use.Key, use.Value.Value))).ToList();
    }

    public Reading Reading { get; }

    public RuntimeType[] TypeArguments => _generics == null ? [] : _scope.TypeArguments;

    public static string TypeName(Scope scope) => (NamespaceOf(scope) + "." + ClassName).TrimStart('.');

    /// <summary>Takes the scaffolding's names out of a message for the user.</summary>
    public static string Tidy(string message) => message.Replace(Dollar, "$").Replace(MemberQualifier.This, "this");

    /// <summary>The user's expression in the parsed <see cref="Text"/>.</summary>
    public static ExpressionSyntax Find(SyntaxTree tree)
    {
        int start = tree.ToString().IndexOf(Start, StringComparison.Ordinal) + Start.Length;
        return tree.GetRoot().FindToken(start).Parent!.AncestorsAndSelf().OfType<ExpressionSyntax>()
            .Last(node => node.SpanStart >= start);
    }

    public Value[] Arguments() => _variables.SelectMany(variable => variable.Handover.Arguments()).ToArray();

    /// <summary>The file's text, with the using directives for the namespaces that exist.</summary>
    public string Text(Predicate<Import> exists)
    {
        var imports = Imports().FindAll(import =>
            import.Type == null ? import.Namespace != "" && exists(import) : TypeSpeller.CanSpell(import.Type));
        string[] parts = NamespaceOf(_scope).Split('.', StringSplitOptions.RemoveEmptyEntries);
        // The PDB tells how deeply each directive is nested. It does not tell how the namespace's name was divided
        // among the declarations.
        int depth = Math.Min(parts.Length, imports.Select(import => import.Depth).Append(1).Max());
        string text = Class();
        for (int level = depth; level > 0; level--)
        {
            int end = parts.Length - depth + level;
            string name = TypeSpeller.Namespace(string.Join('.', parts[(level == 1 ? 0 : end - 1)..end]));
            text = $"namespace {name} {{\n{Usings(imports.Where(import => Math.Min(import.Depth, depth) == level))}{text}\n}}";
        }
        return Usings(imports.Where(import => Math.Min(import.Depth, depth) == 0)) + text;
    }

    private static ExpressionSyntax Parse(string expression)
    {
        var options = new CSharpParseOptions(LanguageVersion.Latest);
        var parsed = SyntaxFactory.ParseExpression(expression, 0, options);
        if (parsed.ContainsDiagnostics && expression.Contains('$'))
        {
            parsed = SyntaxFactory.ParseExpression(
                Regex.Replace(expression, @"\$(?=exception\b|ReturnValue\d*\b)", Dollar), 0, options);
        }
        var error = parsed.GetDiagnostics().FirstOrDefault(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error);
        return error == null ? parsed : throw new DebugException($"error {error.Id}: {error.GetMessage()}");
    }

    private static string NamespaceOf(Scope scope) =>
        scope.Namespace.Split('.').All(Identifiers.IsValid) ? scope.Namespace : "";

    private static string Usings(IEnumerable<Import> imports) => string.Concat(imports
        .DistinctBy(import => import.Alias ?? Target(import))
        .Select(import =>
            $"using {(import.Alias != null ? $"@{import.Alias} = " : import.Type != null ? "static " : "")}{Target(import)};\n"));

    private static string Target(Import import) => import.Type != null ? TypeSpeller.Spell(import.Type, asTuple: false)
        : (import.Assembly == null ? "global" : FrameCompilation.Alias(import.Assembly)) + "::"
            + TypeSpeller.Namespace(import.Namespace!);

    private static string Constraints(TypeParameter parameter)
    {
        const GenericParameterAttributes AllowsRefStruct = (GenericParameterAttributes)0x20;
        bool Has(GenericParameterAttributes flag) => (parameter.Flags & flag) != 0;
        bool isStruct = Has(GenericParameterAttributes.NotNullableValueTypeConstraint);
        string?[] parts =
        [
            parameter.IsUnmanaged ? "unmanaged"
                : isStruct ? "struct"
                : Has(GenericParameterAttributes.ReferenceTypeConstraint) ? "class"
                : null,
            .. parameter.Constraints.Where(TypeSpeller.CanSpell).OrderBy(type => type.Definition?.IsInterface != false)
                .Select(type => TypeSpeller.Spell(type)),
            !isStruct && Has(GenericParameterAttributes.DefaultConstructorConstraint) ? "new()" : null,
            Has(AllowsRefStruct) ? "allows ref struct" : null,
        ];
        return parts.Any(part => part != null)
            ? $" where @{parameter.Type.Name} : {string.Join(", ", parts.OfType<string>())}"
            : "";
    }

    private List<Import> Imports()
    {
        var closed = _scope.TypeParameters.Where(parameter => _generics == null && Identifiers.IsValid(parameter.Key));
        var aliases = closed.Select(parameter => new Import(parameter.Key, null, parameter.Value) { Depth = 1 }).ToList();
        if (_qualifier.NeedsThisAsType)
        {
            aliases.Add(new(MemberQualifier.This, null, _scope.Type));
        }
        return [.. aliases, .. _scope.Imports,
            .. s_lenientUsings.Where(_ => Reading.IsLenient).Select(space => new Import(null, space, null))];
    }

    private string TypeOf(Value value)
    {
        var type = (_generics == null ? null : value.OpenType) ?? value.Type;
        // Where the PDB does not say which variables were dynamic, an object that can only be used dynamically is taken
        // as dynamic.
        bool isDynamic = value.MayBeDynamic && (Reading.IsLenient
            || value.Actual.Interfaces.Exists(other => other.Key == "System.Dynamic.IDynamicMetaObjectProvider"));
        return TypeSpeller.Spell(
            TypeSpeller.CanSpell(type) ? type : value.Actual, value.TupleNames,
            isDynamic ? DynamicMarks.All(type) : value.DynamicMarks);
    }

    private string Class()
    {
        string expression = $"{Start}{_expression}\n";
        string body = Reading.Form switch
        {
            ResultForm.Typed => $"return new[] {{ {expression} }};",
            ResultForm.Statement => $"{expression};",
            ResultForm.Array => $"return ({expression}).ToArray();",
            ResultForm.Text => $"return ({expression}).ToString();",
            _ => $"return {expression};",
        };
        var parameters = new List<string>();
        foreach (var (use, handover) in _variables)
        {
            string type = TypeOf(use.Value);
            parameters.AddRange(handover.Parameters(type));
            body = handover.Around(body, type, use.Usage);
        }
        var generic = _generics?.Parameters ?? [];
        string angled = generic.Count == 0
            ? ""
            : $"<{string.Join(", ", generic.Select(parameter => "@" + parameter.Type.Name))}>";
        string Method(string name) => $"{(Reading.Form == ResultForm.Statement ? "void" : "object")} {name}{angled}"
            + $"({string.Join(", ", parameters)}){string.Concat(generic.Select(Constraints))}";
        string context = _scope.Type is { } place && TypeSpeller.CanSpell(place) && _scope.Access.Allows(place.Definition!)
            ? TypeSpeller.Open(place.Definition!) : "object";
        string contextMethod = $"static object {ContextMethod}() => typeof({context});";
        if (!_qualifier.UsesBase)
        {
            return $"static unsafe class {ClassName} {{\n{contextMethod}\nstatic {Method(MethodName)} {{\n{body}\n}} }}";
        }
        // Only a derived class can call a base class's method without virtual dispatch. This one is never instantiated:
        // its method runs on the frame's own this, of which it uses only the base class.
        const string Services = "global::System.Runtime.CompilerServices";
        var inherited = _scope.Type!.Lineage[1];
        string kind = Members.Methods(inherited, "<Clone>$").Count > 0 ? "record" : "class";
        var forwarded = parameters.Select(parameter =>
            (parameter.StartsWith("ref ", StringComparison.Ordinal) ? "ref " : "") + parameter.Split(' ')[^1]);
        return $$"""
            abstract unsafe {{kind}} {{ClassName}} : {{TypeSpeller.Spell(inherited)}} {
            [{{Services}}.MethodImpl({{Services}}.MethodImplOptions.InternalCall)] extern {{ClassName}}();
            {{contextMethod}}
            static {{Method(MethodName)}} =>
                {{Services}}.Unsafe.As<{{ClassName}}>({{MemberQualifier.This}}).__Body{{angled}}({{string.Join(", ", forwarded)}});
            {{Method("__Body")}} {
            {{body}}
            } }
            """;
    }
}
