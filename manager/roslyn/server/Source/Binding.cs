using System.Reflection;
using System.Runtime.CompilerServices;

namespace Flightdeck.Roslyn.Source;

/// <summary>Keeps binding cheap.</summary>
internal static class Binding
{
    /// <summary>
    /// The bodies of a file longer than this are not bound all at once. Such a file is usually generated data, and would
    /// keep a core busy for a minute after each edit.
    /// </summary>
    public const int MaxLength = 2 << 20;

    // SemanticModelOptions.DisableNullableAnalysis, which the Roslyn of the first .NET 8 SDKs lacks.
    private const int DisableNullableAnalysis = 2;

    private static readonly MethodInfo? WithOptions = typeof(Compilation).GetMethods().FirstOrDefault(method =>
        method.Name == nameof(Compilation.GetSemanticModel)
            && method.GetParameters() is [_, { ParameterType.IsEnum: true }]);

    // A model is kept only while it is in use, as Roslyn keeps its own.
    private static readonly ConditionalWeakTable<Document, WeakReference<SemanticModel>> Models = [];

    /// <summary>A model that leaves out nullable analysis, which would bind every body a second time.</summary>
    public static async Task<SemanticModel> Quick(Document document, CancellationToken cancel)
    {
        if (Models.TryGetValue(document, out var kept) && kept.TryGetTarget(out var model))
        {
            return model;
        }
        var compilation = (await document.Project.GetCompilationAsync(cancel))!;
        var tree = (await document.GetSyntaxTreeAsync(cancel))!;
        model = WithOptions is null
            ? compilation.GetSemanticModel(tree)
            : (SemanticModel)WithOptions.Invoke(compilation, [tree, DisableNullableAnalysis])!;
        Models.AddOrUpdate(document, new(model));
        return model;
    }

    /// <summary>
    /// The symbol that a name stands for. For a called method it is taken from the call. Asking about the name itself
    /// would search every extension method in scope, which costs as much as all the rest of the binding.
    /// </summary>
    public static SymbolInfo OfName(SemanticModel model, SyntaxNode name, CancellationToken cancel)
    {
        var whole = name.Parent is MemberBindingExpressionSyntax
            || (name.Parent is MemberAccessExpressionSyntax access && access.Name == name) ? name.Parent : name;
        return whole.Parent is InvocationExpressionSyntax call && model.GetSymbolInfo(call, cancel) is var info
            && (info.Symbol ?? info.CandidateSymbols.FirstOrDefault())
                is IMethodSymbol { MethodKind: not (MethodKind.DelegateInvoke or MethodKind.FunctionPointerSignature) }
            ? info
            : model.GetSymbolInfo(name, cancel);
    }
}
