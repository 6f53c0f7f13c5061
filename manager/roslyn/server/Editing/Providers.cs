using System.Reflection;
using System.Runtime.CompilerServices;
using Microsoft.CodeAnalysis.CodeFixes;
using Microsoft.CodeAnalysis.CodeRefactorings;

namespace Flightdeck.Roslyn.Editing;

/// <summary>
/// The code fixes and refactorings for C#, of Roslyn and of analyzers. The service that would run them is internal, so
/// they are created here.
/// </summary>
internal static class Providers
{
    private static readonly Assembly[] Roslyns =
        [Assembly.Load("Microsoft.CodeAnalysis.CSharp.Features"), Assembly.Load("Microsoft.CodeAnalysis.Features")];

    private static readonly ConditionalWeakTable<Assembly, List<CodeFixProvider>> FixesOf = [];

    private static readonly Lazy<List<CodeRefactoringProvider>> LazyRefactorings =
        new(() => Make<CodeRefactoringProvider, ExportCodeRefactoringProviderAttribute>(RoslynsTypes, export => export.Languages));

    public static IEnumerable<Type> RoslynsTypes => Roslyns.SelectMany(TypesOf);

    public static List<CodeRefactoringProvider> Refactorings => LazyRefactorings.Value;

    /// <summary>The providers for a diagnostic, among Roslyn's own and those of some further assemblies.</summary>
    public static IEnumerable<CodeFixProvider> Fixes(Diagnostic diagnostic, IEnumerable<Assembly> further) =>
        from assembly in Roslyns.Concat(diagnostic.Descriptor.CustomTags.Contains(WellKnownDiagnosticTags.Compiler) ? [] : further)
        from provider in FixesOf.GetValue(assembly, each =>
            Make<CodeFixProvider, ExportCodeFixProviderAttribute>(TypesOf(each), export => export.Languages))
        where provider.FixableDiagnosticIds.Contains(diagnostic.Id)
        select provider;

    /// <summary>
    /// Creates each provider with its public constructor, which is meant for MEF composition. Providers that need services
    /// from an IDE are left out.
    /// </summary>
    public static List<T> Make<T, TExport>(IEnumerable<Type> types, Func<TExport, string[]> languages) where TExport : Attribute =>
    [
        .. from type in types
           where !type.IsAbstract && type.IsSubclassOf(typeof(T))
               && type.GetCustomAttribute<TExport>() is { } export
               && languages(export).Contains(LanguageNames.CSharp)
           let constructor = type.GetConstructors().FirstOrDefault(each => each.GetParameters().Length == 0)
           where constructor is not null
           select (T)constructor.Invoke(null),
    ];

    private static IEnumerable<Type> TypesOf(Assembly assembly)
    {
        try
        {
            return assembly.GetTypes();
        }
        catch (ReflectionTypeLoadException partly)
        {
            return partly.Types.OfType<Type>();
        }
    }
}
