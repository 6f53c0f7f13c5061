using Flightdeck.Roslyn.Navigation;

namespace Flightdeck.Roslyn.Editing;

/// <summary>One parameter of an overload.</summary>
internal sealed record Parameter(string Label, string Documentation);

/// <summary>One overload. ActiveParameter is -1 if the cursor is past the overload's last parameter.</summary>
internal sealed record Signature(string Label, string Documentation, List<Parameter> Parameters, int ActiveParameter);

/// <summary>The overloads of the call around the cursor. Roslyn's own service for this is internal.</summary>
internal sealed record SignatureHelp(List<Signature> Signatures, int Active)
{
    private static readonly SymbolDisplayFormat NameOnly =
        SymbolDisplayFormat.MinimallyQualifiedFormat.WithMemberOptions(SymbolDisplayMemberOptions.IncludeType);

    public static async Task<SignatureHelp> At(Snapshot snapshot, Position position, CancellationToken cancel)
    {
        var caret = await snapshot.CaretAt(position, cancel);
        var token = caret.Root.FindToken(Math.Max(0, caret.Offset - 1));
        var list = (token.SpanStart < caret.Offset ? token : token.GetPreviousToken()).Parent?.AncestorsAndSelf().TakeWhile(
            node => node is not BlockSyntax)
            .FirstOrDefault(node =>
                node is BaseArgumentListSyntax or AttributeArgumentListSyntax && IsInside(node, caret.Offset));
        if (list?.Parent is not { } call)
        {
            return new([], 0);
        }
        var model = await caret.Model(cancel);
        var index = list.ChildTokens().Count(comma => comma.IsKind(SyntaxKind.CommaToken) && comma.SpanStart < caret.Offset);
        var name = list.ChildNodes()
            .ElementAtOrDefault(index)?.ChildNodes().OfType<NameColonSyntax>().FirstOrDefault()?.Name.Identifier.ValueText;
        var overloads = Overloads(call, model, cancel)
            .Where(member => model.IsAccessible(caret.Offset, member))
            .OrderBy(member => ParametersOf(member).Count)
            .ToList();
        var bound = model.GetSymbolInfo(call, cancel).Symbol;
        var chosen = overloads.FindIndex(member => bound is not null && Names.Key(member) == Names.Key(bound));
        if (chosen >= 0)
        {
            overloads[chosen] = bound!; // with its type arguments inferred
        }
        var signatures = overloads.ConvertAll(member => Describe(member, index, name));
        return new(signatures,
            chosen >= 0 ? chosen : Math.Max(0, signatures.FindIndex(signature => signature.ActiveParameter >= 0)));
    }

    private static bool IsInside(SyntaxNode list, int offset) =>
        offset > list.SpanStart && (offset < list.Span.End || list.GetLastToken(includeZeroWidth: true).IsMissing);

    private static IEnumerable<ISymbol> Overloads(SyntaxNode call, SemanticModel model, CancellationToken cancel) =>
        call switch
        {
            InvocationExpressionSyntax { Expression: var callee }
                when model.GetTypeInfo(callee, cancel).Type is INamedTypeSymbol { DelegateInvokeMethod: { } invoke } => [invoke],
            InvocationExpressionSyntax { Expression: var callee } => model.GetMemberGroup(callee, cancel),
            BaseObjectCreationExpressionSyntax or AttributeSyntax
                when model.GetTypeInfo(call, cancel).Type is INamedTypeSymbol type => type.InstanceConstructors,
            ElementAccessExpressionSyntax access =>
                model.GetTypeInfo(access.Expression, cancel).Type?.GetMembers(WellKnownMemberNames.Indexer) ?? [],
            _ when model.GetSymbolInfo(call, cancel) is var info
                && (info.Symbol ?? info.CandidateSymbols.FirstOrDefault()) is IMethodSymbol constructor =>
                constructor.ContainingType.InstanceConstructors,
            _ => [],
        };

    private static IReadOnlyList<IParameterSymbol> ParametersOf(ISymbol member) =>
        (member as IMethodSymbol)?.Parameters ?? (member as IPropertySymbol)?.Parameters ?? [];

    private static Signature Describe(ISymbol member, int index, string? name)
    {
        var documentation = Documentation.Of(member);
        var symbols = ParametersOf(member).ToList();
        var parameters = symbols.ConvertAll(parameter =>
            new Parameter(Names.Signature(parameter), documentation.Parameter(parameter.Name)));
        var active = name is not null ? symbols.FindIndex(parameter => parameter.Name == name)
            : index < symbols.Count ? index
            : symbols is [.., { IsParams: true }] ? symbols.Count - 1 : -1;
        var listed = string.Join(", ", parameters.Select(parameter => parameter.Label));
        return new(member.ToDisplayString(NameOnly) + (member is IPropertySymbol ? $"[{listed}]" : $"({listed})"),
            documentation.Summary, parameters, active);
    }
}
