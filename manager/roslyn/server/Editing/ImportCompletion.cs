using System.Reflection;
using Microsoft.CodeAnalysis.Completion;

namespace Flightdeck.Roslyn.Editing;

/// <summary>
/// Asks for completions that include the types which are not imported yet. Only later versions of Roslyn give those by
/// default, and the option that turns them on is internal. If that option cannot be found, the default is used.
/// </summary>
internal static class ImportCompletion
{
    private const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance;

    private static readonly MethodInfo? WithOptions = typeof(CompletionService).GetMethods(Any).FirstOrDefault(method =>
        method.Name == nameof(CompletionService.GetCompletionsAsync)
        && method.GetParameters() is [_, _, { ParameterType.Name: "CompletionOptions" }, _, _, _, _]);

    public static Task<CompletionList> List(Caret caret, CancellationToken cancel)
    {
        var service = CompletionService.GetService(caret.Document)!;
        if (WithOptions is null)
        {
            return service.GetCompletionsAsync(caret.Document, caret.Offset, cancellationToken: cancel);
        }
        var type = WithOptions.GetParameters()[2].ParameterType;
        var options = Activator.CreateInstance(type, nonPublic: true);
        type.GetProperty("ShowItemsFromUnimportedNamespaces", Any)?.SetValue(options, true);
        type.GetProperty("ForceExpandedCompletionIndexCreation", Any)?.SetValue(options, true);
        // We rank the items ourselves, and sorting them all by the culture's rules takes longer than finding them.
        type.GetProperty("PerformSort", Any)?.SetValue(options, false);
        var passedThrough = caret.Document.Project.Solution.Options;
        return (Task<CompletionList>)WithOptions.Invoke(
            service, [caret.Document, caret.Offset, options, passedThrough, CompletionTrigger.Invoke, null, cancel])!;
    }
}
