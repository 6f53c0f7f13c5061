using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Flightdeck.Adapter.Compilation;

/// <summary>
/// Compiles an expression into a method that is handed the variables that it uses, loads that into the debuggee and
/// calls it. Each distinct expression is compiled and loaded once.
/// </summary>
internal sealed class ExpressionCompiler(ModuleSet modules)
{
    // Each compilation holds copies of the user's metadata, so only the latest few are kept.
    private const int MaxCompilations = 12;

    private readonly MetadataCache _metadata = new();
    private readonly ExpressionLoader _loader = new(modules);
    private readonly List<(Access Access, Reading Reading, FrameCompilation Compilation)> _compilations = [];
    private readonly Dictionary<(Access, string), (Reading Reading, MethodDef Method)> _loaded = [];
    private Module? _newestModule;
    private int _editCount;

    public Value Evaluate(Invoker invoker, Scope scope, string expression)
    {
        // After an edit, the same names may mean other members.
        if (_editCount != modules.EditCount)
        {
            _editCount = modules.EditCount;
            _compilations.Clear();
            _loaded.Clear();
        }
        var source = new ExpressionSource(scope, expression, new Reading());
        var key = (scope.Access, source.Text(_ => true));
        if (!_loaded.TryGetValue(key, out var loaded))
        {
            var (reading, image) = Build(scope, expression);
            _loaded[key] = loaded = (reading, _loader.Load(invoker.Patient, scope, image));
        }
        source = loaded.Reading == source.Reading ? source : new(scope, expression, loaded.Reading);
        var method = new BoundMethod(loaded.Method.Owner.Instantiate(), loaded.Method, source.TypeArguments);
        var result = invoker.Execute(method, source.Arguments());
        return loaded.Reading.Form == ResultForm.Typed ? result.Element(0).AsResult() : result;
    }

    /// <summary>The form that suits the expression's type.</summary>
    private static ResultForm FormFor(SemanticModel model, ResultForm current)
    {
        var type = model.GetTypeInfo(ExpressionSource.Find(model.SyntaxTree)).Type;
        return type switch
        {
            null => ResultForm.Boxed,
            { SpecialType: SpecialType.System_Void } => ResultForm.Statement,
            INamedTypeSymbol { IsRefLikeType: true, Name: "Span" or "ReadOnlySpan", TypeArguments: [var item] } =>
                item.SpecialType == SpecialType.System_Char ? ResultForm.Text : ResultForm.Array,
            _ => type.TypeKind == TypeKind.Error ? current : ResultForm.Typed,
        };
    }

    /// <summary>
    /// Makes accessible the members that the compiler found and could not use. Every name that the compiler could bind
    /// keeps its meaning.
    /// </summary>
    private static Reading OpenInaccessible(SemanticModel model, Reading reading)
    {
        var uses = model.SyntaxTree.GetRoot().DescendantNodes()
            .Where(node => node is SimpleNameSyntax or ObjectCreationExpressionSyntax or ElementAccessExpressionSyntax);
        foreach (var found in uses.Select(node => model.GetSymbolInfo(node)))
        {
            foreach (var symbol in found.CandidateReason == CandidateReason.Inaccessible ? found.CandidateSymbols : [])
            {
                string assembly = symbol.ContainingAssembly.Name;
                ISymbol?[] parts = symbol is IPropertySymbol property ? [property.GetMethod, property.SetMethod] : [symbol];
                var owners = symbol is IMethodSymbol { IsExtensionMethod: true }
                    ? [symbol.ContainingType]
                    : Array.Empty<ISymbol>();
                foreach (var part in parts.Concat(owners).OfType<ISymbol>())
                {
                    reading = reading.Open(assembly, MetadataView.Speakable(part.Name));
                }
            }
        }
        return reading;
    }

    /// <summary>Returns the next reading, which relaxes one whole rule, or null after the last reading.</summary>
    private static Reading? Relax(Reading reading, Scope scope) => reading switch
    {
        { IsClosed: false } when scope.Generics != null => reading with { IsClosed = true },
        { IsLenient: false } => reading with { IsLenient = true, IsClosed = false },
        { IgnoresAccessibility: false } => reading with { IgnoresAccessibility = true },
        _ => null,
    };

    /// <summary>
    /// Tries the strictest reading first, and relaxes one thing at a time until the expression compiles.
    /// </summary>
    private (Reading, ExpressionImage) Build(Scope scope, string expression)
    {
        var tried = new HashSet<Reading>();
        Diagnostic? reported = null;
        for (var reading = new Reading(); reading != null;)
        {
            tried.Add(reading);
            var frame = CompilationFor(scope.Access, reading);
            var compilation = frame.With(new ExpressionSource(scope, expression, reading).Text(frame.Has));
            var image = new MemoryStream();
            var result = compilation.Emit(image);
            if (result.Success)
            {
                return (reading, new ExpressionImage(image.ToArray(), frame.Renamed));
            }
            // With accessibility ignored, the internals of libraries cause errors that would only confuse.
            reported = reading.IgnoresAccessibility ? reported
                : result.Diagnostics.First(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error);
            var model = compilation.GetSemanticModel(compilation.SyntaxTrees.Last());
            var adjusted = OpenInaccessible(model, reading) with { Form = FormFor(model, reading.Form) };
            reading = tried.Contains(adjusted) ? Relax(reading, scope) : adjusted;
        }
        throw new DebugException($"error {reported!.Id}: {ExpressionSource.Tidy(reported.GetMessage())}");
    }

    private FrameCompilation CompilationFor(Access access, Reading reading)
    {
        var newest = modules.OfProgram[^1];
        if (newest != _newestModule)
        {
            _newestModule = newest;
            _compilations.Clear();
        }
        reading = reading with { Form = default, IsClosed = false };
        int known = _compilations.FindIndex(entry => entry.Access == access && entry.Reading == reading);
        var compilation = known >= 0 ? _compilations[known].Compilation : new(modules, _metadata, access, reading);
        if (known >= 0 || _compilations.Count == MaxCompilations)
        {
            _compilations.RemoveAt(Math.Max(known, 0));
        }
        _compilations.Add((access, reading, compilation));
        return compilation;
    }
}
