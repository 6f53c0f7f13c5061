using System.Runtime.CompilerServices;
using System.Runtime.Loader;

namespace Flightdeck.Adapter.Compilation;

/// <summary>Loads Roslyn from the SDK on first use. No type outside this folder may mention one of Roslyn's.</summary>
internal static class CompilerLoader
{
    private static readonly ConditionalWeakTable<Debuggee, ExpressionCompiler> s_compilers = [];

    static CompilerLoader() => AssemblyLoadContext.Default.Resolving += (context, name) =>
        Path.Combine(AppContext.GetData("Flightdeck.RoslynFolder") as string ?? "", name.Name + ".dll") is var path
            && File.Exists(path)
            ? context.LoadFromAssemblyPath(Path.GetFullPath(path))
            : null;

    public static ExpressionCompiler For(Debuggee debuggee) =>
        s_compilers.GetValue(debuggee, _ => new ExpressionCompiler(debuggee.Modules));
}
