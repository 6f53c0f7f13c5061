using System.Reflection;
using Microsoft.CodeAnalysis.CodeFixes;
using Microsoft.CodeAnalysis.CodeRefactorings;

namespace Flightdeck.Roslyn.Editing;

/// <summary>
/// Roslyn's own code fixes and refactorings for C#. The service that would run them is internal, so they are created here.
/// </summary>
internal static class Providers
{
    private static readonly Lazy<Type[]> Types = new(() =>
        [.. new[] { "Microsoft.CodeAnalysis.CSharp.Features", "Microsoft.CodeAnalysis.Features" }
            .SelectMany(TypesOf)
            .Where(type => !type.IsAbstract)]);

    private static readonly Lazy<List<CodeFixProvider>> LazyFixes = new(() =>
        Make<CodeFixProvider, ExportCodeFixProviderAttribute>(export => export.Languages));

    private static readonly Lazy<List<CodeRefactoringProvider>> LazyRefactorings =
        new(() => Make<CodeRefactoringProvider, ExportCodeRefactoringProviderAttribute>(export => export.Languages));

    public static List<CodeFixProvider> Fixes => LazyFixes.Value;

    public static List<CodeRefactoringProvider> Refactorings => LazyRefactorings.Value;

    // Creates each provider with its public constructor, which is meant for MEF composition. Providers that need services
    // from an IDE are left out.
    private static List<T> Make<T, TExport>(Func<TExport, string[]> languages) where TExport : Attribute =>
    [
        .. from type in Types.Value
           where type.IsSubclassOf(typeof(T))
               && type.GetCustomAttribute<TExport>() is { } export
               && languages(export).Contains(LanguageNames.CSharp)
           let constructor = type.GetConstructors().FirstOrDefault(each => each.GetParameters().Length == 0)
           where constructor is not null
           select (T)constructor.Invoke(null),
    ];

    private static IEnumerable<Type> TypesOf(string assembly)
    {
        try
        {
            return Assembly.Load(assembly).GetTypes();
        }
        catch (ReflectionTypeLoadException partly)
        {
            return partly.Types.OfType<Type>();
        }
    }
}
