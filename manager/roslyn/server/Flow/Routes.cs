namespace Flightdeck.Roslyn.Flow;

/// <summary>Names ASP.NET Core endpoints by their method and path, as in "POST /orders".</summary>
internal static class Routes
{
    // Groups nest a few deep; the limit only stops a variable that is defined by itself.
    private const int MaxGroupDepth = 16;

    /// <summary>The route that a lambda or a method group is mapped to, if any.</summary>
    public static string? OfHandler(SyntaxNode handler, SemanticModel model) =>
        handler.Parent
            is ArgumentSyntax { Parent: ArgumentListSyntax { Parent: InvocationExpressionSyntax call } list } argument
            && argument == list.Arguments[^1]
            ? OfCall(call, model)
            : null;

    public static string? OfCall(InvocationExpressionSyntax call, SemanticModel model)
    {
        if (call is not { Expression: MemberAccessExpressionSyntax access, ArgumentList.Arguments: [var pattern, _, ..] }
            || VerbOf(access.Name.Identifier.ValueText) is not { } verb || !IsRouting(call, model))
        {
            return null;
        }
        return $"{verb} {PathOf(Prefix(access.Expression, model, 0), TextOf(pattern.Expression, model))}";
    }

    /// <summary>The route of a controller's action, from its attributes.</summary>
    public static string? OfAction(ISymbol action)
    {
        static string Template(AttributeData? attribute) =>
            attribute?.ConstructorArguments is [{ Kind: TypedConstantKind.Primitive, Value: string text }, ..] ? text : "";
        var verb = action.GetAttributes()
            .FirstOrDefault(attribute => attribute.AttributeClass?.BaseType?.Name == "HttpMethodAttribute");
        if (verb is null)
        {
            return null;
        }
        var controller = action.ContainingType;
        var own = Template(verb) is { Length: > 0 } template ? template : Template(RouteAttribute(action));
        var path = PathOf(own.StartsWith('/') ? "" : Template(RouteAttribute(controller)), own)
            .Replace("[controller]", controller.Name.Replace("Controller", "")).Replace("[action]", action.Name);
        return $"{verb.AttributeClass!.Name["Http".Length..].Replace("Attribute", "").ToUpperInvariant()} {path}";
    }

    private static AttributeData? RouteAttribute(ISymbol symbol) =>
        symbol.GetAttributes().FirstOrDefault(attribute => attribute.AttributeClass?.Name == "RouteAttribute");

    private static string? VerbOf(string method) => method switch
    {
        "MapGet" or "MapPost" or "MapPut" or "MapDelete" or "MapPatch" => method["Map".Length..].ToUpperInvariant(),
        "Map" or "MapMethods" => "ANY",
        _ => null,
    };

    // If the call has no candidate at all, the framework's references are missing, and the method's name is the best evidence.
    private static bool IsRouting(InvocationExpressionSyntax call, SemanticModel model) =>
        model.GetSymbolInfo(call) is var info && (info.Symbol ?? info.CandidateSymbols.FirstOrDefault()) is { } method
            ? method.ContainingType is { Name: "EndpointRouteBuilderExtensions", Locations: [{ IsInMetadata: true }] }
            : ((MemberAccessExpressionSyntax)call.Expression).Name.Identifier.ValueText != "Map";

    private static string Prefix(ExpressionSyntax builder, SemanticModel model, int depth) =>
        depth > MaxGroupDepth ? "" : builder switch
        {
            InvocationExpressionSyntax { Expression: MemberAccessExpressionSyntax access } call =>
                Prefix(access.Expression, model, depth + 1)
                + (access.Name.Identifier.ValueText == "MapGroup" && call.ArgumentList.Arguments is [var prefix]
                    ? "/" + TextOf(prefix.Expression, model)
                    : ""),
            IdentifierNameSyntax
                when model.GetSymbolInfo(builder).Symbol is ILocalSymbol { DeclaringSyntaxReferences: [var declaration] }
                && declaration.GetSyntax() is VariableDeclaratorSyntax { Initializer.Value: var value } =>
                    Prefix(value, model, depth + 1),
            _ => "",
        };

    private static string TextOf(ExpressionSyntax pattern, SemanticModel model) =>
        model.GetConstantValue(pattern).Value as string ?? Names.Excerpt(pattern);

    private static string PathOf(string prefix, string pattern) =>
        "/" + string.Join('/', $"{prefix}/{pattern}".Split('/', StringSplitOptions.RemoveEmptyEntries));
}
