using System.Globalization;
using System.Text;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Flightdeck.Adapter.Compilation;

/// <summary>How an expression's result gets back to the adapter.</summary>
internal enum ResultForm
{
    Boxed,
    Statement,

    /// <summary>A span cannot be boxed, so its items are copied.</summary>
    Array,
    Text,
}

/// <summary>The C# file around an expression: the scope's usings and namespace, and a method that takes its variables.</summary>
internal sealed class ExpressionSource
{
    public const string MethodName = "Run";

    /// <summary>Stands for the $ of $exception and $ReturnValue, which C# does not allow.</summary>
    public const string Dollar = "__dollar_";

    private const string ClassName = "FlightdeckExpression";

    private static readonly string[] s_lenientUsings = ["System", "System.Linq", "System.Collections.Generic"];

    private readonly Scope _scope;
    private readonly MemberQualifier _qualifier;
    private readonly string _expression;

    public ExpressionSource(Scope scope, string expression)
    {
        _scope = scope;
        var options = new CSharpParseOptions(LanguageVersion.Latest);
        var parsed = SyntaxFactory.ParseExpression(expression, 0, options);
        if (parsed.ContainsDiagnostics && expression.Contains('$'))
        {
            parsed = SyntaxFactory.ParseExpression(Regex.Replace(expression, @"\$(?=exception\b|ReturnValue\d*\b)", Dollar), 0, options);
        }
        if (parsed.GetDiagnostics().FirstOrDefault(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error) is { } error)
        {
            throw new DebugException($"error {error.Id}: {error.GetMessage()}");
        }
        _qualifier = new MemberQualifier(scope, parsed);
        _expression = _qualifier.Visit(parsed).ToFullString();
    }

    public Module? Home => _scope.Type?.Definition?.Module;

    public static string TypeName(Scope scope) => (NamespaceOf(scope) + "." + ClassName).TrimStart('.');

    /// <summary>Takes the scaffolding's names out of a message for the user.</summary>
    public static string Tidy(string message) => message.Replace(Dollar, "$").Replace(MemberQualifier.This, "this");

    /// <summary>A span is passed by its address, since the runtime cannot pass one to a call that a debugger makes.</summary>
    public Value[] Arguments() => _qualifier.Used.Values.Where(value => !value.IsConstant)
        .Select(value => value.Type.IsRefStruct ? Value.Constant(value.Thread, value.Type.Modules[ElementKind.Int64], (long)value.Slot.Address) : value)
        .ToArray();

    /// <summary>A lenient file also has the usings that people expect in a debugger, whether or not the source had them.</summary>
    public string Text(ResultForm form, bool lenient)
    {
        var parameters = new List<string>();
        StringBuilder before = new(), after = new();
        foreach (var (name, value) in _qualifier.Used)
        {
            string type = IsDynamic(value) ? "dynamic" : TypeSpeller.Spell(value.Type.Kind == ElementKind.Unknown ? value.Actual : value.Type, value.TupleNames);
            if (value.IsConstant)
            {
                before.Append($"{type} @{name} = ({type})({Literal(value.Scalar)});\n");
            }
            else if (value.Type.IsRefStruct)
            {
                parameters.Add($"long __at_{name}");
                before.Append($"ref {type} @{name} = ref *({type}*)__at_{name};\n");
            }
            else if (_qualifier.Assigned.Contains(name))
            {
                // A lambda cannot capture a ref parameter, so the expression works on a copy.
                parameters.Add($"ref {type} __ref_{name}");
                before.Append($"{type} @{name} = __ref_{name};\n");
                after.Append($"__ref_{name} = @{name};\n");
            }
            else
            {
                parameters.Add($"{type} @{name}");
            }
        }
        string result = form switch
        {
            ResultForm.Statement => $"{_expression}\n;",
            ResultForm.Array => $"return ({_expression}\n).ToArray();",
            ResultForm.Text => $"return ({_expression}\n).ToString();",
            _ => $"return (object)({_expression}\n);",
        };
        string declaration = $$"""
            static unsafe class {{ClassName}}
            {
                static {{(form == ResultForm.Statement ? "void" : "object")}} {{MethodName}}({{string.Join(", ", parameters)}})
                {
                    {{before}} try { {{result}} } finally { {{after}} }
                }
            }
            """;
        return Usings(lenient) + (NamespaceOf(_scope) is not "" and var space ? $"namespace {TypeSpeller.Namespace(space)} {{ {declaration} }}" : declaration);
    }

    private static string NamespaceOf(Scope scope) => scope.Namespace.Split('.').All(Identifiers.IsValid) ? scope.Namespace : "";

    /// <summary>A dynamic variable is an object in metadata. Where that is not marked, this goes by what it holds.</summary>
    private static bool IsDynamic(Value value) => value.Type.Kind == ElementKind.Object
        && (value.IsMarkedDynamic || value.Actual.Interfaces.Exists(type => type.Key == "System.Dynamic.IDynamicMetaObjectProvider"));

    private static string Literal(object? constant) => constant switch
    {
        null => "null",
        string text => Scalars.Quote(text),
        bool flag => flag ? "true" : "false",
        float or double => $"global::System.BitConverter.Int64BitsToDouble({BitConverter.DoubleToInt64Bits(Convert.ToDouble(constant, CultureInfo.InvariantCulture))})",
        decimal number => Scalars.Format(number, false) + "m",
        char letter => ((int)letter).ToString(),
        _ => constant.ToString()!,
    };

    private string Usings(bool lenient)
    {
        var aliases = _scope.TypeParameters.Where(parameter => Identifiers.IsValid(parameter.Key)).Select(parameter => new Import(parameter.Key, null, parameter.Value));
        var imports = aliases.Concat(_scope.Imports).Concat(lenient ? s_lenientUsings.Select(space => new Import(null, space, null)) : []);
        return string.Concat(imports
            .Where(import => import.Type == null ? import.Namespace != "" : TypeSpeller.CanSpell(import.Type))
            .DistinctBy(import => import.Alias ?? "." + (import.Namespace ?? import.Type!.Name))
            .Select(import => (import.Alias != null ? $"using @{import.Alias} = " : import.Type != null ? "using static " : "using ")
                + (import.Type != null ? TypeSpeller.Spell(import.Type) : "global::" + TypeSpeller.Namespace(import.Namespace!)) + ";\n"));
    }
}
