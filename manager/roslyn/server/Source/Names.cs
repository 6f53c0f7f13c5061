namespace Flightdeck.Roslyn.Source;

/// <summary>The ways in which a symbol or a piece of code is written in answers.</summary>
internal static class Names
{
    // A label is read at a glance, and a detail is read in a tooltip. Longer ones would not be read.
    public const int LabelLength = 48;
    public const int DetailLength = 240;

    private static readonly SymbolDisplayFormat SignatureFormat = SymbolDisplayFormat.MinimallyQualifiedFormat;

    /// <summary>
    /// A symbol as it was declared: not constructed, not reduced to an extension, and with its body if it is partial.
    /// </summary>
    public static ISymbol Definition(ISymbol symbol) => symbol switch
    {
        IMethodSymbol method when (method.ReducedFrom ?? method).OriginalDefinition is var original =>
            original.PartialImplementationPart ?? original,
        IAliasSymbol alias => alias.Target.OriginalDefinition,
        _ => symbol.OriginalDefinition,
    };

    /// <summary>The name that source code calls a symbol by.</summary>
    public static string Own(ISymbol symbol) => symbol switch
    {
        IMethodSymbol { MethodKind: MethodKind.Constructor or MethodKind.StaticConstructor } => symbol.ContainingType.Name,
        IMethodSymbol { MethodKind: MethodKind.Destructor } => "~" + symbol.ContainingType.Name,
        IMethodSymbol { AssociatedSymbol: { } owner } => Own(owner),
        IMethodSymbol { MethodKind: MethodKind.UserDefinedOperator or MethodKind.Conversion } =>
            symbol.ToDisplayString(new SymbolDisplayFormat()),
        IMethodSymbol { Name: WellKnownMemberNames.TopLevelStatementsEntryPointMethodName } => "Main",
        _ => symbol.Name[(symbol.Name.LastIndexOf('.') + 1)..], // an explicit implementation has its interface in its name
    };

    /// <summary>A symbol's full name, such as Shop.Pricing.Total.</summary>
    public static string Full(ISymbol symbol)
    {
        var container = symbol.ContainingSymbol is null or IModuleSymbol or INamespaceSymbol { IsGlobalNamespace: true }
            ? ""
            : Full(symbol.ContainingSymbol);
        var own = Own(symbol);
        return container == "" || own == "" ? container + own : $"{container}.{own}";
    }

    /// <summary>A symbol's name with its type, such as Pricing.Total.</summary>
    public static string Short(ISymbol symbol) =>
        symbol.ContainingType is { Name: not "" } type && symbol is not ITypeSymbol
            ? $"{type.Name}.{Own(symbol)}"
            : Own(symbol);

    /// <summary>What identifies a member or type in every compilation.</summary>
    public static string Key(ISymbol symbol) =>
        $"{symbol.ContainingAssembly?.Name}/{Definition(symbol).GetDocumentationCommentId() ?? Full(symbol)}";

    public static string Signature(ISymbol symbol) => symbol.ToDisplayString(SignatureFormat);

    public static string Kind(ISymbol symbol) => symbol switch
    {
        INamedTypeSymbol { IsRecord: true } => "record",
        INamedTypeSymbol { TypeKind: TypeKind.Struct or TypeKind.Interface or TypeKind.Enum or TypeKind.Delegate } type =>
            type.TypeKind.ToString().ToLowerInvariant(),
        ITypeParameterSymbol => "type_parameter",
        ITypeSymbol => "class",
        IMethodSymbol { MethodKind: MethodKind.Constructor or MethodKind.StaticConstructor } => "constructor",
        IFieldSymbol { IsConst: true } => "constant",
        IRangeVariableSymbol => "local",
        _ => symbol.Kind.ToString().ToLowerInvariant(),
    };

    /// <summary>Code on one line, cut to a length.</summary>
    public static string Excerpt(string code, int length = LabelLength)
    {
        var line = string.Join(' ', code.Split((char[]?)null, StringSplitOptions.RemoveEmptyEntries));
        return line.Length <= length
            ? line
            : line[..(char.IsHighSurrogate(line[length - 2]) ? length - 2 : length - 1)] + "…";
    }

    /// <summary>The start of some code on one line, without its comments.</summary>
    public static string Excerpt(SyntaxNode code, int length = LabelLength)
    {
        var written = new System.Text.StringBuilder();
        SyntaxToken last = default;
        foreach (var token in code.DescendantTokens().TakeWhile(_ => written.Length <= length * 2))
        {
            var isSpaced = (last.HasTrailingTrivia || token.HasLeadingTrivia) && last.Text != "(" && token.Text is not ("." or ")");
            written.Append(isSpaced ? " " : "").Append(token.Text);
            last = token;
        }
        return Excerpt(written.ToString(), length);
    }
}
