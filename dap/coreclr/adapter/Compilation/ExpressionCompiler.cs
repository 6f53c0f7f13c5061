using System.Reflection;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Flightdeck.Adapter.Compilation;

/// <summary>
/// Compiles an expression into a method whose parameters are the variables that it uses, loads that into the
/// debuggee and calls it. Each distinct expression is compiled and loaded once.
/// </summary>
internal sealed class ExpressionCompiler(ModuleSet modules)
{
    // Roslyn's BinderFlags.IgnoreAccessibility, which its own debugger support uses.
    private const uint IgnoreAccessibility = 1 << 22;

    private readonly ReferenceSet _references = new(modules);
    private readonly Dictionary<string, BoundMethod> _loaded = [];

    public Value Evaluate(Invoker invoker, Scope scope, string expression)
    {
        var source = new ExpressionSource(scope, expression);
        string key = source.Home?.Id + source.Text(ResultForm.Boxed, lenient: false);
        if (!_loaded.TryGetValue(key, out var method))
        {
            string name = ModuleSet.ExpressionPrefix + Guid.NewGuid().ToString("N");
            _loaded[key] = method = Load(invoker.Patient, scope, name, _references.RestoreNames(Build(name, source)));
        }
        return invoker.Execute(method, source.Arguments());
    }

    private static CSharpCompilationOptions Options(bool seePrivates)
    {
        var options = new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true, concurrentBuild: false)
            .WithMetadataImportOptions(MetadataImportOptions.All);
        var withFlags = typeof(CSharpCompilationOptions).GetMethod("WithTopLevelBinderFlags", BindingFlags.Instance | BindingFlags.NonPublic);
        return seePrivates && withFlags != null
            ? (CSharpCompilationOptions)withFlags.Invoke(options, [Enum.ToObject(withFlags.GetParameters()[0].ParameterType, IgnoreAccessibility)])!
            : options;
    }

    /// <summary>A using whose assembly is not at hand would otherwise be an error in every expression.</summary>
    private static SyntaxTree WithoutUnknownUsings(SyntaxTree tree, INamespaceSymbol global)
    {
        var root = tree.GetCompilationUnitRoot();
        var unknown = root.Usings.Where(directive => directive.NamespaceOrType.ToString().Split("::") is ["global", var space]
            && space.Split('.').Aggregate<string, INamespaceSymbol?>(global, (outer, part) => outer?.GetMembers(part.TrimStart('@')).OfType<INamespaceSymbol>().FirstOrDefault()) == null);
        return tree.WithRootAndOptions(root.RemoveNodes(unknown, SyntaxRemoveOptions.KeepNoTrivia)!, tree.Options);
    }

    /// <summary>Tries the likeliest reading first, then changes one thing at a time as the errors suggest.</summary>
    private byte[] Build(string name, ExpressionSource source)
    {
        var form = ResultForm.Boxed;
        bool lenient = false, seePrivates = true;
        Diagnostic? reported = null;
        while (true)
        {
            var references = _references.For(source.Home, everything: lenient);
            string text = _references.Preamble() + source.Text(form, lenient);
            var tree = CSharpSyntaxTree.ParseText(text, new CSharpParseOptions(LanguageVersion.Latest));
            var image = new MemoryStream();
            var compilation = CSharpCompilation.Create(name, [_references.AccessGrants()], references, Options(seePrivates));
            var result = compilation.AddSyntaxTrees(WithoutUnknownUsings(tree, compilation.GlobalNamespace)).Emit(image);
            if (result.Diagnostics.FirstOrDefault(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error) is not { } error)
            {
                return image.ToArray();
            }
            string message = error.GetMessage();
            reported = seePrivates ? error : reported;
            if (form == ResultForm.Boxed && error.Id == "CS0030" && message.EndsWith("to 'object'", StringComparison.Ordinal) && (message.Contains("'void'") || message.Contains("Span<")))
            {
                form = message.Contains("'void'") ? ResultForm.Statement : message.Contains("Span<char>") ? ResultForm.Text : ResultForm.Array;
            }
            else if (!lenient && error.Id is "CS0012" or "CS0103" or "CS0234" or "CS0246" or "CS0400" or "CS0656" or "CS1061" or "CS1069" or "CS1935" or "CS1980")
            {
                lenient = true;
            }
            else if (seePrivates && error.Id is "CS0104" or "CS0121" or "CS0229" or "CS0433")
            {
                // Something internal to a library has made the expression ambiguous.
                seePrivates = false;
            }
            else
            {
                throw new DebugException($"error {reported!.Id}: {ExpressionSource.Tidy(reported.GetMessage())}");
            }
        }
    }

    private BoundMethod Load(Invoker invoker, Scope scope, string name, byte[] image)
    {
        var bytes = invoker.NewBytes(image);
        if (scope.Type?.Definition?.Module is { } home && IsPlugin(home))
        {
            var arguments = new Scope(scope.Thread);
            arguments.Declare("image", bytes);
            Evaluate(invoker, arguments, $"""
                System.Runtime.Loader.AssemblyLoadContext.GetLoadContext(System.Array.FindLast(System.AppDomain.CurrentDomain.GetAssemblies(),
                    loaded => loaded.GetName().Name == {Scalars.Quote(home.AssemblyName)} && loaded.Location == {Scalars.Quote(home.Cor.IsInMemory ? "" : home.Path)}))
                .LoadFromStream(new System.IO.MemoryStream(image))
                """);
        }
        else
        {
            invoker.Execute(Members.Method(modules.CoreType("System.Reflection.Assembly"), "Load", "byte[]"), bytes);
        }
        var module = modules.All.FindLast(loaded => loaded.Name == name + ".dll") ?? throw new DebugException("The program did not load the compiled expression.");
        return Members.Methods(module.Find(ExpressionSource.TypeName(scope))!.Instantiate(), ExpressionSource.MethodName)[0];
    }

    /// <summary>A module from outside the program's folder may be in a load context of its own, where the expression must join it.</summary>
    private bool IsPlugin(Metadata.Module module) =>
        !modules.IsFramework(module.Path) && Path.GetDirectoryName(module.Path) != Path.GetDirectoryName(modules.Program!.Path);
}
