using Flightdeck.Roslyn.Live;

namespace Flightdeck.Roslyn.Flow;

/// <summary>
/// Joins the sending of a message to its handlers, as a mediator or a bus does at run time. It goes by the conventions that
/// those libraries share: a method such as Send takes the message, and a handler implements something like IHandler of it.
/// </summary>
internal static class Messages
{
    private static readonly string[] Verbs = ["Send", "Publish", "Dispatch", "CreateStream"];

    /// <summary>The name under which <see cref="BaseLists"/> keeps the handlers of a message.</summary>
    public static string HandlersOf(string message) => "handlers of " + message;

    public static bool IsHandlerName(string name) =>
        name.EndsWith("Handler", StringComparison.Ordinal) || name.EndsWith("Consumer", StringComparison.Ordinal);

    /// <summary>The type of the message, if a call looks as though it sends one of the solution's.</summary>
    public static INamedTypeSymbol? SentBy(InvocationExpressionSyntax call, SemanticModel model, CancellationToken cancel) =>
        call is { Expression: MemberAccessExpressionSyntax access, ArgumentList.Arguments: [var first, ..] }
        && Verbs.Any(verb => access.Name.Identifier.ValueText == verb || access.Name.Identifier.ValueText == verb + "Async")
        && model.GetTypeInfo(first.Expression, cancel).Type is INamedTypeSymbol { Locations: [{ IsInSource: true }, ..] } message
        && !TakesOnly(model.GetSymbolInfo(call, cancel).Symbol as IMethodSymbol, message)
            ? message
            : null;

    public static async Task<List<Callee>> Handlers(Snapshot snapshot, INamedTypeSymbol message, CancellationToken cancel)
    {
        List<Callee> found = [];
        foreach (var candidate in BaseLists.Of(snapshot.Solution).Descendants(HandlersOf(message.Name)))
        {
            var type = (await snapshot.ModelOf(candidate.SyntaxTree, cancel))?.GetDeclaredSymbol(candidate, cancel);
            found.AddRange((type?.GetMembers() ?? []).Where(member => HandledBy(member) is { } handled && Names.Key(handled) == Names.Key(message))
                .Select(member => Callee.Of(snapshot, member))
                .OfType<Callee>());
        }
        return [.. found.DistinctBy(callee => (callee.File, callee.Line)).OrderBy(callee => callee.Symbol, StringComparer.Ordinal)];
    }

    /// <summary>Where the message is sent that a member handles, in the files that name the message's type.</summary>
    public static async Task<List<Location>> Sendings(Snapshot snapshot, ISymbol member, CancellationToken cancel)
    {
        List<Location> sendings = [];
        if (HandledBy(member) is not { } message)
        {
            return sendings;
        }
        foreach (var document in snapshot.Solution.Projects.SelectMany(project => project.Documents)
            .Where(document => DocumentEdits.TextOf(document).ToString().Contains(message.Name, StringComparison.Ordinal)))
        {
            var model = await Binding.Quick(document, cancel);
            sendings.AddRange(
                from call in (await model.SyntaxTree.GetRootAsync(cancel)).DescendantNodes().OfType<InvocationExpressionSyntax>()
                where SentBy(call, model, cancel) is { } sent && Names.Key(sent) == Names.Key(message)
                select ((MemberAccessExpressionSyntax)call.Expression).Name.Identifier.GetLocation());
        }
        return sendings;
    }

    // A method that is declared for just this type does its own work, and chooses no handler.
    private static bool TakesOnly(IMethodSymbol? method, INamedTypeSymbol message) =>
        SymbolEqualityComparer.Default.Equals(method?.OriginalDefinition.Parameters.FirstOrDefault()?.Type, message);

    /// <summary>The message that a method handles. It takes the message, or a context of it, as its first parameter.</summary>
    private static INamedTypeSymbol? HandledBy(ISymbol member)
    {
        if (member is not IMethodSymbol { IsStatic: false, Parameters: [{ Type: INamedTypeSymbol taken }, ..] } method
            || !(Names.Own(method).StartsWith("Handle", StringComparison.Ordinal) || Names.Own(method) == "Consume")
            || method is { DeclaredAccessibility: Accessibility.Private, ExplicitInterfaceImplementations: [] })
        {
            return null;
        }
        // A package that is not restored leaves its interface unknown, and the compiler then takes it for the base class.
        var bases = member.ContainingType.AllInterfaces.Append(member.ContainingType.BaseType);
        return bases.Where(each => each is not null && IsHandlerName(each.Name))
            .Select(each => each!.TypeArguments.FirstOrDefault())
            .OfType<INamedTypeSymbol>()
            .FirstOrDefault(message => taken.TypeArguments.Prepend(taken).Contains(message, SymbolEqualityComparer.Default));
    }
}
